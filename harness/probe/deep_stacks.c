#include "probe/deep_stacks.h"

#include "base/background.h"
#include "base/clock.h"
#include "base/file.h"
#include "probe/blocked.h"
#include "probe/registers.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

// A thread that is no longer traced ignores it.
#define SAMPLE_SIGNAL SIGURG
#define MOST_THREADS 16
#define MOST_STACK_BYTES (2 << 20)
#define MOST_WAITING_BYTES (64 << 20) // of one thread
#define LATEST_STOP_NS (100 * NS_PER_MS)
#define USUAL_CHAIN_LIMIT 127

// A thread, as it was when it stopped.
struct stop {
	uint64_t since_ns; // each sample from then on has stopped it
	uint64_t time_ns, pc;
	size_t size;
	uint8_t stack[];
};

struct deep_thread {
	struct deep_stacks *owner;
	pid_t tid;
	uint64_t stack_end;
	GThread *tracer;
	// Under the owner's lock
	pid_t tracer_tid;
	bool must_end, has_ended;
	uint64_t since_ns; // as in a stop, or 0 while it is not traced
	GQueue stops;
	size_t waiting_bytes;
};

struct deep_stacks {
	struct stream *stream;
	size_t copy_bytes, chain_limit;
	bool is_enabled;
	struct deep_thread threads[MOST_THREADS];
	size_t count;
	struct stop *lent;
	GMutex lock;
	GCond changed;
};

static void keep_stop(struct deep_thread *thread)
{
	struct deep_stacks *stacks = thread->owner;
	struct user_regs_struct registers = { 0 };
	ptrace(PTRACE_GETREGSET, thread->tid, NT_PRSTATUS,
	       &(struct iovec){ &registers, sizeof registers });
	struct blocked_call place = { .stack_pointer = registers.REGISTER_PTRACE_SP };
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stacks->lock);
	size_t size = thread->stack_end - place.stack_pointer;
	if (size <= stacks->copy_bytes || size > MOST_STACK_BYTES ||
	    thread->waiting_bytes > MOST_WAITING_BYTES)
		size = 0;
	struct stop *stop = g_malloc(sizeof *stop + size);
	*stop = (struct stop){ thread->since_ns, clock_now_ns(), registers.REGISTER_PTRACE_PC, 0 };
	stop->size = size ? blocked_copy_stack(thread->tid, &place, stop->stack, size) : 0;
	thread->waiting_bytes += stop->size;
	g_queue_push_tail(&thread->stops, stop);
	g_cond_signal(&stacks->changed);
}

// Lets a stopped thread go on as it would have with no tracer.
static void resume(struct deep_thread *thread, int status)
{
	long number = status & 0xff;
	siginfo_t signal;
	if (status >> 8 == PTRACE_EVENT_STOP) {
		ptrace(number == SIGTRAP ? PTRACE_CONT : PTRACE_LISTEN, thread->tid, NULL, NULL);
		return;
	}
	if (number == SAMPLE_SIGNAL && !ptrace(PTRACE_GETSIGINFO, thread->tid, NULL, &signal) &&
	    signal.si_code == POLL_IN) {
		keep_stop(thread);
		number = 0;
	}
	ptrace(PTRACE_CONT, thread->tid, NULL, number);
}

static void interrupt_wait(G_GNUC_UNUSED int number)
{
}

// The kernel lets the traced thread go when this one ends.
static void *trace(void *context)
{
	struct deep_thread *thread = context;
	struct deep_stacks *stacks = thread->owner;
	sigset_t wake;
	sigemptyset(&wake);
	sigaddset(&wake, SAMPLE_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &wake, NULL);
	bool is_traced = !ptrace(PTRACE_SEIZE, thread->tid, NULL, NULL) &&
			 stream_signal_samples(stacks->stream, thread->tid, SAMPLE_SIGNAL);
	g_mutex_lock(&stacks->lock);
	thread->tracer_tid = gettid();
	thread->since_ns = clock_now_ns();
	g_cond_signal(&stacks->changed);
	while (is_traced && !thread->must_end) {
		g_mutex_unlock(&stacks->lock);
		siginfo_t event;
		// An exit's status is left for whoever started the process.
		if (waitid(P_PID, thread->tid, &event, WSTOPPED | WEXITED | WNOWAIT | __WALL))
			is_traced = errno == EINTR;
		else if ((is_traced = event.si_code == CLD_TRAPPED))
			resume(thread, event.si_status);
		g_mutex_lock(&stacks->lock);
	}
	stream_signal_samples(stacks->stream, thread->tid, 0);
	thread->since_ns = 0;
	thread->has_ended = true;
	g_cond_signal(&stacks->changed);
	g_mutex_unlock(&stacks->lock);
	return NULL;
}

static void start_tracer(struct deep_thread *thread)
{
	struct deep_stacks *stacks = thread->owner;
	thread->tracer_tid = 0;
	thread->must_end = thread->has_ended = false;
	sigaction(SAMPLE_SIGNAL, &(struct sigaction){ .sa_handler = interrupt_wait }, NULL);
	thread->tracer = background_start("deep stacks", trace, thread);
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stacks->lock);
	while (thread->tracer && !thread->tracer_tid)
		g_cond_wait(&stacks->changed, &stacks->lock);
}

static void end_tracer(struct deep_thread *thread)
{
	struct deep_stacks *stacks = thread->owner;
	if (!thread->tracer)
		return;
	g_mutex_lock(&stacks->lock);
	thread->must_end = true;
	// One signal may come just before its wait begins.
	while (!thread->has_ended) {
		tgkill(getpid(), thread->tracer_tid, SAMPLE_SIGNAL);
		g_cond_wait_until(&stacks->changed, &stacks->lock,
				  g_get_monotonic_time() + G_TIME_SPAN_MILLISECOND);
	}
	g_mutex_unlock(&stacks->lock);
	g_thread_join(g_steal_pointer(&thread->tracer));
}

struct deep_stacks *deep_stacks_new(struct stream *stream, size_t copy_bytes)
{
	struct deep_stacks *stacks = g_new0(struct deep_stacks, 1);
	g_autofree char *limit = file_peek("/proc/sys/kernel/perf_event_max_stack");
	stacks->stream = stream;
	stacks->copy_bytes = copy_bytes;
	stacks->chain_limit = limit ? strtoull(limit, NULL, 10) : USUAL_CHAIN_LIMIT;
	g_mutex_init(&stacks->lock);
	g_cond_init(&stacks->changed);
	return stacks;
}

void deep_stacks_free(struct deep_stacks *stacks)
{
	if (!stacks)
		return;
	deep_stacks_enable(stacks, false);
	for (size_t i = 0; i < stacks->count; i++)
		g_queue_clear_full(&stacks->threads[i].stops, g_free);
	g_mutex_clear(&stacks->lock);
	g_cond_clear(&stacks->changed);
	g_free(stacks->lent);
	g_free(stacks);
}

void deep_stacks_enable(struct deep_stacks *stacks, bool enabled)
{
	for (size_t i = 0; i < stacks->count && enabled != stacks->is_enabled; i++)
		(enabled ? start_tracer : end_tracer)(&stacks->threads[i]);
	stacks->is_enabled = enabled;
}

static struct deep_thread *find_thread(struct deep_stacks *stacks, pid_t tid)
{
	for (size_t i = 0; i < stacks->count; i++)
		if (stacks->threads[i].tid == tid)
			return &stacks->threads[i];
	return NULL;
}

// 0 if nothing is mapped there.
static uint64_t end_of_mapping(pid_t pid, uint64_t address)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid), *line = NULL;
	SCOPED(file) FILE *maps = fopen(path, "re");
	for (size_t room = 0; maps && getline(&line, &room, maps) > 0;) {
		char *dash;
		uint64_t start = strtoull(line, &dash, 16), end = strtoull(dash + 1, NULL, 16);
		if (start <= address && address < end)
			return end;
	}
	return 0;
}

void deep_stacks_note_cut(struct deep_stacks *stacks, const struct record *record)
{
	const struct sample *sample = &record->sample;
	if (sample->stack_size < stacks->copy_bytes || sample->chain_length < stacks->chain_limit ||
	    stacks->count == MOST_THREADS || find_thread(stacks, record->tid) ||
	    !stream_signal_samples(stacks->stream, record->tid, 0))
		return;
	struct deep_thread *thread = &stacks->threads[stacks->count++];
	thread->owner = stacks;
	thread->tid = record->tid;
	thread->stack_end = end_of_mapping(record->pid, sample_register(sample, REGISTER_SP, 0));
	if (stacks->is_enabled)
		start_tracer(thread);
}

// The thread's first stop after a sample, or NULL if the sample did not stop it.
static struct stop *take_stop(struct deep_thread *thread, uint64_t time_ns)
{
	struct deep_stacks *stacks = thread->owner;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&stacks->lock);
	for (;;) {
		struct stop *stop = g_queue_peek_head(&thread->stops);
		uint64_t since_ns = stop ? stop->since_ns : thread->since_ns;
		if (!since_ns || since_ns > time_ns)
			return NULL;
		if (stop) {
			g_queue_pop_head(&thread->stops);
			thread->waiting_bytes -= stop->size;
			if (stop->time_ns >= time_ns)
				return stop;
			g_free(stop);
		} else if (!g_cond_wait_until(&stacks->changed, &stacks->lock,
					      (gint64)((time_ns + LATEST_STOP_NS) / 1000)) &&
			   g_queue_is_empty(&thread->stops)) {
			return NULL;
		}
	}
}

void deep_stacks_extend(struct deep_stacks *stacks, struct record *record)
{
	struct sample *sample = &record->sample;
	struct deep_thread *thread = find_thread(stacks, record->tid);
	if (!thread)
		return;
	g_free(stacks->lent);
	const struct stop *stop = stacks->lent = take_stop(thread, record->time_ns);
	// The signal may have come late.
	if (!stop || stop->size <= sample->stack_size ||
	    stop->pc != sample_register(sample, REGISTER_PC, 0) ||
	    stop->size != thread->stack_end - sample_register(sample, REGISTER_SP, 0) ||
	    memcmp(stop->stack, sample->stack, sample->stack_size) != 0)
		return;
	sample->stack = stop->stack;
	sample->stack_size = stop->size;
}
