#include "trace/import.h"

#include "base/file.h"
#include "base/trust.h"
#include "probe/stream.h"
#include "runtime/map_files.h"
#include "trace/deferred_chains.h"
#include "trace/formats/perf_reader.h"
#include "trace/formats/perf_writer.h"
#include "trace/symbols/generated.h"
#include "trace/unwind/unwind.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/utsname.h>

struct import {
	struct perf_reader *reader;
	const struct perf_header *header;
	struct machine *machine;
	struct perf_writer *writer;
	GHashTable *sampled_pids; // and the parents, whose maps name what their children inherit
	GHashTable *dumps;	  // pid -> the path of the JIT dump that it mapped
	struct chain chain;
};

static void import_free(struct import *import)
{
	perf_writer_close(import->writer);
	machine_free(import->machine);
	perf_reader_close(import->reader);
	g_hash_table_unref(import->sampled_pids);
	g_hash_table_unref(import->dumps);
	g_free(import);
}
DEFINE_SCOPED(import, import_free)

static bool copies_stacks(const struct recorded_event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_STACK_USER;
}

static struct error *check_architecture(const char *path, const struct perf_header *header)
{
	struct utsname system;
	const char *theirs = header->host.architecture;
	if (!theirs || uname(&system) || !strcmp(theirs, system.machine))
		return NULL;
	for (guint i = 0; i < header->events->len; i++)
		if (copies_stacks(perf_header_event(header, i)))
			return error_hint(
				error_new(
					FAULT_INPUT,
					"%s has DWARF stacks of %s, which cannot be unwound on %s",
					path, theirs, system.machine),
				"run report there; the folder that it writes can be read anywhere");
	return NULL;
}

static void clear_event(void *event)
{
	g_array_unref(((struct stream_event *)event)->ids);
}

// Each event gets one id: its position, plus 1.
static struct error *open_writer(struct import *import, const char *folder)
{
	g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct stream_event));
	g_array_set_clear_func(events, clear_event);
	for (uint64_t id = 1; id <= import->header->events->len; id++) {
		const struct recorded_event *recorded = perf_header_event(import->header, id - 1);
		struct stream_event event = { .name = recorded->name,
					      .attr = recorded->attr,
					      .ids = g_array_new(FALSE, FALSE, sizeof id) };
		g_array_append_val(event.ids, id);
		g_array_append_val(events, event);
	}
	g_autofree char *path = g_build_filename(folder, "perf.data", NULL);
	TRY(perf_writer_open(path, events, &import->writer));
	perf_writer_set_origin(import->writer, &import->header->host);
	return NULL;
}

static void unwind(struct import *import, struct record *record)
{
	struct sample *sample = &record->sample;
	// A guest's addresses mean nothing among the host's mappings.
	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) >= PERF_RECORD_MISC_HYPERVISOR)
		*sample = (struct sample){ .period = sample->period };
	if (copies_stacks(perf_header_event(import->header, record->event)))
		unwind_sample(import->machine, UNWINDING_FRAME_POINTERS, record, &import->chain);
	sample->chain_length = MIN(sample->chain_length, UNWIND_MOST_FRAMES);
}

// The writer's records are a little longer than some, and their size has 16 bits.
static bool is_worth_keeping(const struct record *record)
{
	if (record->type == PERF_RECORD_MMAP2)
		return record->mapping.is_code && strlen(record->mapping.path) <= PATH_MAX;
	return record->type != PERF_RECORD_COMM || strlen(record->name) <= PATH_MAX;
}

static struct error *take(void *context, struct record *record)
{
	struct import *import = context;
	if (!is_worth_keeping(record))
		return NULL;
	machine_apply(import->machine, record);
	if (record->type == PERF_RECORD_MMAP2) {
		machine_add_build_id(import->machine, record);
		if (map_files_is_dump(record->mapping.path))
			g_hash_table_insert(import->dumps, GINT_TO_POINTER(record->pid),
					    g_strdup(record->mapping.path));
	} else if (record->type == PERF_RECORD_SAMPLE) {
		unwind(import, record);
		g_hash_table_add(import->sampled_pids, GINT_TO_POINTER(record->pid));
	} else if (record_is_new_process(record)) {
		g_hash_table_add(import->sampled_pids, GINT_TO_POINTER(record->parent.pid));
	}
	record->id = record->event + 1;
	return perf_writer_add(import->writer, record);
}

// Anyone can leave a file in /tmp, or a link to one that only this user may read.
static int open_trusted(const char *path)
{
	struct stat status;
	if (!path || lstat(path, &status) || !S_ISREG(status.st_mode))
		return -1;
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	g_autofree char *folder = g_path_get_dirname(path);
	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode) &&
	    (!status.st_uid || status.st_uid == geteuid()) &&
	    (status.st_nlink == 1 || !trust_is_shared(folder)))
		return fd;
	fd_cleanup(&fd);
	return -1;
}

// A copy beside the recording was put there for it, so it beats the usual place.
static struct error *copy_names(const char *name, const char *beside, const char *usual,
				const char *folder)
{
	g_autofree char *near = g_build_filename(beside, name, NULL);
	SCOPED(fd) int fd = open_trusted(near);
	bool is_original = fd < 0;
	if (is_original)
		fd = open_trusted(usual);
	if (fd < 0)
		return NULL;
	g_autofree char *opened = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree char *target = g_build_filename(folder, name, NULL);
	g_autofree char *data = NULL;
	size_t size;
	TRY(error_wrap(file_read(opened, JIT_LARGEST_FILE, &data, &size), "%s", name));
	if (is_original && !map_files_is_dump(usual))
		size = map_files_whole_lines(data, size);
	return file_write(target, data, size);
}

static struct error *copy_maps(const struct import *import, const char *path, const char *folder)
{
	g_autofree char *beside = g_path_get_dirname(path);
	GHashTableIter each;
	g_hash_table_iter_init(&each, import->sampled_pids);
	for (void *pid; g_hash_table_iter_next(&each, &pid, NULL);) {
		g_autofree char *map = g_strdup_printf("perf-%d.map", GPOINTER_TO_INT(pid));
		g_autofree char *dump = g_strdup_printf("jit-%d.dump", GPOINTER_TO_INT(pid));
		g_autofree char *usual = g_build_filename("/tmp", map, NULL);
		TRY(copy_names(map, beside, usual, folder));
		TRY(copy_names(dump, beside, g_hash_table_lookup(import->dumps, pid), folder));
	}
	return NULL;
}

struct error *import_recording(const char *path, const char *origin, const char *folder,
			       struct module_set **modules, struct host *host, const char **partial)
{
	SCOPED(import) struct import *import = g_new0(struct import, 1);
	import->sampled_pids = g_hash_table_new(NULL, NULL);
	import->dumps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	TRY(perf_reader_open(path, &import->reader));
	import->header = perf_reader_header(import->reader);
	TRY(check_architecture(path, import->header));
	struct stat status;
	if (stat(origin, &status))
		return error_errno(FAULT_INPUT, "cannot open %s", origin);

	// Each module holds its file open, and a whole machine maps more than the usual limit.
	file_allow_many();
	SCOPED(module_set)
	struct module_set *found =
		module_set_new_past(MAX(status.st_mtime, 1), import->header->host.kernel);
	module_set_read_ahead(found);
	import->machine = machine_new(found, false);
	TRY(open_writer(import, folder));
	SCOPED(deferred_chains) struct deferred_chains *chains = deferred_chains_new(take, import);
	for (;;) {
		struct record record;
		TRY(perf_reader_next(import->reader, &record));
		if (!record.type)
			break;
		TRY(deferred_chains_take(chains, &record));
	}
	TRY(deferred_chains_finish(chains));
	TRY(perf_writer_finish(import->writer));
	TRY(copy_maps(import, origin, folder));
	*host = import->header->host;
	*partial = perf_reader_partial(import->reader);
	*modules = g_steal_pointer(&found);
	return NULL;
}
