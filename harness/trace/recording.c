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
	uint64_t ignored_until_ns;
};

static struct error *take(void *context, struct record *record)
{
	struct recording *recording = context;
	if (record->type == PERF_RECORD_SAMPLE && record->time_ns < recording->ignored_until_ns)
		return NULL;
	g_autofree char *dump = map_files_localize(record);
	if (record->type == PERF_RECORD_SAMPLE && record->sample.chain_length) {
		if (g_hash_table_add(recording->sampled_pids, GINT_TO_POINTER(record->pid)))
			g_array_append_val(recording->pids, record->pid);
		recording->samples++;
	}
	if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE)
		recording->switches += (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
	return perf_writer_add(recording->writer, record);
}

struct error *recording_start(struct probe_target target, struct sampler_spec spec,
			      struct module_set *modules, const char *path, struct recording **out)
{
	SCOPED(recording) struct recording *recording = g_new0(struct recording, 1);
	recording->sampled_pids = g_hash_table_new(NULL, NULL);
	recording->pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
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

void recording_ignore_until(struct recording *recording, uint64_t time_ns)
{
	recording->ignored_until_ns = time_ns;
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
	g_free(recording);
}
