#include "live/target/target.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "probe/proc_text.h"
#include "probe/process.h"
#include "report/text/crash.h"
#include "runtime/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

// Ctrl-C reaches the command by itself.
#define OWN_SIGNAL_NS (300 * NS_PER_MS)
#define GRACE_NS (5 * NS_PER_S)
#define PIPE_BYTES (64 << 10)

static struct error *follow(pid_t pid, struct target *target)
{
	target->probe = (struct probe_target){ .pid = pid, .is_running = !target->program };
	target->exit_fd = (int)syscall(SYS_pidfd_open, pid, 0);
	return target->exit_fd < 0 ? error_errno(FAULT_MEASURE, "cannot follow process %d", pid)
				   : NULL;
}

static struct error *attach(pid_t pid, struct target *target)
{
	g_autofree char *status = file_peek("/proc/%d/status", pid);
	double process = proc_text_number(status, "Tgid");
	if (isnan(process))
		return error_hint(error_new(FAULT_MEASURE, "there is no process %d", pid),
				  "find it with: profile-hot-path ps");
	pid = (pid_t)process;
	TRY(follow(pid, target));
	if (target_has_ended(target))
		return error_new(FAULT_MEASURE, "process %d has already ended", pid);

	// The kernel puts the same test to whoever opens this and to whoever opens a perf event.
	SCOPED(fd) int fd = process_open(pid, "maps", O_RDONLY);
	if (fd < 0 && (errno == EACCES || errno == EPERM))
		return error_hint(error_new(FAULT_MEASURE,
					    "process %d is another user's, or is privileged", pid),
				  "run this as its owner, or with sudo");
	return NULL;
}

// Gives the end of the pipe that the command writes to.
static struct error *open_log(struct target *target, int *its_output)
{
	g_autofree char *path = g_build_filename(target->log_folder, "worker.log", NULL);
	target->log = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (target->log < 0)
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		return error_errno(FAULT_MEASURE, "cannot make a pipe");
	target->pipe = ends[0];
	*its_output = ends[1];
	fcntl(target->pipe, F_SETFL, O_NONBLOCK);
	return NULL;
}

static struct error *hold(const struct target_spec *spec, struct target_options options,
			  struct target *target)
{
	TRY(guardian_scratch_folder(&target->scratch));
	g_auto(GStrv) environment =
		environment_for_command(spec->runtime, STAGE_RUN | options.stage, target->scratch);
	environment = environment_apply(environment, options.settings);
	if (options.notes_crashes)
		environment = crash_arm(environment);

	SCOPED(fd) int its_output = -1;
	SCOPED(fd) int no_input = -1;
	if (options.log_folder)
		TRY(open_log(target, &its_output));
	if (options.log_folder && isatty(STDIN_FILENO))
		no_input = open("/dev/null", O_RDONLY | O_CLOEXEC);
	int output = options.log_folder ? its_output : spec->output;
	struct child_spec child = {
		.kind = options.log_folder ? CHILD_DEPENDENT : CHILD_INDEPENDENT,
		.argv = spec->argv,
		.environment = (const char *const *)environment,
		.descriptors = { MAX(no_input, 0), output, output },
	};
	TRY(child_hold(&child, &target->child));
	return follow(target->child.pid, target);
}

struct error *target_open(const struct target_spec *spec, struct target_options options,
			  struct target *target)
{
	*target = (struct target){ .probe.pid = TARGET_EVERYTHING,
				   .exit_fd = -1,
				   .program = spec->argv ? spec->argv[0] : NULL,
				   .started = time(NULL),
				   .log_folder = options.log_folder,
				   .pipe = -1,
				   .echo = spec->output,
				   .log = -1 };
	if (spec->argv)
		return hold(spec, options, target);
	return spec->pid == TARGET_EVERYTHING ? NULL : attach(spec->pid, target);
}

struct error *target_release(struct target *target)
{
	if (target->program && !child_release(&target->child))
		return error_errno(FAULT_INPUT, "cannot run %s", target->program);
	return NULL;
}

void target_cleanup(struct target *target)
{
	if (!target->probe.pid)
		return;
	child_cleanup(&target->child);
	guardian_remove_path(target->scratch);
	g_free(target->scratch);
	fd_cleanup(&target->exit_fd);
	fd_cleanup(&target->pipe);
	fd_cleanup(&target->log);
}

bool target_has_ended(const struct target *target)
{
	struct pollfd exit = { .fd = target->exit_fd, .events = POLLIN };
	return poll(&exit, 1, 0) > 0;
}

static bool write_all(int fd, const char *data, ssize_t size)
{
	for (ssize_t sent; size; data += sent, size -= sent)
		if ((sent = TEMP_FAILURE_RETRY(write(fd, data, size))) < 0)
			return false;
	return true;
}

static struct error *relay(struct target *target)
{
	char data[PIPE_BYTES];
	ssize_t size = target->pipe < 0 ? -1 : read(target->pipe, data, sizeof data);
	if (!size) {
		close(target->pipe);
		target->pipe = -1;
	}
	if (size <= 0)
		return NULL;
	// A reader that has had enough is no reason to lose the recording.
	write_all(target->echo, data, size);
	return write_all(target->log, data, size)
		       ? NULL
		       : error_errno(FAULT_MEASURE, "cannot write worker.log");
}

struct error *target_poll(struct target *target, struct pollfd others[2], uint64_t deadline_ns)
{
	struct pollfd fds[4] = { { target->exit_fd, POLLIN, 0 }, { target->pipe, POLLIN, 0 } };
	for (int i = 0; others && i < 2; i++)
		fds[2 + i] = (struct pollfd){ others[i].fd, others[i].events, 0 };
	SCOPED(error) struct error *err = interrupt_poll(fds, others ? 4 : 2, deadline_ns);
	for (int i = 0; others && i < 2; i++)
		others[i] = fds[2 + i];
	return err && !interrupt_signal() ? g_steal_pointer(&err) : relay(target);
}

// A signal to the runner cuts the wait short, and is left for the caller to take.
static bool ends_by(struct target *target, uint64_t deadline_ns)
{
	while (!target_has_ended(target) && !interrupt_signal() && clock_now_ns() < deadline_ns)
		error_free(target_poll(target, NULL, deadline_ns));
	return target_has_ended(target);
}

// Gives the signal that it sent, if the command has not ended in that time; or else 0.
static int signal_after(struct target *target, uint64_t patience_ns, int signal)
{
	bool has_ended = ends_by(target, clock_now_ns() + patience_ns);
	// `timeout` signals twice, once by way of the process group.
	interrupt_take();
	if (has_ended)
		return 0;
	kill(target->probe.pid, signal);
	return signal;
}

struct error *target_stop(struct target *target, int signal)
{
	int sent = signal_after(target, signal ? OWN_SIGNAL_NS : 0, SIGTERM);
	sent = signal_after(target, GRACE_NS, SIGKILL) ?: sent;
	child_cleanup(&target->child);
	TRY(relay(target));

	int status = target->child.status, number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	bool was_asked = number == sent ||
			 (signal && (number == SIGINT || number == SIGTERM || number == SIGHUP));
	// A shell exits with a code of its own when the program that it ran crashes.
	if (number ? was_asked : !status || !crash_left_note(target->scratch))
		return NULL;
	g_autofree char *how = child_describe_status(status);
	g_autofree char *what = g_strconcat("The command ", how, NULL);
	const char *phase = sent ? "after it was asked to end" : "while it was recorded";
	struct crash crash = { what, phase, target->probe.pid, target->scratch, target->log };
	return crash_write(&crash, target->log_folder);
}

bool target_await(struct target *target, int signal)
{
	if (!signal)
		ends_by(target, UINT64_MAX);
	signal_after(target, OWN_SIGNAL_NS, interrupt_take() ?: signal);
	if (!ends_by(target, UINT64_MAX))
		return false;
	child_cleanup(&target->child);
	return true;
}
