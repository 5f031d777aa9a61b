#include "trace/formats/snapshot.h"

#include "base/file.h"
#include "probe/process.h"
#include "trace/symbols/kernel_names.h"
#include "trace/symbols/module_set.h"

#include <string.h>

bool snapshot_parse_mapping(const char *line, struct mapping_record *mapping)
{
	*mapping = (struct mapping_record){ 0 };
	char permissions[5] = "";
	uint64_t end;
	int path_at = 0;
	if (sscanf(line, "%lx-%lx %4s %lx %*x:%*x %lu %n", &mapping->start, &end, permissions,
		   &mapping->file_offset, &mapping->inode, &path_at) != 5 ||
	    end < mapping->start)
		return false;
	mapping->size = end - mapping->start;
	mapping->is_code = permissions[2] == 'x';
	mapping->path = line[path_at] && !g_str_has_prefix(line + path_at, "[anon") ? line + path_at
										    : "//anon";
	return true;
}

struct error *snapshot_process(pid_t pid, record_sink *sink, void *context)
{
	g_autoptr(GArray) tids = process_threads(pid);
	g_autofree char *maps = NULL;
	for (guint i = 0; i < tids->len; i++) {
		pid_t tid = g_array_index(tids, pid_t, i);
		g_autofree char *name = file_peek("/proc/%d/task/%d/comm", pid, tid);
		struct record record = {
			.type = PERF_RECORD_COMM, .pid = pid, .tid = tid, .name = name
		};
		if (name)
			TRY(sink(context, &record));
		// A thread that has ended, even the first, shows no mappings.
		if (!maps || !*maps) {
			g_free(maps);
			maps = file_peek("/proc/%d/task/%d/maps", pid, tid);
		}
	}

	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		struct record record = { .type = PERF_RECORD_MMAP2,
					 .misc = PERF_RECORD_MISC_USER,
					 .pid = pid,
					 .tid = pid };
		if (snapshot_parse_mapping(line, &record.mapping) && record.mapping.is_code)
			TRY(sink(context, &record));
	}
	return NULL;
}

struct error *snapshot_kernel(record_sink *sink, void *context)
{
	uint64_t text = kernel_text_address();
	struct record record = {
		.type = PERF_RECORD_MMAP2,
		.misc = PERF_RECORD_MISC_KERNEL,
		.pid = -1,
		.mapping = { .start = text,
			     .size = UINT64_MAX - text,
			     .file_offset = text,
			     .is_code = true,
			     .path = KERNEL_MAPPING "_text" },
	};
	return text ? sink(context, &record) : NULL;
}
