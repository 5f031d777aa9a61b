#include "trace/collector.h"

#include "probe/deep_stacks.h"
#include "probe/process.h"
#include "trace/unwind/unwind.h"
#include "trace/wait_poller.h"

#include <string.h>

struct collector {
	struct probe_target target;
	struct stream *stream;
	// All of the stream's events lay their records out alike.
	const struct perf_event_attr *attr;
	struct machine *machine;
	struct wait_poller *poller; // for a wall profile
	struct deep_stacks *deep;   // or NULL
	enum unwinding unwinding;
	record_sink *sink;
	void *context;
	struct chain chain;
};

static void unwind(struct collector *collector, struct record *record)
{
	// Only a further event has registers and no chain.
	if (!record->sample.chain_length)
		record->sample.registers = NULL;
	struct deep_stacks *deep = record->sample.registers ? collector->deep : NULL;
	struct record original = *record;
	if (deep)
		deep_stacks_extend(deep, record);
	if (!unwind_sample(collector->machine, collector->unwinding, record, &collector->chain) &&
	    deep)
		deep_stacks_note_cut(deep, &original);
}

static struct error *take(void *context, struct record *record)
{
	struct collector *collector = context;
	machine_apply(collector->machine, record);
	if (record->type == PERF_RECORD_MMAP2)
		machine_add_build_id(collector->machine, record);
	bool is_launcher = collector->target.is_launcher && record->pid == collector->target.pid;
	if (is_launcher &&
	    (record->type == PERF_RECORD_SAMPLE || record->type == PERF_RECORD_SWITCH))
		return NULL;
	if (collector->poller)
		TRY(wait_poller_note(collector->poller, record));
	if (record->type == PERF_RECORD_SAMPLE)
		unwind(collector, record);
	return collector->sink(collector->context, record);
}

static struct error *take_encoded(void *context, const struct perf_event_header *header)
{
	struct collector *collector = context;
	struct record record;
	if (!record_decode(collector->attr, header, &record))
		return error_new(FAULT_MEASURE, "the kernel sent a malformed record of type %u",
				 header->type);
	return take(collector, &record);
}

static struct error *drain(void *context)
{
	struct collector *collector = context;
	// First, because a short wait is over in the time that the rings take.
	if (collector->poller)
		wait_poller_poll(collector->poller);
	TRY(stream_drain(collector->stream, take_encoded, collector));
	return collector->poller ? wait_poller_report(collector->poller) : NULL;
}

struct error *collector_open(struct probe_target target, struct sampler_spec spec,
			     struct module_set *modules, record_sink *sink, void *context,
			     struct collector **out)
{
	struct stream *stream;
	TRY(sampler_open(target, spec, &stream));
	struct collector *collector = *out = g_new0(struct collector, 1);
	collector->target = target;
	collector->stream = stream;
	collector->attr = &g_array_index(stream_events(stream), struct stream_event, 0).attr;
	collector->unwinding = spec.unwinding;
	if (spec.reads_deep_stacks)
		collector->deep = deep_stacks_new(stream, spec.stack_size);
	g_autoptr(GArray) tids = spec.sample_signal ? process_descendant_threads(target.pid) : NULL;
	for (guint i = 0; tids && i < tids->len; i++)
		stream_signal_samples(stream, g_array_index(tids, pid_t, i), spec.sample_signal);
	collector->machine = machine_new(modules, true);
	collector->sink = sink;
	collector->context = context;
	struct poll_sink polls = { take, collector, collector->machine, modules };
	return spec.kind == PROFILE_WALL && !spec.is_noted
		       ? wait_poller_open(target, spec, stream_fd(stream), polls,
					  &collector->poller)
		       : NULL;
}

void collector_close(struct collector *collector)
{
	if (!collector)
		return;
	wait_poller_close(collector->poller);
	deep_stacks_free(collector->deep);
	stream_close(collector->stream);
	machine_free(collector->machine);
	g_free(collector);
}

const GArray *collector_events(const struct collector *collector)
{
	return stream_events(collector->stream);
}

struct error *collector_start(struct collector *collector)
{
	if (!collector->attr->exclude_kernel)
		TRY(snapshot_kernel(take, collector));
	// In this order, so that nothing is mapped unseen between the two.
	stream_enable(collector->stream, true);
	pid_t pid = collector->target.pid;
	g_autoptr(GArray) pids =
		pid == TARGET_EVERYTHING ? process_list() : process_with_descendants(pid);
	for (guint i = 0; i < pids->len; i++)
		TRY(snapshot_process(g_array_index(pids, pid_t, i), take, collector));
	return collector->poller ? wait_poller_start(collector->poller) : NULL;
}

struct pump collector_pump(struct collector *collector)
{
	int fd = collector->poller ? wait_poller_fd(collector->poller)
				   : stream_fd(collector->stream);
	return (struct pump){ fd, drain, collector };
}

void collector_read_deep_stacks(struct collector *collector, bool enabled)
{
	if (collector->deep)
		deep_stacks_enable(collector->deep, enabled);
}

struct error *collector_stop(struct collector *collector)
{
	stream_enable(collector->stream, false);
	return stream_drain(collector->stream, take_encoded, collector);
}
