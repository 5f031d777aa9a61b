#include "live/watch/circular_trace.h"

#include "probe/stream.h"
#include "runtime/map_files.h"
#include "trace/formats/perf_writer.h"
#include "trace/unwind/machine.h"

#include <string.h>

#define ALLOCATOR_BYTES 16

struct entry {
	struct entry *next, *previous;
	uint32_t bytes;
	bool is_withdrawn;
	struct record record;
	uint64_t payload[]; // the chain, path or name that the record points to
};

struct circular_trace {
	struct entry *oldest, *newest;
	uint64_t bytes, most_bytes;
	uint64_t whole_since_ns;
	struct machine *past; // as it was just before the oldest entry
};

struct circular_trace *circular_trace_new(uint64_t most_bytes, struct module_set *modules)
{
	struct circular_trace *trace = g_new0(struct circular_trace, 1);
	trace->most_bytes = most_bytes;
	trace->past = machine_new(modules, true);
	return trace;
}

void circular_trace_free(struct circular_trace *trace)
{
	if (!trace)
		return;
	for (struct entry *entry = trace->oldest, *next; entry; entry = next) {
		next = entry->next;
		g_free(entry);
	}
	machine_free(trace->past);
	g_free(trace);
}

static struct entry *entry_with(const struct record *record, const void *payload, size_t size)
{
	struct entry *entry = g_malloc(sizeof *entry + size);
	*entry = (struct entry){ .bytes = sizeof *entry + size + ALLOCATOR_BYTES,
				 .record = *record };
	if (size)
		memcpy(entry->payload, payload, size);
	return entry;
}

static struct entry *entry_new(const struct record *record)
{
	struct entry *entry;
	const struct sample *sample = &record->sample;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		entry = entry_with(record, sample->chain, sample->chain_length * sizeof(uint64_t));
		entry->record.sample = (struct sample){ .ip = sample->ip,
							.period = sample->period,
							.in_kernel = sample->in_kernel,
							.chain = entry->payload,
							.chain_length = sample->chain_length };
		return entry;
	case PERF_RECORD_MMAP2:
		entry = entry_with(record, record->mapping.path, strlen(record->mapping.path) + 1);
		entry->record.mapping.path = (const char *)entry->payload;
		return entry;
	case PERF_RECORD_COMM:
		entry = entry_with(record, record->name, strlen(record->name) + 1);
		entry->record.name = (const char *)entry->payload;
		return entry;
	default:
		return entry_with(record, NULL, 0);
	}
}

static void drop_oldest(struct circular_trace *trace)
{
	g_autofree struct entry *entry = trace->oldest;
	trace->oldest = entry->next;
	*(trace->oldest ? &trace->oldest->previous : &trace->newest) = NULL;
	trace->bytes -= entry->bytes;
	machine_apply(trace->past, &entry->record);
	if (entry->record.type == PERF_RECORD_SAMPLE)
		trace->whole_since_ns = MAX(trace->whole_since_ns, entry->record.time_ns);
}

void circular_trace_add(struct circular_trace *trace, const struct record *record)
{
	struct entry *entry = entry_new(record);
	entry->previous = trace->newest;
	*(trace->oldest ? &trace->newest->next : &trace->oldest) = entry;
	trace->newest = entry;
	trace->bytes += entry->bytes;
	while (trace->oldest && trace->bytes > trace->most_bytes)
		drop_oldest(trace);
}

void circular_trace_drop_before(struct circular_trace *trace, uint64_t time_ns)
{
	while (trace->oldest && trace->oldest->record.time_ns < time_ns)
		drop_oldest(trace);
}

void circular_trace_withdraw(struct circular_trace *trace, pid_t pid)
{
	for (struct entry *entry = trace->newest; entry; entry = entry->previous) {
		const struct record *record = &entry->record;
		if (record->pid != pid)
			continue;
		if (record_is_exec(record) ||
		    (record->type == PERF_RECORD_FORK && record->tid == pid))
			return;
		entry->is_withdrawn = record->type == PERF_RECORD_SAMPLE;
	}
}

uint64_t circular_trace_whole_since(const struct circular_trace *trace)
{
	return trace->whole_since_ns;
}

static struct error *write_record(void *writer, struct record *record)
{
	g_autofree char *dump = map_files_localize(record);
	return perf_writer_add(writer, record);
}

struct error *circular_trace_save(struct circular_trace *trace, struct period period,
				  const GArray *events, const char *path, GHashTable *pids)
{
	SCOPED(perf_writer) struct perf_writer *writer = NULL;
	TRY(perf_writer_open(path, events, &writer));
	if (!g_array_index(events, struct stream_event, 0).attr.exclude_kernel)
		TRY(snapshot_kernel(write_record, writer));
	TRY(machine_describe(trace->past, write_record, writer));
	for (const struct entry *entry = trace->oldest; entry; entry = entry->next) {
		const struct record *record = &entry->record;
		bool is_sample = record->type == PERF_RECORD_SAMPLE;
		bool is_early = record->time_ns < period.from_ns &&
				(is_sample || record->type == PERF_RECORD_LOST);
		if (is_early || entry->is_withdrawn || record->time_ns > period.to_ns ||
		    (record->type == PERF_RECORD_MMAP2 && record->pid < 0))
			continue;
		if (is_sample && pids)
			g_hash_table_add(pids, GINT_TO_POINTER(record->pid));
		struct record copy = *record;
		TRY(write_record(writer, &copy));
	}
	return perf_writer_finish(writer);
}
