#include "live/quarry.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static struct error *follow(pid_t pid, struct quarry *quarry)
{
	quarry->target = (struct target){ .pid = pid, .is_running = !quarry->is_ours };
	quarry->exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
	return quarry->exit_fd < 0 ? error_errno(FAULT_MEASURE, "cannot follow process %d", pid)
				   : NULL;
}

struct error *quarry_attach(pid_t pid, struct quarry *quarry)
{
	*quarry = (struct quarry)QUARRY_NONE;
	static const char key[] = "\nTgid:";
	g_autofree char *status = file_peek("/proc/%d/status", pid);
	const char *line = status ? strstr(status, key) : NULL;
	if (!line)
		return error_hint(error_new(FAULT_MEASURE, "there is no process %d", pid),
				  "find it with: profile-hot-path ps");
	pid = (pid_t)strtol(line + strlen(key), NULL, 10);
	TRY(follow(pid, quarry));
	if (quarry_has_ended(quarry))
		return error_new(FAULT_MEASURE, "process %d has already ended", pid);

	// The kernel puts the same test to whoever opens this and to whoever opens a perf event.
	g_autofree char *maps = g_strdup_printf("/proc/%d/maps", pid);
	SCOPED(fd) int fd = open(maps, O_RDONLY | O_CLOEXEC);
	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return error_hint(error_new(FAULT_MEASURE,
					    "process %d is another user's, or is privileged", pid),
				  "run this as its owner, or with sudo");
	return NULL;
}

struct quarry quarry_everything(void)
{
	struct quarry quarry = QUARRY_NONE;
	quarry.target.pid = TARGET_EVERYTHING;
	return quarry;
}

static void G_GNUC_NORETURN become(const struct quarry_command *command, int gate, int report)
{
	if (command->ends_with_runner)
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	char go;
	if (TEMP_FAILURE_RETRY(read(gate, &go, 1)) != 1)
		_exit(1);
	// The runner's handler would swallow one that came before the exec.
	signal(SIGTERM, SIG_DFL);
	if (interrupt_signal() == SIGTERM)
		raise(SIGTERM);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	if (command->output) {
		dup2(command->output, STDOUT_FILENO);
		dup2(command->output, STDERR_FILENO);
	}
	if (command->without_input)
		dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	if (command->environment)
		environ = (char **)command->environment;
	execvp(command->argv[0], (char *const *)command->argv);
	int cause = errno;
	_exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

struct error *quarry_hold(const struct quarry_command *command, struct quarry *quarry)
{
	*quarry = (struct quarry)QUARRY_NONE;
	int gate[2] = { -1, -1 }, report[2] = { -1, -1 };
	bool piped = !pipe2(gate, O_CLOEXEC) && !pipe2(report, O_CLOEXEC);
	SCOPED(fd) int its_gate = gate[0];
	SCOPED(fd) int its_report = report[1];
	quarry->gate = gate[1];
	quarry->report = report[0];
	pid_t pid = piped ? fork() : -1;
	if (pid < 0)
		return error_errno(FAULT_MEASURE, "cannot start a process");
	if (!pid) {
		close(gate[1]);
		become(command, its_gate, its_report);
	}
	quarry->is_ours = true;
	quarry->program = command->argv[0];
	return follow(pid, quarry);
}

struct error *quarry_release(struct quarry *quarry)
{
	if (quarry->gate < 0)
		return NULL;
	SCOPED(fd) int gate = quarry->gate;
	quarry->gate = -1;
	int cause = ESRCH;
	if (write(gate, "", 1) == 1 &&
	    TEMP_FAILURE_RETRY(read(quarry->report, &cause, sizeof cause)) <= 0)
		return NULL;
	errno = cause;
	return error_errno(FAULT_INPUT, "cannot run %s", quarry->program);
}

bool quarry_has_ended(const struct quarry *quarry)
{
	struct pollfd exit = { .fd = quarry->exit_fd, .events = POLLIN };
	return poll(&exit, 1, 0) > 0;
}

struct error *quarry_wait(struct quarry *quarry, uint64_t deadline_ns, bool *ended, int *status)
{
	struct pollfd exit = { .fd = quarry->exit_fd, .events = POLLIN };
	if (!quarry_has_ended(quarry))
		TRY(interrupt_poll(&exit, 1, deadline_ns));
	*ended = waitpid(quarry->target.pid, status, WNOHANG) > 0;
	return NULL;
}

void quarry_cleanup(struct quarry *quarry)
{
	fd_cleanup(&quarry->exit_fd);
	fd_cleanup(&quarry->gate);
	fd_cleanup(&quarry->report);
	*quarry = (struct quarry)QUARRY_NONE;
}
