// The tracer is a thread that ends without ever detaching or waiting. The kernel then releases
// every tracee, even one that has yet to stop, with any signal that it was about to take. So the
// usual way out is the very one that a killed runner takes.
#include "live/watch/freeze.h"

#include "base/clock.h"
#include "base/file.h"
#include "probe/proc_text.h"
#include "probe/process.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#define PATIENCE_NS (2 * NS_PER_S)
#define NAP_US 200

struct tracer {
	pid_t pid;
	freeze_visitor *visit; // NULL to seize the threads and no more
	void *context;
	pid_t tid;
};

static bool is_living(pid_t tid)
{
	struct process_stat stat;
	return process_stat_read(tid, &stat) && stat.state != 'Z' && stat.state != 'X';
}

static struct error *refusal(pid_t pid, pid_t tid)
{
	struct error *err =
		error_errno(FAULT_MEASURE, "cannot dump process %d: ptrace is not allowed", pid);
	g_autofree char *status = file_peek("/proc/%d/status", tid);
	g_autofree char *scope = file_peek("/proc/sys/kernel/yama/ptrace_scope");
	double tracer = proc_text_number(status, "TracerPid");
	if (tracer > 0)
		return error_hint(
			err,
			"process %.0f is tracing it already: detach that, or use --capture trace",
			tracer);
	if (scope && *scope != '0' && geteuid())
		return error_hint(err,
				  "kernel.yama.ptrace_scope is %s: run this with sudo, start the "
				  "program under watch, or use --capture trace",
				  scope);
	return error_hint(err, "run this with sudo, give the container --cap-add SYS_PTRACE, or "
			       "use --capture trace");
}

static bool read_registers(pid_t tid, uintptr_t set, void *room, size_t size)
{
	return !ptrace(PTRACE_GETREGSET, tid, set, &(struct iovec){ room, size });
}

// Registers can be read once a thread has stopped, and no sooner.
static void await_stop(pid_t tid, uint64_t deadline_ns, GArray *threads)
{
	struct frozen_thread thread = { .tid = tid };
	while (!read_registers(tid, NT_PRSTATUS, &thread.registers, sizeof thread.registers)) {
		if (!is_living(tid) || clock_now_ns() > deadline_ns)
			return;
		g_usleep(NAP_US);
	}
	read_registers(tid, NT_FPREGSET, &thread.float_registers, sizeof thread.float_registers);
	g_array_append_val(threads, thread);
}

// Adds to `seized` those that are not in the set `seen`.
static struct error *seize_new(pid_t pid, GHashTable *seen, GArray *seized)
{
	g_autoptr(GArray) tids = process_threads(pid);
	for (guint i = 0; i < tids->len; i++) {
		pid_t tid = g_array_index(tids, pid_t, i);
		if (!g_hash_table_add(seen, GINT_TO_POINTER(tid)))
			continue;
		int cause = ptrace(PTRACE_SEIZE, tid, NULL, NULL) ? errno : 0;
		if (!cause) {
			g_array_append_val(seized, tid);
		} else if (is_living(tid)) {
			errno = cause;
			return refusal(pid, tid);
		}
	}
	return NULL;
}

static void *trace(void *context)
{
	struct tracer *tracer = context;
	tracer->tid = gettid();
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) seized = g_array_new(FALSE, FALSE, sizeof(pid_t));
	g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(struct frozen_thread));
	uint64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
	// Until it stops, a thread may start another.
	for (guint known = UINT_MAX;
	     known != g_hash_table_size(seen) && clock_now_ns() < deadline_ns;) {
		known = g_hash_table_size(seen);
		TRY(seize_new(tracer->pid, seen, g_array_set_size(seized, 0)));
		if (!tracer->visit)
			return NULL;
		for (guint i = 0; i < seized->len; i++)
			ptrace(PTRACE_INTERRUPT, g_array_index(seized, pid_t, i), NULL, NULL);
		for (guint i = 0; i < seized->len; i++)
			await_stop(g_array_index(seized, pid_t, i), deadline_ns, threads);
	}
	if (!threads->len)
		return error_new(FAULT_MEASURE,
				 "cannot dump process %d: it has ended, or will not stop",
				 tracer->pid);
	return tracer->visit(tracer->context, threads);
}

struct error *freeze_during(pid_t pid, freeze_visitor *visit, void *context)
{
	struct tracer tracer = { pid, visit, context, 0 };
	struct error *err = g_thread_join(g_thread_new("tracer", trace, &tracer));
	// A join returns a little before the kernel has released the tracees.
	for (uint64_t end_ns = clock_now_ns() + PATIENCE_NS;
	     !tgkill(getpid(), tracer.tid, 0) && clock_now_ns() < end_ns;)
		g_usleep(NAP_US);
	return err;
}

struct error *freeze_check(pid_t pid)
{
	return freeze_during(pid, NULL, NULL);
}
