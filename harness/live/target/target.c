#include "live/target/target.h"

#include "base/file.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static struct error *follow(pid_t pid, struct target *target)
{
	target->target = (struct probe_target){ .pid = pid, .is_running = !target->is_ours };
	target->exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
	return target->exit_fd < 0 ? error_errno(FAULT_MEASURE, "cannot follow process %d", pid)
				   : NULL;
}

struct error *target_attach(pid_t pid, struct target *target)
{
	*target = (struct target)TARGET_NONE;
	static const char key[] = "\nTgid:";
	g_autofree char *status = file_peek("/proc/%d/status", pid);
	const char *line = status ? strstr(status, key) : NULL;
	if (!line)
		return error_hint(error_new(FAULT_MEASURE, "there is no process %d", pid),
				  "find it with: profile-hot-path ps");
	pid = (pid_t)strtol(line + strlen(key), NULL, 10);
	TRY(follow(pid, target));
	if (target_has_ended(target))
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

struct target target_everything(void)
{
	struct target target = TARGET_NONE;
	target.target.pid = TARGET_EVERYTHING;
	return target;
}

static void G_GNUC_NORETURN become(const struct target_command *command, int gate, int report)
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

struct error *target_hold(const struct target_command *command, struct target *target)
{
	*target = (struct target)TARGET_NONE;
	int gate[2] = { -1, -1 }, report[2] = { -1, -1 };
	bool piped = !pipe2(gate, O_CLOEXEC) && !pipe2(report, O_CLOEXEC);
	SCOPED(fd) int its_gate = gate[0];
	SCOPED(fd) int its_report = report[1];
	target->gate = gate[1];
	target->report = report[0];
	pid_t pid = piped ? fork() : -1;
	if (pid < 0)
		return error_errno(FAULT_MEASURE, "cannot start a process");
	if (!pid) {
		close(gate[1]);
		become(command, its_gate, its_report);
	}
	target->is_ours = true;
	target->program = command->argv[0];
	return follow(pid, target);
}

struct error *target_release(struct target *target)
{
	if (target->gate < 0)
		return NULL;
	SCOPED(fd) int gate = target->gate;
	target->gate = -1;
	int cause = ESRCH;
	if (write(gate, "", 1) == 1 &&
	    TEMP_FAILURE_RETRY(read(target->report, &cause, sizeof cause)) <= 0)
		return NULL;
	errno = cause;
	return error_errno(FAULT_INPUT, "cannot run %s", target->program);
}

bool target_has_ended(const struct target *target)
{
	struct pollfd exit = { .fd = target->exit_fd, .events = POLLIN };
	return poll(&exit, 1, 0) > 0;
}

struct error *target_wait(struct target *target, uint64_t deadline_ns, bool *ended, int *status)
{
	struct pollfd exit = { .fd = target->exit_fd, .events = POLLIN };
	if (!target_has_ended(target))
		TRY(interrupt_poll(&exit, 1, deadline_ns));
	*ended = waitpid(target->target.pid, status, WNOHANG) > 0;
	return NULL;
}

void target_cleanup(struct target *target)
{
	fd_cleanup(&target->exit_fd);
	fd_cleanup(&target->gate);
	fd_cleanup(&target->report);
	*target = (struct target)TARGET_NONE;
}
