#include "bench/project/interpreter.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/project/script.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

// The child stops itself, because it knows the line. This is for when it cannot.
#define GRACE_NS (2 * NS_PER_S)
#define HINT_MARK "\nhint: "

static G_GNUC_NORETURN void become_child(pid_t parent, int reply_fd, const GPtrArray *request,
					 uint64_t timeout_ns)
{
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		_exit(1);
	__fpurge(stdout);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
	// Outside the terminal's foreground group, a print could otherwise suspend the process.
	signal(SIGTTOU, SIG_IGN);
	script_run(request, timeout_ns, reply_fd);
}

static struct error *receive(int fd, uint64_t timeout_ns, GByteArray *received)
{
	uint64_t deadline_ns = clock_now_ns() + timeout_ns + GRACE_NS;
	for (;;) {
		struct pollfd readable = { .fd = fd, .events = POLLIN };
		TRY(interrupt_poll(&readable, 1, deadline_ns));
		if (!readable.revents)
			return error_new(FAULT_INPUT, "the scenario files ran past the limit of %s",
					 quantity_duration(timeout_ns).text);
		guint8 chunk[1 << 16];
		ssize_t got = read(fd, chunk, sizeof chunk);
		if (got == 0)
			return NULL;
		if (got > 0)
			g_byte_array_append(received, chunk, got);
		else if (errno != EINTR)
			return error_errno(FAULT_MEASURE, "cannot read from the Lua interpreter");
	}
}

// NULL if the reply was cut short.
static GPtrArray *split_strings(GBytes *whole, struct script_reply *header)
{
	size_t size, offset = sizeof *header;
	const char *data = g_bytes_get_data(whole, &size);
	if (size < offset)
		return NULL;
	memcpy(header, data, sizeof *header);
	g_autoptr(GPtrArray) strings =
		g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	for (size_t i = 0; i < header->count; i++) {
		if (header->sizes[i] > size - offset)
			return NULL;
		g_ptr_array_add(strings, g_bytes_new_from_bytes(whole, offset, header->sizes[i]));
		offset += header->sizes[i];
	}
	return g_steal_pointer(&strings);
}

static struct error *script_error(GBytes *report)
{
	size_t size;
	const char *data = g_bytes_get_data(report, &size);
	g_autofree char *text = g_strndup(size ? data : "", size);
	g_auto(GStrv) parts = g_strsplit(text, HINT_MARK, 2);
	g_autofree char *message = text_printable(parts[0] ? parts[0] : "");
	g_autofree char *hint = parts[0] && parts[1] ? text_printable(parts[1]) : NULL;
	struct error *err = error_new(FAULT_INPUT, "%s", message);
	return hint ? error_hint(err, "%s", hint) : err;
}

struct error *interpreter_call(const GPtrArray *request, uint64_t timeout_ns, GPtrArray **reply)
{
	int ends[2];
	if (pipe2(ends, O_CLOEXEC))
		return error_errno(FAULT_MEASURE, "cannot make a pipe");
	SCOPED(fd) int reply_fd = ends[0];
	pid_t parent = getpid(), pid = fork();
	if (pid == 0)
		become_child(parent, ends[1], request, timeout_ns);
	close(ends[1]);
	if (pid < 0)
		return error_errno(FAULT_MEASURE, "cannot start the Lua interpreter");
	setpgid(pid, pid);

	GByteArray *received = g_byte_array_new();
	struct error *err = receive(reply_fd, timeout_ns, received);
	g_autoptr(GBytes) whole = g_byte_array_free_to_bytes(received);
	int status = 0;
	kill(-pid, SIGKILL);
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	TRY(err);

	struct script_reply header;
	g_autoptr(GPtrArray) strings = split_strings(whole, &header);
	if (!strings) {
		g_autofree char *fate = child_describe_status(status);
		return error_new(FAULT_MEASURE, "the Lua interpreter %s", fate);
	}
	if (!header.succeeded)
		return script_error(strings->pdata[0]);
	*reply = g_steal_pointer(&strings);
	return NULL;
}
