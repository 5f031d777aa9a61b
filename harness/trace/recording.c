#include "trace/recording.h"

#include "probe/process.h"
#include "trace/perf_writer.h"
#include "trace/snapshot.h"
#include "trace/unwind.h"

#include <string.h>

struct recording {
	struct target target;
	struct stream *stream;
	const struct perf_event_attr *attr;
	struct machine *machine;
	struct perf_writer *writer;
	GHashTable *sampled_pids;
	uint64_t samples;
	struct chain chain;
};

// With a build id, neither stock perf nor a later report takes names from a rebuilt file.
static void add_build_id(struct recording *recording, struct record *record)
{
	const struct mapping *mapping =
		machine_find(recording->machine, record->pid, record->mapping.start);
	if (!mapping || !mapping->module || !mapping->module->binary)
		return;
	const uint8_t *id;
	size_t size = binary_build_id(mapping->module->binary, &id);
	record->mapping.build_id_size = MIN(size, BUILD_ID_MOST_BYTES);
	if (size)
		memcpy(record->mapping.build_id, id, record->mapping.build_id_size);
}

static struct error *take(void *context, struct record *record)
{
	struct recording *recording = context;
	machine_apply(recording->machine, record);
	if (record->type == PERF_RECORD_MMAP2)
		add_build_id(recording, record);
	if (record->type == PERF_RECORD_SAMPLE) {
		if (recording->target.is_launcher && record->pid == recording->target.pid)
			return NULL;
		unwind_sample(recording->machine, record, &recording->chain);
		g_hash_table_add(recording->sampled_pids, GINT_TO_POINTER(record->pid));
		recording->samples++;
	}
	return perf_writer_add(recording->writer, record);
}

static struct error *take_encoded(void *context, const struct perf_event_header *header)
{
	struct recording *recording = context;
	struct record record;
	if (!record_decode(recording->attr, header, &record))
		return error_new(FAULT_MEASURE, "the kernel sent a malformed record of type %u",
				 header->type);
	return take(recording, &record);
}

static struct error *drain(void *context)
{
	struct recording *recording = context;
	return stream_drain(recording->stream, take_encoded, recording);
}

struct error *recording_start(struct target target, struct sampler_spec spec,
			      struct module_set *modules, const char *path, struct recording **out)
{
	SCOPED(recording) struct recording *recording = g_new0(struct recording, 1);
	recording->target = target;
	recording->machine = machine_new(modules, true);
	recording->sampled_pids = g_hash_table_new(NULL, NULL);
	TRY(sampler_open(target, spec, &recording->stream));
	const GArray *events = stream_events(recording->stream);
	recording->attr = &g_array_index(events, struct stream_event, 0).attr;
	TRY(perf_writer_open(path, events, &recording->writer));
	if (!recording->attr->exclude_kernel)
		TRY(snapshot_kernel(take, recording));

	// In this order, so that nothing is mapped unseen between the two.
	g_autoptr(GArray) family = process_family(target.pid);
	stream_enable(recording->stream, true);
	for (guint i = 0; i < family->len; i++)
		TRY(snapshot_process(g_array_index(family, pid_t, i), take, recording));
	*out = g_steal_pointer(&recording);
	return NULL;
}

struct pump recording_pump(struct recording *recording)
{
	return (struct pump){ stream_fd(recording->stream), drain, recording };
}

uint64_t recording_samples(const struct recording *recording)
{
	return recording->samples;
}

struct error *recording_finish(struct recording *recording)
{
	stream_enable(recording->stream, false);
	TRY(drain(recording));
	return perf_writer_finish(recording->writer);
}

GArray *recording_processes(const struct recording *recording)
{
	GArray *pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GList) keys = g_hash_table_get_keys(recording->sampled_pids);
	for (GList *key = keys; key; key = key->next) {
		pid_t pid = GPOINTER_TO_INT(key->data);
		g_array_append_val(pids, pid);
	}
	return pids;
}

void recording_close(struct recording *recording)
{
	if (!recording)
		return;
	stream_close(recording->stream);
	perf_writer_close(recording->writer);
	machine_free(recording->machine);
	g_hash_table_unref(recording->sampled_pids);
	g_free(recording);
}
