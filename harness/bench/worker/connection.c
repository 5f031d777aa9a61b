#include "bench/worker/connection.h"

#include "base/clock.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/secret.h"
#include "bench/worker/addresses.h"
#include "report/text/crash.h"
#include "runtime/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

#define QUOTED_LOG_BYTES 4096
#define QUOTED_LOG_LINES 10

struct error *connection_open(const struct launch *launch, const cpu_set_t *cpus, struct draw draw,
			      struct connection *connection)
{
	connection->launch = launch;
	connection->to_worker = connection->from_worker = -1;
	connection->log = open(launch->log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (connection->log < 0)
		return error_errno(FAULT_MEASURE, "cannot write %s", launch->log_path);
	connection->log_start = lseek(connection->log, 0, SEEK_END);

	int down[2] = { -1, -1 }, up[2] = { -1, -1 };
	bool piped = !pipe2(down, O_CLOEXEC) && !pipe2(up, O_CLOEXEC);
	SCOPED(fd) int its_input = down[0];
	SCOPED(fd) int its_output = up[1];
	connection->to_worker = down[1];
	connection->from_worker = up[0];
	if (!piped || fcntl(connection->to_worker, F_SETFL, O_NONBLOCK))
		return error_errno(FAULT_MEASURE, "cannot make a pipe");

	g_auto(GStrv) argv = NULL;
	g_auto(GStrv) environment = NULL;
	launch_process(launch, &argv, &environment);
	TRY(guardian_scratch_folder(&connection->maps_folder));
	environment = environment_send_maps(environment, connection->maps_folder);
	if (launch->reports_crashes)
		environment = crash_arm(environment);
	const struct program *program = launch->bench_case->program;
	if (draw.seed)
		environment = environment_seed_hashes(environment, runtime_of(program), draw.seed);
	if (draw.places_addresses)
		environment = addresses_draw(environment, argv, draw.seed);
	struct child_spec spec = {
		.argv = (const char *const *)argv,
		.environment = (const char *const *)environment,
		.folder = program->root,
		.cpus = cpus,
		.has_fixed_addresses = draw.places_addresses,
		.ends_daemons = true,
		.descriptors = { 0, connection->log, connection->log, its_input, its_output },
	};
	connection->started = time(NULL);
	TRY(error_hint(child_start(&spec, &connection->child),
		       "check `run` and `build` at %s; paths start at %s", program->origin,
		       program->root));
	connection->pid = connection->child.pid;
	return NULL;
}

void connection_cleanup(struct connection *connection)
{
	if (!connection->launch)
		return;
	child_cleanup(&connection->child);
	guardian_remove_path(connection->maps_folder);
	g_free(connection->maps_folder);
	fd_cleanup(&connection->to_worker);
	fd_cleanup(&connection->from_worker);
	fd_cleanup(&connection->log);
}

static const char *noun(const struct connection *connection)
{
	const struct program *program = connection->launch->bench_case->program;
	if (program_is_framework(program))
		return "framework's own runner";
	return program->is_command ? "command" : "worker";
}

static struct error *G_GNUC_PRINTF(2, 3)
	failure(const struct connection *connection, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *what = g_strdup_vprintf(format, args);
	va_end(args);

	g_autofree char *tail = secret_quote_log(connection->log, connection->log_start,
						 QUOTED_LOG_BYTES, QUOTED_LOG_LINES);
	return error_new(FAULT_MEASURE, "the %s %s%s%s", noun(connection), what,
			 *tail ? "\n  its last output:" : "", tail);
}

static struct error *hung(const struct connection *connection)
{
	return error_hint(failure(connection, "hung %s: timed out after %s with no answer",
				  connection->phase,
				  quantity_duration((double)connection->timeout_ns).text),
			  "if it is only slow, allow it longer with --timeout 10m");
}

static void report_crash(const struct connection *connection, const char *how)
{
	if (!connection->launch->reports_crashes)
		return;
	g_autofree char *what = g_strdup_printf("The %s %s", noun(connection), how);
	g_autofree char *folder = g_path_get_dirname(connection->launch->log_path);
	struct crash crash = { .what = what,
			       .phase = connection->phase,
			       .pid = connection->pid,
			       .notes_folder = connection->maps_folder,
			       .log = connection->log };
	// The crash itself is the error to tell of.
	error_free(crash_write(&crash, folder));
}

static struct error *ended(struct connection *connection)
{
	bool exited;
	TRY(child_wait(&connection->child, clock_now_ns() + NS_PER_S, &exited));
	g_autofree char *how = exited ? child_describe_status(connection->child.status)
				      : g_strdup("closed its pipe to the runner");
	if (exited &&
	    (WIFSIGNALED(connection->child.status) || crash_left_note(connection->maps_folder)))
		report_crash(connection, how);
	return failure(connection, "%s %s", how, connection->phase);
}

// Waits until the descriptor is ready, running the pump meanwhile.
static struct error *await(struct connection *connection, struct pollfd wanted,
			   const struct pump *pump, uint64_t deadline_ns)
{
	bool pumps = pump && pump->run;
	for (;;) {
		struct pollfd fds[] = { wanted,
					{ .fd = connection->child.exit_fd, .events = POLLIN },
					{ .fd = pumps ? pump->fd : -1, .events = POLLIN } };
		TRY(interrupt_poll(fds, G_N_ELEMENTS(fds), deadline_ns));
		if (fds[0].revents)
			return NULL;
		// Its children may hold the pipe open after it has died.
		if (fds[1].revents)
			return poll(fds, 1, 0) > 0 ? NULL : ended(connection);
		if (pumps)
			TRY(pump->run(pump->context));
		if (clock_now_ns() >= deadline_ns)
			return hung(connection);
	}
}

struct error *connection_send(struct connection *connection, const char *text)
{
	uint64_t deadline_ns = clock_now_ns() + connection->timeout_ns;
	for (size_t left = strlen(text); left;) {
		ssize_t sent = write(connection->to_worker, text, left);
		if (sent < 0 && errno != EAGAIN && errno != EINTR)
			break;
		if (sent < 0)
			TRY(await(connection, (struct pollfd){ connection->to_worker, POLLOUT, 0 },
				  NULL, deadline_ns));
		text += MAX(sent, 0);
		left -= MAX(sent, 0);
	}
	return NULL;
}

// An error quotes a part of the line, in which a secret could no longer be found.
static struct error *parse(char *line, struct message *message)
{
	g_autofree char *copy = g_strdup(line);
	struct error *err = protocol_parse(line, message);
	struct error *masked =
		err ? protocol_parse(secret_mask(copy), &(struct message){ 0 }) : NULL;
	if (!masked)
		return err;
	error_free(err);
	return masked;
}

static struct error *receive(struct connection *connection, const struct pump *pump,
			     uint64_t deadline_ns, struct message *message)
{
	for (;;) {
		char *line = connection->received + connection->received_from;
		size_t size = connection->received_to - connection->received_from;
		char *end = memchr(line, '\n', size);
		if (end) {
			*end = '\0';
			connection->received_from += end + 1 - line;
			return parse(line, message);
		}
		if (size == sizeof connection->received)
			return failure(connection, "sent a line of over %d bytes",
				       PROTOCOL_LONGEST_LINE);
		memmove(connection->received, line, size);
		connection->received_from = 0;
		connection->received_to = size;

		TRY(await(connection, (struct pollfd){ connection->from_worker, POLLIN, 0 }, pump,
			  deadline_ns));
		ssize_t got = read(connection->from_worker, connection->received + size,
				   sizeof connection->received - size);
		if (got <= 0)
			return ended(connection);
		connection->received_to += got;
	}
}

static struct error *reported_failure(const struct connection *connection,
				      const struct message *message)
{
	g_autofree char *text = secret_mask(g_utf8_make_valid(message->data, -1));
	if (message->kind == MESSAGE_SKIP)
		return error_skip(text);
	if (message->kind == MESSAGE_WRONG)
		return failure(connection, "failed its check: %s", text);
	if (connection->launch->bench_case->program->is_command &&
	    (strstr(text, "killed by") || crash_left_note(connection->maps_folder))) {
		g_autofree char *how = g_strconcat("failed: ", text, NULL);
		report_crash(connection, how);
	}
	return failure(connection, "failed: %s", text);
}

struct error *connection_expect(struct connection *connection, enum message_kind kind,
				const struct pump *pump, uint64_t deadline_ns,
				struct message *message)
{
	*message = (struct message){ 0 };
	TRY(receive(connection, pump, deadline_ns, message));
	if (message->kind == kind)
		return NULL;
	if (message->kind == MESSAGE_FAIL || message->kind == MESSAGE_WRONG ||
	    message->kind == MESSAGE_SKIP)
		return reported_failure(connection, message);
	if (message->kind != MESSAGE_RESULT && message->kind != MESSAGE_TIMED)
		return failure(connection, "said \"%s\" where the protocol has \"%s\"",
			       protocol_word(message->kind), protocol_word(kind));
	// Results that never end are a hang too.
	return clock_now_ns() < deadline_ns ? NULL : hung(connection);
}

struct error *connection_stop(struct connection *connection)
{
	if (child_stop(&connection->child, connection->timeout_ns))
		return NULL;
	TRY(interrupt_check());
	return error_hint(
		failure(connection, "could not be stopped between its turns: timed out after %s",
			quantity_duration((double)connection->timeout_ns).text),
		"a thread of it waits in the kernel, as in vfork; --schedule solo never stops it");
}

struct error *connection_await_exit(struct connection *connection)
{
	bool exited;
	TRY(child_wait(&connection->child, clock_now_ns() + connection->timeout_ns, &exited));
	if (!exited)
		return hung(connection);
	return connection->child.status ? ended(connection) : NULL;
}
