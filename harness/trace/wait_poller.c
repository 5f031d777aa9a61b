#include "trace/wait_poller.h"

#include "base/clock.h"
#include "base/index.h"
#include "probe/blocked.h"
#include "probe/process.h"
#include "probe/registers.h"

#include <string.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>

// With many threads, polls thin out rather than take more of a CPU than this.
#define MOST_BUSY_SHARE 0.2
// After this many in one wait, a thread has most likely not run, and its stack is not copied again.
#define IDLE_REPORTS 16

struct polled_thread {
	pid_t pid, tid;
	int fd;
	bool is_waiting;  // it left the CPU of its own accord
	unsigned reports; // of where it is blocked, since it last ran

	// What the last poll saw. It counts if the thread was waiting all through it.
	bool is_seen, has_stack;
	uint64_t seen_from_ns, seen_until_ns;
	enum thread_state state;
	struct blocked_call call;
	uint8_t *stack;
	size_t stack_size;
};

struct wait_poller {
	struct probe_target target;
	struct sampler_spec spec;
	struct poll_sink sink;
	int epoll, timer;
	GHashTable *threads;	    // by tid
	struct index *lock_numbers; // by process and address
	GPtrArray *lock_names;	    // each of which takes a search of all its file's symbols
	uint64_t due_ns;
};

static void thread_free(void *pointer)
{
	struct polled_thread *thread = pointer;
	fd_cleanup(&thread->fd);
	g_free(thread->stack);
	g_free(thread);
}

struct error *wait_poller_open(struct probe_target target, struct sampler_spec spec, int rings_fd,
			       struct poll_sink sink, struct wait_poller **out)
{
	TRY(blocked_check(target.pid));
	struct wait_poller *poller = *out = g_new0(struct wait_poller, 1);
	poller->target = target;
	poller->spec = spec;
	poller->sink = sink;
	poller->threads = g_hash_table_new_full(NULL, NULL, NULL, thread_free);
	poller->lock_numbers = index_new();
	poller->lock_names = g_ptr_array_new();
	poller->epoll = epoll_create1(EPOLL_CLOEXEC);
	poller->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	struct epoll_event readable = { .events = EPOLLIN };
	if (epoll_ctl(poller->epoll, EPOLL_CTL_ADD, rings_fd, &readable) ||
	    epoll_ctl(poller->epoll, EPOLL_CTL_ADD, poller->timer, &readable))
		return error_errno(FAULT_MEASURE, "cannot make a timer");
	return NULL;
}

void wait_poller_close(struct wait_poller *poller)
{
	if (!poller)
		return;
	g_hash_table_unref(poller->threads);
	index_free(poller->lock_numbers);
	g_ptr_array_unref(poller->lock_names);
	fd_cleanup(&poller->epoll);
	fd_cleanup(&poller->timer);
	g_free(poller);
}

int wait_poller_fd(const struct wait_poller *poller)
{
	return poller->epoll;
}

// At random, so as not to keep step with the target.
static void set_timer(struct wait_poller *poller, uint64_t busy_ns)
{
	double gap_ns = MAX((double)NS_PER_S / (double)poller->spec.frequency_hz,
			    (double)busy_ns / MOST_BUSY_SHARE);
	poller->due_ns = clock_now_ns() + (uint64_t)(gap_ns * g_random_double_range(0.5, 1.5));
	struct itimerspec due = { .it_value = { (time_t)(poller->due_ns / NS_PER_S),
						(long)(poller->due_ns % NS_PER_S) } };
	timerfd_settime(poller->timer, TFD_TIMER_ABSTIME, &due, NULL);
}

static struct polled_thread *thread_of(struct wait_poller *poller, pid_t pid, pid_t tid)
{
	struct polled_thread *thread = g_hash_table_lookup(poller->threads, GINT_TO_POINTER(tid));
	if (thread)
		return thread;
	thread = g_new0(struct polled_thread, 1);
	*thread = (struct polled_thread){ .pid = pid, .tid = tid, .fd = blocked_open(pid, tid) };
	g_hash_table_insert(poller->threads, GINT_TO_POINTER(tid), thread);
	return thread;
}

struct error *wait_poller_start(struct wait_poller *poller)
{
	g_autoptr(GArray) pids = process_with_descendants(poller->target.pid);
	for (guint i = poller->target.is_launcher; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		g_autoptr(GArray) tids = process_threads(pid);
		for (guint j = 0; j < tids->len; j++) {
			struct polled_thread *thread =
				thread_of(poller, pid, g_array_index(tids, pid_t, j));
			enum thread_state state = blocked_read(thread->fd, &thread->call);
			struct record record = {
				.type = PERF_RECORD_SWITCH,
				.misc = state == THREAD_BLOCKED ? PERF_RECORD_MISC_SWITCH_OUT : 0,
				.pid = pid,
				.tid = thread->tid,
				.time_ns = clock_now_ns(),
			};
			if (state != THREAD_GONE)
				TRY(poller->sink.take(poller->sink.context, &record));
		}
	}
	set_timer(poller, 0);
	return NULL;
}

void wait_poller_poll(struct wait_poller *poller)
{
	uint64_t began_ns = clock_now_ns();
	if (began_ns < poller->due_ns)
		return;
	GHashTableIter each;
	g_hash_table_iter_init(&each, poller->threads);
	for (struct polled_thread *thread; g_hash_table_iter_next(&each, NULL, (void **)&thread);) {
		thread->seen_from_ns = clock_now_ns();
		struct blocked_call before = thread->call;
		thread->state = blocked_read(thread->fd, &thread->call);
		thread->is_seen = thread->state != THREAD_GONE;
		thread->has_stack = thread->state == THREAD_BLOCKED &&
				    (thread->reports < IDLE_REPORTS ||
				     memcmp(&before, &thread->call, sizeof before) != 0);
		if (thread->has_stack) {
			thread->stack = thread->stack ?: g_malloc(poller->spec.stack_size);
			thread->stack_size = blocked_copy_stack(
				thread->tid, &thread->call, thread->stack, poller->spec.stack_size);
		}
		thread->seen_until_ns = clock_now_ns();
	}
	set_timer(poller, clock_now_ns() - began_ns);
}

static char *label_of(struct wait_poller *poller, const struct polled_thread *thread)
{
	const struct blocked_call *call = &thread->call;
	const char *name = blocked_call_name(call->number);
	if (thread->state == THREAD_RUNNABLE)
		return g_strdup(FRAME_PREEMPTED);
	if (call->number < 0)
		return g_strdup("[wait: page fault]");
	if (!name)
		return g_strdup_printf("[wait: system call %ld]", call->number);
	if (!blocked_is_on_lock(call))
		return g_strdup_printf("[wait: %s]", name);
	uint32_t number;
	if (index_add(poller->lock_numbers,
		      (struct index_key){ thread->pid, call->first_argument, 0 }, &number))
		g_ptr_array_add(poller->lock_names,
				(void *)machine_variable_name(poller->sink.machine, thread->pid,
							      call->first_argument));
	const char *lock = poller->lock_names->pdata[number];
	return lock ? g_strdup_printf("[wait: %s %s]", name, lock)
		    : g_strdup_printf("[wait: %s 0x%lx]", name, call->first_argument);
}

static struct error *report_thread(struct wait_poller *poller, struct polled_thread *thread)
{
	thread->is_seen = false;
	if (!thread->is_waiting ||
	    (thread->state == THREAD_BLOCKED && !thread->reports && !thread->has_stack))
		return NULL;
	struct record record = { .type = PERF_RECORD_SAMPLE,
				 .misc = PERF_RECORD_MISC_USER,
				 .pid = thread->pid,
				 .tid = thread->tid,
				 .time_ns = thread->seen_until_ns };
	if (thread->state == THREAD_BLOCKED && thread->reports++)
		return poller->sink.take(poller->sink.context, &record);
	g_autofree char *label = label_of(poller, thread);
	uint64_t chain[] = { CONTEXT_LABELS, module_set_add_label(poller->sink.modules, LABEL_WAIT,
								  label, NULL, 0) };
	record.sample = (struct sample){ .chain = chain, .chain_length = G_N_ELEMENTS(chain) };
	thread->reports = thread->state == THREAD_BLOCKED;
	// In the order of perf's numbers.
	uint64_t registers[] = { thread->call.stack_pointer, thread->call.pc };
	if (thread->state == THREAD_BLOCKED) {
		static const uint8_t numbers[REGISTER_COUNT] = REGISTER_PERF_NUMBERS;
		record.sample.ip = thread->call.pc;
		record.sample.registers = registers;
		record.sample.register_mask =
			1ULL << numbers[REGISTER_SP] | 1ULL << numbers[REGISTER_PC];
		record.sample.stack = thread->stack;
		record.sample.stack_size = thread->stack_size;
	}
	return poller->sink.take(poller->sink.context, &record);
}

struct error *wait_poller_note(struct wait_poller *poller, const struct record *record)
{
	if (record->type == PERF_RECORD_EXIT)
		g_hash_table_remove(poller->threads, GINT_TO_POINTER(record->tid));
	if (record->type != PERF_RECORD_SWITCH)
		return NULL;
	struct polled_thread *thread = thread_of(poller, record->pid, record->tid);
	if (thread->is_seen && record->time_ns > thread->seen_until_ns)
		TRY(report_thread(poller, thread));
	thread->is_waiting = record_is_wait(record);
	thread->is_seen &= record->time_ns < thread->seen_from_ns;
	thread->reports = 0;
	return NULL;
}

struct error *wait_poller_report(struct wait_poller *poller)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, poller->threads);
	for (struct polled_thread *thread; g_hash_table_iter_next(&each, NULL, (void **)&thread);)
		if (thread->is_seen)
			TRY(report_thread(poller, thread));
	return NULL;
}
