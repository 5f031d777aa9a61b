#include "bench/timing/same_code.h"

#include "base/file.h"
#include "trace/formats/snapshot.h"

#include <string.h>

static const struct program *program_of(const struct worker *worker)
{
	return worker_launch(worker)->bench_case->program;
}

// Of struct mapping_record, with paths that point into `maps`. NULL unless some is the project's.
static GArray *code_of(const struct worker *worker, char *maps)
{
	const struct program *program = program_of(worker);
	if (!program->build || program->is_command || program->runtime != RUNTIME_NATIVE)
		return NULL;
	g_autoptr(GArray) code = g_array_new(FALSE, FALSE, sizeof(struct mapping_record));
	bool was_built = false;
	for (char *line; (line = strsep(&maps, "\n"));) {
		struct mapping_record mapping;
		if (!snapshot_parse_mapping(line, &mapping) || !mapping.is_code ||
		    *mapping.path == '[')
			continue;
		was_built |= path_below(mapping.path, program->root) != NULL;
		g_array_append_val(code, mapping);
	}
	return was_built ? g_steal_pointer(&code) : NULL;
}

// NULL if it has no file.
static GBytes *bytes_of(const struct mapping_record *mapping)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new(mapping->path, FALSE, NULL);
	if (!file || g_mapped_file_get_length(file) <= mapping->file_offset)
		return NULL;
	g_autoptr(GBytes) whole = g_mapped_file_get_bytes(file);
	size_t rest = g_bytes_get_size(whole) - mapping->file_offset;
	return g_bytes_new_from_bytes(whole, mapping->file_offset, MIN(mapping->size, rest));
}

static bool are_alike(const struct mapping_record *one, const struct mapping_record *other)
{
	if (one->size != other->size || !one->inode)
		return false;
	if (one->inode == other->inode && one->file_offset == other->file_offset &&
	    !strcmp(one->path, other->path))
		return true;
	g_autoptr(GBytes) ours = bytes_of(one), theirs = bytes_of(other);
	return ours && theirs && g_bytes_equal(ours, theirs);
}

bool same_code(const struct worker *base, const struct worker *head)
{
	if (!strcmp(program_of(base)->root, program_of(head)->root))
		return false;
	g_autofree char *base_maps = file_peek("/proc/%d/maps", worker_target(base).pid);
	g_autofree char *head_maps = file_peek("/proc/%d/maps", worker_target(head).pid);
	g_autoptr(GArray) before = code_of(base, base_maps), after = code_of(head, head_maps);
	if (!before || !after || before->len != after->len)
		return false;
	// The order of the libraries in memory may differ from one process to the next.
	for (guint i = 0; i < before->len; i++) {
		guint j = 0;
		while (j < after->len &&
		       !are_alike(&g_array_index(before, struct mapping_record, i),
				  &g_array_index(after, struct mapping_record, j)))
			j++;
		if (j == after->len)
			return false;
		g_array_remove_index_fast(after, j);
	}
	return true;
}
