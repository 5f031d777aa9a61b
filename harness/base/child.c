#include "base/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "base/secret.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define QUOTED_LINES 30
#define QUOTED_BYTES (64 << 10)
#define TICK_NS (10 * NS_PER_MS)
#define LONGEST_DEATH_NS NS_PER_S
#define NAP_US 100

// Leaves the channel just above the child's own descriptors, and closes all the rest.
static bool arrange_descriptors(const struct child_spec *spec, int *report)
{
	int null = open("/dev/null", O_RDWR), moved[CHILD_DESCRIPTORS];
	*report = fcntl(*report, F_DUPFD_CLOEXEC, CHILD_DESCRIPTORS + 1);
	for (int i = 0; i < CHILD_DESCRIPTORS; i++) {
		int source = spec->descriptors[i] ? spec->descriptors[i] : null;
		moved[i] = fcntl(source, F_DUPFD, CHILD_DESCRIPTORS + 1);
	}
	for (int i = 0; i < CHILD_DESCRIPTORS; i++) {
		if (dup2(moved[i], i) < 0)
			return false;
		if (i > STDERR_FILENO && !spec->descriptors[i])
			close(i);
	}
	*report = dup3(*report, CHILD_DESCRIPTORS, O_CLOEXEC);
	closefrom(CHILD_DESCRIPTORS + 1);
	return true;
}

static bool isolate(const struct child_spec *spec, int *channel)
{
	setpgid(0, 0);
	// Said here, before the program can start others, in case the runner dies right now.
	guardian_watch_group(getpid(), spec->clears_up);
	if (spec->ends_daemons)
		guardian_mark_self();
	return arrange_descriptors(spec, channel);
}

static bool share(const struct child_spec *spec)
{
	// The runner's handler would swallow one that came before the exec.
	signal(SIGTERM, SIG_DFL);
	if (interrupt_signal() == SIGTERM)
		raise(SIGTERM);
	for (int i = 0; i < CHILD_DESCRIPTORS; i++)
		if (spec->descriptors[i] && dup2(spec->descriptors[i], i) < 0)
			return false;
	return true;
}

// A byte on the channel releases the child. It answers with errno, or closes it by its exec.
static void G_GNUC_NORETURN become(const struct child_spec *spec, int channel, pid_t runner)
{
	if (spec->kind != CHILD_INDEPENDENT && !spec->clears_up)
		prctl(PR_SET_PDEATHSIG, spec->kind == CHILD_ISOLATED ? SIGKILL : SIGTERM);
	char go;
	if (getppid() != runner || TEMP_FAILURE_RETRY(read(channel, &go, 1)) != 1)
		_exit(1);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	if (spec->has_fixed_addresses)
		personality(personality(0xffffffff) | ADDR_NO_RANDOMIZE);
	if (spec->environment)
		environ = (char **)spec->environment;
	if ((spec->kind == CHILD_ISOLATED ? isolate(spec, &channel) : share(spec)) &&
	    (!spec->folder || !chdir(spec->folder)) &&
	    (!spec->cpus || !sched_setaffinity(0, sizeof *spec->cpus, spec->cpus)))
		execvp(spec->argv[0], (char *const *)spec->argv);
	int cause = errno;
	_exit(write(channel, &cause, sizeof cause) < 0 ? 126 : 127);
}

static struct error *failed_start(const struct child_spec *spec, struct child *child)
{
	struct error *err = error_errno(FAULT_MEASURE, "cannot run %s", spec->argv[0]);
	child_cleanup(child);
	return err;
}

struct error *child_hold(const struct child_spec *spec, struct child *child)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_errno(FAULT_MEASURE, "cannot make a pipe");
	SCOPED(fd) int its_end = ends[1];
	pid_t runner = getpid(), pid = fork();
	if (pid <= 0)
		close(ends[0]);
	if (pid < 0)
		return error_errno(FAULT_MEASURE, "cannot run %s", spec->argv[0]);
	if (!pid)
		become(spec, its_end, runner);
	*child = (struct child){ .pid = pid,
				 .exit_fd = (int)syscall(SYS_pidfd_open, pid, 0),
				 .channel = ends[0],
				 .kind = spec->kind,
				 .clears_up = spec->clears_up };
	return child->exit_fd < 0 ? failed_start(spec, child) : NULL;
}

bool child_release(struct child *child)
{
	int cause = ESRCH;
	bool runs = send(child->channel, "", 1, MSG_NOSIGNAL) == 1 &&
		    TEMP_FAILURE_RETRY(read(child->channel, &cause, sizeof cause)) <= 0;
	close(child->channel);
	child->channel = -1;
	errno = cause;
	return runs;
}

struct error *child_start(const struct child_spec *spec, struct child *child)
{
	TRY(child_hold(spec, child));
	return child_release(child) ? NULL : failed_start(spec, child);
}

struct error *child_wait(struct child *child, uint64_t deadline_ns, bool *exited)
{
	struct pollfd exit = { .fd = child->exit_fd, .events = POLLIN };
	if (child->pid)
		TRY(interrupt_poll(&exit, 1, deadline_ns));
	if (exit.revents)
		child_cleanup(child);
	*exited = !child->pid;
	return NULL;
}

static void ignore_tick(int number)
{
	(void)number;
}

// waitid has no timeout, and no descriptor tells of a stop. So a timer's signal interrupts it.
static void set_ticker(struct child *child, long period_ns)
{
	if (!child->has_ticker) {
		sigaction(SIGURG, &(struct sigaction){ .sa_handler = ignore_tick }, NULL);
		struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
					  .sigev_signo = SIGURG,
					  ._sigev_un._tid = gettid() };
		child->has_ticker = !timer_create(CLOCK_MONOTONIC, &event, &child->ticker);
	}
	struct timespec period = { .tv_nsec = period_ns };
	if (child->has_ticker)
		timer_settime(child->ticker, 0, &(struct itimerspec){ period, period }, NULL);
}

static bool stops_before_tick(const struct child *child)
{
	siginfo_t stopped;
	return !waitid(P_PID, child->pid, &stopped, WSTOPPED | WEXITED | WNOWAIT) || errno != EINTR;
}

bool child_stop(struct child *child, uint64_t timeout_ns)
{
	if (!child->pid)
		return true;
	set_ticker(child, TICK_NS);
	kill(-child->pid, SIGSTOP);
	bool has_stopped = stops_before_tick(child);
	if (!has_stopped) {
		// A thread in vfork or posix_spawn cannot stop until its own child has reached its
		// exec, so that one must run on for now.
		kill(-child->pid, SIGCONT);
		kill(child->pid, SIGSTOP);
		uint64_t deadline_ns = clock_now_ns() + timeout_ns;
		while (!has_stopped && !interrupt_signal() && clock_now_ns() < deadline_ns)
			has_stopped = stops_before_tick(child);
		kill(-child->pid, SIGSTOP);
	}
	set_ticker(child, 0);
	return has_stopped;
}

// Only for a moment: a daemon that came to the runner would stay a zombie after its end.
void child_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

// One that belongs to another user cannot be killed, so the wait has a limit.
static void reap_orphans(pid_t group)
{
	uint64_t deadline_ns = clock_now_ns() + LONGEST_DEATH_NS;
	for (pid_t pid;
	     (pid = waitpid(-group, NULL, WNOHANG)) >= 0 && clock_now_ns() < deadline_ns;)
		if (!pid)
			g_usleep(NAP_US);
	prctl(PR_SET_CHILD_SUBREAPER, 0);
}

void child_cleanup(struct child *child)
{
	if (!child->pid)
		return;
	bool is_left = child->kind == CHILD_INDEPENDENT;
	if (child->kind == CHILD_ISOLATED)
		child_adopt_orphans();
	if (!is_left)
		kill(child->pid, SIGKILL);
	if (child->kind == CHILD_ISOLATED) {
		// Until the leader is reaped, the group's number cannot pass to another process.
		kill(-child->pid, SIGKILL);
		guardian_forget_group(child->pid, child->clears_up);
	}
	TEMP_FAILURE_RETRY(wait4(child->pid, &child->status, is_left ? WNOHANG : 0, &child->usage));
	if (child->kind == CHILD_ISOLATED)
		reap_orphans(child->pid);
	fd_cleanup(&child->channel);
	fd_cleanup(&child->exit_fd);
	if (child->has_ticker)
		timer_delete(child->ticker);
	child->pid = 0;
}

char *child_describe_status(int status)
{
	if (!WIFSIGNALED(status))
		return g_strdup_printf("exited with code %d", WEXITSTATUS(status));
	const char *name = sigabbrev_np(WTERMSIG(status));
	return g_strdup_printf("was killed by SIG%s (%s)", name ? name : "RT",
			       strsignal(WTERMSIG(status)));
}

struct error *child_start_logged(const struct child_spec *spec, struct child *child, int *log)
{
	*log = memfd_create("stderr", MFD_CLOEXEC);
	if (*log < 0 || fcntl(*log, F_SETFL, O_APPEND))
		return error_errno(FAULT_MEASURE, "cannot run %s", spec->argv[0]);
	struct child_spec logged = *spec;
	logged.descriptors[STDOUT_FILENO] = spec->descriptors[STDOUT_FILENO] ?: *log;
	logged.descriptors[STDERR_FILENO] = *log;
	return child_start(&logged, child);
}

struct error *child_check_status(const struct child *child, const char *name, int log)
{
	if (!child->status)
		return NULL;
	g_autofree char *how = child_describe_status(child->status);
	g_autofree char *tail = secret_quote_log(log, 0, QUOTED_BYTES, QUOTED_LINES);
	return error_new(FAULT_MEASURE, "%s %s%s", name, how, tail);
}

struct error *child_run(const struct child_spec *spec, char **output)
{
	SCOPED(fd) int out = memfd_create("stdout", MFD_CLOEXEC);
	if (out < 0)
		return error_errno(FAULT_MEASURE, "cannot run %s", spec->argv[0]);
	struct child_spec captured = *spec;
	captured.descriptors[STDOUT_FILENO] = output ? out : 0;

	SCOPED(fd) int log = -1;
	SCOPED(child) struct child child = { 0 };
	bool exited;
	TRY(child_start_logged(&captured, &child, &log));
	TRY(child_wait(&child, UINT64_MAX, &exited));
	TRY(child_check_status(&child, spec->argv[0], log));
	g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", out);
	return output ? file_read(path, G_MAXSSIZE, output, NULL) : NULL;
}
