#include "live/target/exit_status.h"

#include "base/file.h"

#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

// Linux 6.15's PIDFD_GET_INFO, which most systems' headers lack.
struct process_facts {
	uint64_t wanted, cgroup;
	uint32_t pids_and_credentials[11];
	int32_t status;
};
#define GET_FACTS _IOWR(0xff, 11, struct process_facts)
#define FACT_STATUS (1U << 3)

// Counted from the state, which is the third field of /proc/PID/stat.
#define STATUS_FIELD (52 - 3)

static bool ask_as_parent(pid_t pid, int *status)
{
	siginfo_t info = { 0 };
	if (waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || !info.si_pid)
		return false;
	*status = info.si_code == CLD_EXITED ? W_EXITCODE(info.si_status, 0) : info.si_status;
	return true;
}

static bool ask_zombie(pid_t pid, int pidfd, int *status)
{
	g_autofree char *text = file_peek("/proc/%d/stat", pid);
	const char *name_end = text ? strrchr(text, ')') : NULL;
	g_auto(GStrv) fields = g_strsplit(name_end && name_end[1] ? name_end + 2 : "", " ", -1);
	// Whoever may not read this link is shown a status of 0.
	g_autofree char *link = g_strdup_printf("/proc/%d/ns/pid", pid);
	g_autofree char *permitted = g_file_read_link(link, NULL);
	// If the process is still there, its number has not gone to another.
	if (g_strv_length(fields) <= STATUS_FIELD || *fields[0] != 'Z' || !permitted ||
	    syscall(SYS_pidfd_send_signal, pidfd, 0, NULL, 0))
		return false;
	*status = (int)strtol(fields[STATUS_FIELD], NULL, 10);
	return true;
}

static bool ask_pidfd(int pidfd, int *status)
{
	struct process_facts facts = { .wanted = FACT_STATUS };
	if (ioctl(pidfd, GET_FACTS, &facts) || !(facts.wanted & FACT_STATUS))
		return false;
	*status = facts.status;
	return true;
}

bool exit_status_read(pid_t pid, int pidfd, int *status)
{
	if (ask_as_parent(pid, status) || ask_zombie(pid, pidfd, status) ||
	    ask_pidfd(pidfd, status))
		return true;
	// While it is being reaped it is no zombie, and its pidfd has no status yet.
	g_usleep(2000);
	return ask_pidfd(pidfd, status);
}

bool exit_status_is_fault(int status)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS };
	for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
		if (WIFSIGNALED(status) && WTERMSIG(status) == faults[i])
			return true;
	return false;
}
