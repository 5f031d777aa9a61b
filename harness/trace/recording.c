#include "trace/recording.h"

#include "base/clock.h"
#include "probe/access.h"
#include "runtime/map_files.h"
#include "trace/collector.h"
#include "trace/formats/perf_writer.h"
#include "trace/late_samples.h"

struct recording {
	enum profile_kind kind;
	bool comes_late;
	struct module_set *modules;
	char *folder;
	struct collector *collector;
	struct wall_clock *wall; // between the collector and the writer, for a wall profile
	struct perf_writer *writer;
	GHashTable *sampled_pids;
	GArray *pids; // the same, in the order that they were first sampled
	uint64_t samples, switches;

	time_filter *filter;
	void *filter_context;
	GArray *held;	    // of struct record
	GStringChunk *text; // their names and paths
	GPtrArray *chains;
};

static void note_process(struct recording *recording, pid_t pid)
{
	if (pid > 0 && g_hash_table_add(recording->sampled_pids, GINT_TO_POINTER(pid)))
		g_array_append_val(recording->pids, pid);
}

static struct error *write_record(void *context, struct record *record)
{
	struct recording *recording = context;
	if (record->type == PERF_RECORD_SAMPLE && record->sample.chain_length) {
		note_process(recording, record->pid);
		recording->samples++;
	}
	if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		recording->switches += (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
	return perf_writer_add(recording->writer, record);
}

static struct error *pass_on(struct recording *recording, struct record *record)
{
	if (recording->wall)
		return wall_clock_take(recording->wall, record);
	if (record->type == PERF_RECORD_SAMPLE && recording->filter &&
	    !recording->filter(recording->filter_context, 0, record->time_ns, record->time_ns + 1))
		return NULL;
	return write_record(recording, record);
}

static void hold(struct recording *recording, struct record record)
{
	if (record.type == PERF_RECORD_SAMPLE) {
		void *chain = g_memdup2(record.sample.chain,
					record.sample.chain_length * sizeof *record.sample.chain);
		g_ptr_array_add(recording->chains, chain);
		record.sample.chain = chain;
	} else if (record.type == PERF_RECORD_MMAP2) {
		record.mapping.path = g_string_chunk_insert(recording->text, record.mapping.path);
	} else if (record.type == PERF_RECORD_COMM) {
		record.name = g_string_chunk_insert(recording->text, record.name);
	}
	g_array_append_val(recording->held, record);
}

// Samples that come late must be sorted in among the rest.
static struct error *take(void *context, struct record *record)
{
	struct recording *recording = context;
	g_autofree char *dump = map_files_localize(record);
	if (recording->comes_late && record->type == PERF_RECORD_MMAP2)
		note_process(recording, record->pid);
	if (!recording->filter && !recording->comes_late)
		return pass_on(recording, record);
	hold(recording, *record);
	return NULL;
}

// Another kind of profile is stored as one event that has its name.
static struct error *open_writer(struct recording *recording, const char *path)
{
	const GArray *events = collector_events(recording->collector);
	if (recording->kind == PROFILE_CPU)
		return perf_writer_open(path, events, &recording->writer);
	struct stream_event event = g_array_index(events, struct stream_event, 0);
	event.name = profile_kind_names[recording->kind];
	if (recording->comes_late) {
		// Perf takes a dummy event to have no samples.
		event.attr.config = PERF_COUNT_SW_BPF_OUTPUT;
		event.attr.freq = 0;
		event.attr.sample_period = 1;
	}
	g_autoptr(GArray) renamed = g_array_new(FALSE, FALSE, sizeof event);
	return perf_writer_open(path, g_array_append_val(renamed, event), &recording->writer);
}

struct error *recording_start(struct probe_target target, struct sampler_spec spec,
			      struct module_set *modules, const char *path, struct recording **out)
{
	SCOPED(recording) struct recording *recording = g_new0(struct recording, 1);
	recording->kind = spec.kind;
	recording->comes_late = sampler_comes_late(spec);
	recording->modules = modules;
	recording->folder = g_path_get_dirname(path);
	recording->sampled_pids = g_hash_table_new(NULL, NULL);
	recording->pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	recording->held = g_array_new(FALSE, FALSE, sizeof(struct record));
	recording->text = g_string_chunk_new(PATH_MAX);
	recording->chains = g_ptr_array_new_with_free_func(g_free);
	bool sees_kernel;
	TRY(access_check(&sees_kernel));
	if (spec.kind == PROFILE_WALL && !recording->comes_late)
		recording->wall = wall_clock_new(modules, sees_kernel, write_record, recording);
	TRY(collector_open(target, spec, modules, take, recording, &recording->collector));
	TRY(open_writer(recording, path));
	TRY(collector_start(recording->collector));
	*out = g_steal_pointer(&recording);
	return NULL;
}

struct pump recording_pump(struct recording *recording)
{
	return collector_pump(recording->collector);
}

void recording_read_deep_stacks(struct recording *recording, bool enabled)
{
	collector_read_deep_stacks(recording->collector, enabled);
}

void recording_hold(struct recording *recording, time_filter *filter, void *context)
{
	recording->filter = filter;
	recording->filter_context = context;
	if (recording->wall)
		wall_clock_set_filter(recording->wall, filter, context);
}

static struct error *pass_on_held(struct recording *recording)
{
	for (guint i = 0; i < recording->held->len; i++)
		TRY(pass_on(recording, &g_array_index(recording->held, struct record, i)));
	g_array_set_size(recording->held, 0);
	g_string_chunk_clear(recording->text);
	g_ptr_array_set_size(recording->chains, 0);
	return NULL;
}

struct error *recording_release(struct recording *recording)
{
	return recording->comes_late ? NULL : pass_on_held(recording);
}

uint64_t recording_samples(const struct recording *recording)
{
	return recording->samples;
}

uint64_t recording_switches(const struct recording *recording)
{
	return recording->switches;
}

struct error *recording_stop(struct recording *recording)
{
	uint64_t end_ns = clock_now_ns();
	TRY(collector_stop(recording->collector));
	TRY(recording_release(recording));
	if (recording->wall)
		TRY(wall_clock_finish(recording->wall, end_ns));
	return recording->comes_late ? NULL : perf_writer_finish(recording->writer);
}

static int earliest_first(const void *left, const void *right)
{
	const struct record *a = left, *b = right;
	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

struct error *recording_complete(struct recording *recording,
				 const struct allocation_counter *counter,
				 struct sampling *sampling)
{
	if (!recording->comes_late)
		return NULL;
	const struct allocation_log *log = counter ? counter->log : NULL;
	if (log) {
		sampling->allocated_bytes = (double)log->bytes;
		sampling->allocation_calls = (double)log->calls;
		sampling->unfreed_bytes =
			log->lost_track ? NAN : (double)(log->bytes - log->freed_bytes);
		TRY(late_samples_counted(counter, take, recording));
	}
	for (guint i = 0; !log && i < recording->pids->len; i++)
		TRY(late_samples_noted(recording->folder, g_array_index(recording->pids, pid_t, i),
				       recording->kind, recording->modules, take, recording));
	g_array_sort(recording->held, earliest_first);
	TRY(pass_on_held(recording));
	return perf_writer_finish(recording->writer);
}

GArray *recording_processes(const struct recording *recording)
{
	return g_array_ref(recording->pids);
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	collector_close(recording->collector);
	wall_clock_free(recording->wall);
	perf_writer_close(recording->writer);
	g_hash_table_unref(recording->sampled_pids);
	g_array_unref(recording->pids);
	g_array_unref(recording->held);
	g_string_chunk_free(recording->text);
	g_ptr_array_unref(recording->chains);
	g_free(recording->folder);
	g_free(recording);
}
