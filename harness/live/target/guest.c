#include "live/target/guest.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "report/text/crash.h"
#include "runtime/dotnet/diagnostics.h"
#include "runtime/environment.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#define OWN_SIGNAL_NS (300 * NS_PER_MS)
#define GRACE_NS (5 * NS_PER_S)
#define PIPE_BYTES (64 << 10)

struct guest {
	struct guest_spec spec;
	pid_t pid; // 0 once it has been reaped
	int exit_fd, output, log;
	char *maps_folder;
	time_t started;
};

static char **make_environment(const struct guest *guest)
{
	struct program program = { .is_command = true, .runtime = guest->spec.runtime };
	g_auto(GStrv) settings = environment_for(&program, STAGE_RUN);
	char **environment = environment_apply(g_get_environ(), settings);
	if (guest->spec.suspends_dotnet)
		environment = dotnet_suspend_at_start(environment);
	return crash_arm(environment_send_maps(environment, guest->maps_folder));
}

struct error *guest_hold(const struct guest_spec *spec, struct target *target, struct guest **out)
{
	SCOPED(guest) struct guest *guest = g_new(struct guest, 1);
	*guest =
		(struct guest){ .spec = *spec, .exit_fd = -1, .output = -1, .started = time(NULL) };
	g_autofree char *log_path = g_build_filename(spec->folder, "worker.log", NULL);
	guest->log = open(log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (guest->log < 0)
		return error_errno(FAULT_MEASURE, "cannot write %s", log_path);
	TRY(guardian_scratch_folder(&guest->maps_folder));
	g_auto(GStrv) environment = make_environment(guest);

	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		return error_errno(FAULT_MEASURE, "cannot make a pipe");
	SCOPED(fd) int its_output = ends[1];
	guest->output = ends[0];
	fcntl(guest->output, F_SETFL, O_NONBLOCK);
	struct target_command command = { .argv = spec->argv,
					  .environment = (const char *const *)environment,
					  .output = its_output,
					  .without_input = isatty(STDIN_FILENO),
					  .ends_with_runner = true };
	TRY(target_hold(&command, target));
	guest->pid = target->target.pid;
	guest->exit_fd = fcntl(target->exit_fd, F_DUPFD_CLOEXEC, 0);
	*out = g_steal_pointer(&guest);
	return NULL;
}

void guest_close(struct guest *guest)
{
	if (!guest)
		return;
	if (guest->pid) {
		kill(guest->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(guest->pid, NULL, 0));
	}
	guardian_remove_path(guest->maps_folder);
	g_free(guest->maps_folder);
	fd_cleanup(&guest->exit_fd);
	fd_cleanup(&guest->output);
	fd_cleanup(&guest->log);
	g_free(guest);
}

static bool write_all(int fd, const char *data, ssize_t size)
{
	for (ssize_t sent; size; data += sent, size -= sent)
		if ((sent = TEMP_FAILURE_RETRY(write(fd, data, size))) < 0)
			return false;
	return true;
}

static struct error *relay(void *context)
{
	struct guest *guest = context;
	char data[PIPE_BYTES];
	ssize_t size = read(guest->output, data, sizeof data);
	if (!size) {
		close(guest->output);
		guest->output = -1;
	}
	if (size <= 0)
		return NULL;
	// A reader that has had enough is no reason to lose the recording.
	write_all(guest->spec.echo, data, size);
	return write_all(guest->log, data, size)
		       ? NULL
		       : error_errno(FAULT_MEASURE, "cannot write worker.log");
}

struct pump guest_pump(struct guest *guest)
{
	return (struct pump){ guest->output, relay, guest };
}

// A further signal to the runner only cuts the wait short.
static bool ends_within(struct guest *guest, uint64_t patience_ns)
{
	uint64_t deadline_ns = clock_now_ns() + patience_ns;
	do {
		struct pollfd fds[] = { { guest->exit_fd, POLLIN, 0 },
					{ guest->output, POLLIN, 0 } };
		error_free(interrupt_poll(fds, G_N_ELEMENTS(fds), deadline_ns));
		error_free(relay(guest));
		if (fds[0].revents)
			return true;
	} while (!interrupt_take() && clock_now_ns() < deadline_ns);
	return false;
}

struct error *guest_end(struct guest *guest, bool was_interrupted, int *status)
{
	pid_t pid = guest->pid;
	int sent = 0;
	if (!ends_within(guest, was_interrupted ? OWN_SIGNAL_NS : 0)) {
		kill(pid, sent = SIGTERM);
		if (!ends_within(guest, GRACE_NS))
			kill(pid, sent = SIGKILL);
	}
	TEMP_FAILURE_RETRY(waitpid(pid, status, 0));
	guest->pid = 0;
	TRY(relay(guest));

	int number = WIFSIGNALED(*status) ? WTERMSIG(*status) : 0;
	bool was_asked =
		number == sent ||
		(was_interrupted && (number == SIGINT || number == SIGTERM || number == SIGHUP));
	// A shell exits with a code of its own when the program that it ran crashes.
	if (number ? was_asked : !*status || !crash_left_note(guest->maps_folder))
		return NULL;
	g_autofree char *how = child_describe_status(*status);
	g_autofree char *what = g_strconcat("The command ", how, NULL);
	struct crash crash = { .what = what,
			       .phase =
				       sent ? "after it was asked to end" : "while it was recorded",
			       .pid = pid,
			       .notes_folder = guest->maps_folder,
			       .log = guest->log };
	return crash_write(&crash, guest->spec.folder);
}

struct error *guest_keep_maps(const struct guest *guest, pid_t pid, const char *folder)
{
	return environment_keep_maps(guest->maps_folder, NULL, guest->started, pid, folder);
}
