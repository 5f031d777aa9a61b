#include "probe/switches.h"

#include "probe/process.h"
#include "probe/stream.h"

#include <math.h>

#define RING_BYTES (2 << 20)

struct switches {
	struct probe_target target;
	struct stream *stream;
	GHashTable *last_cpu; // tid -> CPU + 1
	uint64_t count, migrations;
	bool lost;
};

static void place(struct switches *switches, pid_t tid, int cpu)
{
	int before = GPOINTER_TO_INT(g_hash_table_lookup(switches->last_cpu, GINT_TO_POINTER(tid)));
	switches->migrations += before && before != cpu + 1;
	g_hash_table_insert(switches->last_cpu, GINT_TO_POINTER(tid), GINT_TO_POINTER(cpu + 1));
}

static struct error *take(void *context, const struct perf_event_header *record)
{
	struct switches *switches = context;
	const struct stream_trailer *where = stream_trailer(record);
	switches->lost |= record->type == PERF_RECORD_LOST;
	if (record->type != PERF_RECORD_SWITCH ||
	    (switches->target.is_launcher && (pid_t)where->pid == switches->target.pid))
		return NULL;
	switches->count += (record->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
	place(switches, (pid_t)where->tid, (int)where->cpu);
	return NULL;
}

static struct error *drain(void *context)
{
	struct switches *switches = context;
	return stream_drain(switches->stream, take, switches);
}

struct error *switches_open(struct probe_target target, struct switches **out)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.exclude_kernel = 1,
		.context_switch = 1,
	};
	g_autoptr(GArray) attrs = g_array_new(FALSE, FALSE, sizeof attr);
	struct stream *stream;
	TRY(stream_open(target, g_array_append_val(attrs, attr), RING_BYTES, &stream));

	*out = g_new(struct switches, 1);
	**out = (struct switches){ target, stream, g_hash_table_new(NULL, NULL), 0, 0, false };
	g_autoptr(GArray) tids = process_descendant_threads(target.pid);
	for (guint i = 0; i < tids->len; i++) {
		struct process_stat stat;
		if (process_stat_read(g_array_index(tids, pid_t, i), &stat))
			place(*out, g_array_index(tids, pid_t, i), stat.cpu);
	}
	return NULL;
}

void switches_close(struct switches *switches)
{
	if (!switches)
		return;
	stream_close(switches->stream);
	g_hash_table_unref(switches->last_cpu);
	g_free(switches);
}

void switches_enable(struct switches *switches, bool enabled)
{
	stream_enable(switches->stream, enabled);
}

struct pump switches_pump(struct switches *switches)
{
	return (struct pump){ stream_fd(switches->stream), drain, switches };
}

struct error *switches_read(struct switches *switches, double *count, double *migrations)
{
	TRY(drain(switches));
	*count = switches->lost ? NAN : (double)switches->count;
	*migrations = switches->lost ? NAN : (double)switches->migrations;
	return NULL;
}
