#include "trace/recording.h"

#include "runtime/map_files.h"
#include "trace/collector.h"
#include "trace/formats/perf_writer.h"

struct recording {
	struct collector *collector;
	struct perf_writer *writer;
	GHashTable *sampled_pids;
	GArray *pids; // the same, in the order that they were first sampled
	uint64_t samples, switches;

	sample_filter *keeps;
	void *filter_context;
	GArray *held;	    // of struct record
	GStringChunk *text; // their names and paths
	GPtrArray *chains;
};

static struct error *write_record(struct recording *recording, const struct record *record)
{
	if (record->type == PERF_RECORD_SAMPLE && record->sample.chain_length) {
		if (g_hash_table_add(recording->sampled_pids, GINT_TO_POINTER(record->pid)))
			g_array_append_val(recording->pids, record->pid);
		recording->samples++;
	}
	if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		recording->switches += (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
	return perf_writer_add(recording->writer, record);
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

static struct error *take(void *context, struct record *record)
{
	struct recording *recording = context;
	g_autofree char *dump = map_files_localize(record);
	if (!recording->keeps)
		return write_record(recording, record);
	hold(recording, *record);
	return NULL;
}

struct error *recording_start(struct probe_target target, struct sampler_spec spec,
			      struct module_set *modules, const char *path, struct recording **out)
{
	SCOPED(recording) struct recording *recording = g_new0(struct recording, 1);
	recording->sampled_pids = g_hash_table_new(NULL, NULL);
	recording->pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	recording->held = g_array_new(FALSE, FALSE, sizeof(struct record));
	recording->text = g_string_chunk_new(PATH_MAX);
	recording->chains = g_ptr_array_new_with_free_func(g_free);
	TRY(collector_open(target, spec, modules, take, recording, &recording->collector));
	TRY(perf_writer_open(path, collector_events(recording->collector), &recording->writer));
	TRY(collector_start(recording->collector));
	*out = g_steal_pointer(&recording);
	return NULL;
}

struct pump recording_pump(struct recording *recording)
{
	return collector_pump(recording->collector);
}

void recording_hold(struct recording *recording, sample_filter *keeps, void *context)
{
	recording->keeps = keeps;
	recording->filter_context = context;
}

struct error *recording_release(struct recording *recording)
{
	for (guint i = 0; i < recording->held->len; i++) {
		const struct record *record = &g_array_index(recording->held, struct record, i);
		if (record->type != PERF_RECORD_SAMPLE ||
		    recording->keeps(recording->filter_context, record->time_ns))
			TRY(write_record(recording, record));
	}
	g_array_set_size(recording->held, 0);
	g_string_chunk_clear(recording->text);
	g_ptr_array_set_size(recording->chains, 0);
	return NULL;
}

uint64_t recording_samples(const struct recording *recording)
{
	return recording->samples;
}

uint64_t recording_switches(const struct recording *recording)
{
	return recording->switches;
}

struct error *recording_finish(struct recording *recording)
{
	TRY(collector_stop(recording->collector));
	TRY(recording_release(recording));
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
	perf_writer_close(recording->writer);
	g_hash_table_unref(recording->sampled_pids);
	g_array_unref(recording->pids);
	g_array_unref(recording->held);
	g_string_chunk_free(recording->text);
	g_ptr_array_unref(recording->chains);
	g_free(recording);
}
