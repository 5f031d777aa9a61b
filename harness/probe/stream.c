#include "probe/stream.h"

#include "probe/access.h"
#include "probe/event.h"
#include "probe/handle.h"
#include "probe/process.h"
#include "probe/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <time.h>

#define MOST_BYTES_IN_ALL_RINGS (32 << 20)
#define MOST_REFRESHES 4
#define MOST_SCANS 4

struct lane {
	int cpu;
	struct handle *owner;
	struct ring ring;
	const struct perf_event_header *next; // while draining
};

struct stream {
	GArray *lanes;
	GArray *events;
	GPtrArray *handles;
	GArray *tids; // of each handle
	int epoll;
	// A thread that a later scan found may have inherited the events too, and then reports
	// twice. `speakers` is NULL if there was no such thread.
	GHashTable *slot_of_id; // a record's id -> a number for its event and CPU
	GHashTable *speakers;	// tid -> the id that is listened to in each slot
};

static void lane_clear(void *pointer)
{
	struct lane *lane = pointer;
	handle_close(lane->owner);
	g_free(lane->ring.unwrapped);
}

static void stream_event_clear(void *pointer)
{
	g_array_unref(((struct stream_event *)pointer)->ids);
}

// A ring belongs to an idle event on the runner itself. On one of the target's threads, it would
// report a hang-up for ever once that thread ended.
static int open_lane(struct stream *stream, int cpu, size_t ring_bytes)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
		.watermark = 1,
		.wakeup_watermark = ring_bytes / 8,
	};
	struct lane lane = { .cpu = cpu };
	int cause = handle_open(&attr, 0, cpu, &lane.owner);
	if (cause)
		return cause;
	lane.ring.page = handle_map(lane.owner, ring_bytes);
	struct epoll_event readable = { .events = EPOLLIN };
	if (!lane.ring.page ||
	    epoll_ctl(stream->epoll, EPOLL_CTL_ADD, handle_fd(lane.owner), &readable))
		cause = errno;
	g_array_append_val(stream->lanes, lane);
	return cause;
}

static struct error *open_lanes(struct stream *stream, size_t ring_bytes)
{
	g_autoptr(GArray) cpus = handle_cpus(NULL);
	while (ring_bytes > (512 << 10) && ring_bytes * cpus->len > MOST_BYTES_IN_ALL_RINGS)
		ring_bytes /= 2;
	for (;; ring_bytes /= 2) {
		int cause = 0;
		g_array_set_size(stream->lanes, 0);
		for (guint i = 0; i < cpus->len && !cause; i++)
			cause = open_lane(stream, g_array_index(cpus, int, i), ring_bytes);
		if (!cause)
			return NULL;
		if (cause != EPERM && cause != ENOMEM)
			return access_refusal(cause, "that owns a ring");
		errno = cause;
		if (ring_bytes <= STREAM_SMALLEST_RING_BYTES)
			return error_hint(
				error_errno(FAULT_MEASURE, "cannot lock memory for samples"),
				"let this user's other profilers finish, or raise the "
				"limit: ulimit -l 16384");
	}
}

static struct error *attach(struct stream *stream, guint index, pid_t tid)
{
	struct stream_event *event = &g_array_index(stream->events, struct stream_event, index);
	guint opened = 0;
	for (guint i = 0; i < stream->lanes->len; i++) {
		const struct lane *lane = &g_array_index(stream->lanes, struct lane, i);
		struct handle *handle;
		int cause = handle_open(&event->attr, tid, lane->cpu, &handle);
		if (!cause) {
			g_ptr_array_add(stream->handles, handle);
			g_array_append_val(stream->tids, tid);
			uint64_t id = handle_id(handle);
			g_array_append_val(event->ids, id);
			g_hash_table_insert(stream->slot_of_id, GSIZE_TO_POINTER(id),
					    GUINT_TO_POINTER(index * stream->lanes->len + i));
			cause = handle_redirect(handle, lane->owner);
			opened++;
		}
		if (cause == ESRCH)
			return NULL;
		if (cause == EACCES && tid == TARGET_EVERYTHING)
			return error_hint(error_new(FAULT_MEASURE,
						    "this user may not record the whole machine"),
					  "run this with sudo, or allow it with: sudo sysctl "
					  "kernel.perf_event_paranoid=0");
		if (cause && cause != ENOENT)
			return access_refusal(cause, event_name(&event->attr));
	}
	if (opened)
		return NULL;
	return error_hint(
		error_new(FAULT_MEASURE, "this machine cannot count %s", event_name(&event->attr)),
		"leave that event out; most virtual machines have no hardware counters");
}

// A thread that starts during a scan, from one that has no events yet, is found by the next.
static struct error *attach_all(struct stream *stream, struct probe_target target)
{
	g_autoptr(GHashTable) attached = g_hash_table_new(NULL, NULL);
	bool found_more = true;
	for (int scan = 0; found_more && scan < (target.is_running ? MOST_SCANS : 1); scan++) {
		g_autoptr(GArray) tids =
			target.pid == TARGET_EVERYTHING
				? g_array_append_val(g_array_new(FALSE, FALSE, sizeof(pid_t)),
						     target.pid)
				: process_descendant_threads(target.pid);
		found_more = false;
		for (guint i = 0; i < tids->len; i++) {
			pid_t tid = g_array_index(tids, pid_t, i);
			if (!g_hash_table_add(attached, GINT_TO_POINTER(tid)))
				continue;
			found_more = true;
			for (guint event = 0; event < stream->events->len; event++)
				TRY(attach(stream, event, tid));
		}
		if (scan && found_more && !stream->speakers)
			stream->speakers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	}
	return stream->handles->len ? NULL
				    : error_new(FAULT_MEASURE, "process %d has ended", target.pid);
}

struct error *stream_open(struct probe_target target, const GArray *attrs, size_t ring_bytes,
			  struct stream **out)
{
	SCOPED(stream) struct stream *stream = g_new0(struct stream, 1);
	stream->lanes = g_array_new(FALSE, FALSE, sizeof(struct lane));
	g_array_set_clear_func(stream->lanes, lane_clear);
	stream->events = g_array_new(FALSE, FALSE, sizeof(struct stream_event));
	g_array_set_clear_func(stream->events, stream_event_clear);
	stream->handles = handle_array_new();
	stream->tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	stream->slot_of_id = g_hash_table_new(NULL, NULL);
	stream->epoll = epoll_create1(EPOLL_CLOEXEC);
	TRY(open_lanes(stream, ring_bytes));

	for (guint i = 0; i < attrs->len; i++) {
		struct stream_event event = { .attr = g_array_index(attrs, struct perf_event_attr,
								    i),
					      .ids = g_array_new(FALSE, FALSE, sizeof(uint64_t)) };
		event.attr.sample_type |= STREAM_SAMPLE_TYPE;
		event.attr.sample_id_all = event.attr.disabled = 1;
		event.attr.inherit = target.pid != TARGET_EVERYTHING;
		event.attr.use_clockid = 1;
		event.attr.clockid = CLOCK_MONOTONIC;
		g_array_append_val(stream->events, event);
	}
	TRY(attach_all(stream, target));
	*out = g_steal_pointer(&stream);
	return NULL;
}

void stream_close(struct stream *stream)
{
	if (!stream)
		return;
	g_ptr_array_unref(stream->handles);
	g_array_unref(stream->tids);
	g_array_unref(stream->events);
	g_hash_table_unref(stream->slot_of_id);
	g_clear_pointer(&stream->speakers, g_hash_table_unref);
	g_array_unref(stream->lanes);
	fd_cleanup(&stream->epoll);
	g_free(stream);
}

void stream_enable(struct stream *stream, bool enabled)
{
	handle_array_enable(stream->handles, enabled);
}

const GArray *stream_events(const struct stream *stream)
{
	return stream->events;
}

int stream_fd(const struct stream *stream)
{
	return stream->epoll;
}

bool stream_signal_samples(const struct stream *stream, pid_t tid, int signal)
{
	bool is_set = false;
	for (guint i = 0; i < stream->handles->len; i++) {
		if (g_array_index(stream->tids, pid_t, i) != tid)
			continue;
		int fd = handle_fd(stream->handles->pdata[i]);
		is_set = signal ? !fcntl(fd, F_SETOWN_EX,
					 &(struct f_owner_ex){ F_OWNER_TID, tid }) &&
					  !fcntl(fd, F_SETSIG, signal) &&
					  !fcntl(fd, F_SETFL, O_ASYNC)
				: !fcntl(fd, F_SETFL, 0);
		if (!is_set)
			break;
	}
	return is_set;
}

static struct stream_trailer origin_of(const struct perf_event_header *record)
{
	if (record->type != PERF_RECORD_SAMPLE)
		return *stream_trailer(record);
	const struct {
		uint64_t id, ip;
		uint32_t pid, tid;
		uint64_t time_ns;
	} *start = (const void *)(record + 1);
	return (struct stream_trailer){
		.pid = start->pid, .tid = start->tid, .time_ns = start->time_ns, .id = start->id
	};
}

static uint64_t time_of(const struct perf_event_header *record)
{
	return origin_of(record).time_ns;
}

static bool is_echo(struct stream *stream, const struct perf_event_header *record)
{
	if (!stream->speakers || record->type == PERF_RECORD_LOST)
		return false;
	struct stream_trailer origin = origin_of(record);
	void *tid = GUINT_TO_POINTER(origin.tid);
	if (record->type == PERF_RECORD_EXIT) {
		g_hash_table_remove(stream->speakers, tid);
		return false;
	}
	uint64_t *ids = g_hash_table_lookup(stream->speakers, tid);
	if (!ids) {
		ids = g_new0(uint64_t, (size_t)stream->events->len * stream->lanes->len);
		g_hash_table_insert(stream->speakers, tid, ids);
	}
	uint64_t *speaker = &ids[GPOINTER_TO_UINT(
		g_hash_table_lookup(stream->slot_of_id, GSIZE_TO_POINTER(origin.id)))];
	if (!*speaker)
		*speaker = origin.id;
	return *speaker != origin.id;
}

struct error *stream_drain(struct stream *stream, stream_sink *sink, void *context)
{
	struct lane *lanes = (struct lane *)stream->lanes->data, *end = lanes + stream->lanes->len;

	// Once a whole round finds nothing new, the heads all stood so at one moment. No record is
	// then handed over ahead of its cause on another CPU, such as a sample ahead of its mmap.
	bool moved = true;
	for (int round = 0; moved && round < MOST_REFRESHES; round++) {
		moved = false;
		for (struct lane *lane = lanes; lane < end; lane++)
			moved |= ring_refresh(&lane->ring);
	}

	for (struct lane *lane = lanes; lane < end; lane++)
		lane->next = ring_peek(&lane->ring);
	for (;;) {
		struct lane *oldest = NULL;
		for (struct lane *lane = lanes; lane < end; lane++)
			if (lane->next && (!oldest || time_of(lane->next) < time_of(oldest->next)))
				oldest = lane;
		if (!oldest)
			return NULL;
		if (!is_echo(stream, oldest->next))
			TRY(sink(context, oldest->next));
		ring_pop(&oldest->ring, oldest->next);
		oldest->next = ring_peek(&oldest->ring);
	}
}
