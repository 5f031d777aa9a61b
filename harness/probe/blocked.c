#include "probe/blocked.h"

#include "probe/process.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

static const char *const call_names[] = {
#include "system_calls.h"
};

int blocked_open(pid_t pid, pid_t tid)
{
	char name[64];
	g_snprintf(name, sizeof name, "task/%d/syscall", tid);
	return process_open(pid, name, O_RDONLY);
}

struct error *blocked_check(pid_t pid)
{
	SCOPED(fd) int fd = blocked_open(pid, pid);
	char first;
	uint64_t word;
	struct iovec ours = { &word, sizeof word }, nowhere = { NULL, sizeof word };
	if (fd >= 0 && read(fd, &first, 1) == 1 &&
	    (process_vm_readv(pid, &ours, 1, &nowhere, 1, 0) >= 0 || errno == EFAULT ||
	     errno == ESRCH))
		return NULL;
	return error_hint(error_errno(FAULT_MEASURE, "cannot see where process %d waits", pid),
			  "that takes the right to trace it: start it from profile-hot-path, with "
			  "kernel.yama.ptrace_scope at 1 or less, or use sudo");
}

// "running", or the call's number, its six arguments if it is one, the stack pointer and the PC.
enum thread_state blocked_read(int fd, struct blocked_call *call)
{
	char text[256];
	ssize_t size = pread(fd, text, sizeof text - 1, 0);
	if (size <= 0)
		return THREAD_GONE;
	text[size] = '\0';
	if (*text == 'r')
		return THREAD_RUNNABLE;
	char *at;
	*call = (struct blocked_call){ .number = strtol(text, &at, 10) };
	for (int i = 0; *at == ' '; i++) {
		call->stack_pointer = call->pc;
		call->pc = strtoull(at, &at, 16);
		if (!i)
			call->first_argument = call->pc;
	}
	return call->pc ? THREAD_BLOCKED : THREAD_GONE;
}

size_t blocked_copy_stack(pid_t tid, const struct blocked_call *call, void *stack, size_t size)
{
	struct iovec ours = { stack, size }, its = { (void *)call->stack_pointer, size };
	ssize_t copied = process_vm_readv(tid, &ours, 1, &its, 1, 0);
	return MAX(copied, 0);
}

const char *blocked_call_name(long number)
{
	return number >= 0 && (size_t)number < G_N_ELEMENTS(call_names) ? call_names[number] : NULL;
}

bool blocked_is_on_lock(const struct blocked_call *call)
{
	return call->number == SYS_futex;
}

static bool is_reading(pid_t tid, const struct stat *pipe)
{
	SCOPED(fd) int fd = blocked_open(tid, tid);
	struct blocked_call call;
	if (blocked_read(fd, &call) != THREAD_BLOCKED || call.number != SYS_read)
		return false;
	g_autofree char *path = g_strdup_printf("/proc/%d/fd/%lu", tid, call.first_argument);
	struct stat read;
	return !stat(path, &read) && read.st_dev == pipe->st_dev && read.st_ino == pipe->st_ino;
}

pid_t blocked_find_reader(pid_t pid, int pipe)
{
	struct stat status;
	g_autoptr(GArray) tids = process_descendant_threads(pid);
	for (guint i = 0; i < tids->len && !fstat(pipe, &status); i++)
		if (is_reading(g_array_index(tids, pid_t, i), &status))
			return g_array_index(tids, pid_t, i);
	return 0;
}
