#include "run/worker.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "probe/process.h"
#include "run/crash.h"
#include "run/environment.h"
#include "trace/map_files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

#define QUOTED_LOG_BYTES 4096
#define QUOTED_LOG_LINES 10

struct worker {
	const struct launch *launch;
	struct child child;
	pid_t pid;
	time_t started;
	char *maps_folder;
	uint64_t maps_size;
	int to_worker, from_worker, log;
	off_t log_start;
	const char *phase; // completes "the worker crashed ..."

	char received[PROTOCOL_LONGEST_LINE];
	size_t received_from, received_to;

	uint64_t setup_ns;
	double last_ns_per_op;
	double peak_rss_bytes;
	bool is_paused, wants_result, has_result;
	GChecksum *result;
};

static const char *noun(const struct worker *worker)
{
	return worker->launch->bench_case->program->is_command ? "command" : "worker";
}

static struct error *G_GNUC_PRINTF(2, 3)
	failure(const struct worker *worker, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *what = g_strdup_vprintf(format, args);
	va_end(args);

	char output[QUOTED_LOG_BYTES + 1] = "";
	off_t from = MAX(worker->log_start, lseek(worker->log, 0, SEEK_END) - QUOTED_LOG_BYTES);
	bool said = pread(worker->log, output, QUOTED_LOG_BYTES, from) > 0;
	g_autofree char *tail = text_quote_tail(output, QUOTED_LOG_LINES);
	return error_new(FAULT_MEASURE, "the %s %s%s%s", noun(worker), what,
			 said ? "\n  its last output:" : "", tail);
}

static struct error *hung(const struct worker *worker)
{
	return error_hint(failure(worker, "hung %s: timed out after %s with no answer",
				  worker->phase,
				  quantity_duration((double)worker->launch->timeout_ns).text),
			  "if it is only slow, allow it longer with --timeout 10m");
}

static void report_crash(const struct worker *worker, const char *how)
{
	if (!worker->launch->reports_crashes)
		return;
	g_autofree char *what = g_strdup_printf("The %s %s", noun(worker), how);
	g_autofree char *folder = g_path_get_dirname(worker->launch->log_path);
	struct crash crash = { .what = what,
			       .phase = worker->phase,
			       .pid = worker->pid,
			       .notes_folder = worker->maps_folder,
			       .log = worker->log };
	// The crash itself is the error to tell of.
	error_free(crash_write(&crash, folder));
}

static struct error *ended(struct worker *worker)
{
	bool exited;
	TRY(child_wait(&worker->child, clock_now_ns() + NS_PER_S, &exited));
	g_autofree char *how = exited ? child_describe_status(worker->child.status)
				      : g_strdup("closed its pipe to the runner");
	if (exited && (WIFSIGNALED(worker->child.status) || crash_left_note(worker->maps_folder)))
		report_crash(worker, how);
	return failure(worker, "%s %s", how, worker->phase);
}

// Waits until the descriptor is ready, running the pump meanwhile.
static struct error *await(struct worker *worker, struct pollfd wanted, const struct pump *pump,
			   uint64_t deadline_ns)
{
	bool pumps = pump && pump->run;
	for (;;) {
		struct pollfd fds[] = { wanted,
					{ .fd = worker->child.exit_fd, .events = POLLIN },
					{ .fd = pumps ? pump->fd : -1, .events = POLLIN } };
		TRY(interrupt_poll(fds, G_N_ELEMENTS(fds), deadline_ns));
		if (fds[0].revents)
			return NULL;
		// Its children may hold the pipe open after it has died.
		if (fds[1].revents)
			return poll(fds, 1, 0) > 0 ? NULL : ended(worker);
		if (pumps)
			TRY(pump->run(pump->context));
		if (clock_now_ns() >= deadline_ns)
			return hung(worker);
	}
}

// A worker that is gone is not an error here: what it said last tells more.
static struct error *send_text(struct worker *worker, const char *text)
{
	uint64_t deadline_ns = clock_now_ns() + worker->launch->timeout_ns;
	for (size_t left = strlen(text); left;) {
		ssize_t sent = write(worker->to_worker, text, left);
		if (sent < 0 && errno != EAGAIN && errno != EINTR)
			break;
		if (sent < 0)
			TRY(await(worker, (struct pollfd){ worker->to_worker, POLLOUT, 0 }, NULL,
				  deadline_ns));
		text += MAX(sent, 0);
		left -= MAX(sent, 0);
	}
	return NULL;
}

static struct error *receive(struct worker *worker, const struct pump *pump, uint64_t deadline_ns,
			     struct message *message)
{
	for (;;) {
		char *line = worker->received + worker->received_from;
		size_t size = worker->received_to - worker->received_from;
		char *end = memchr(line, '\n', size);
		if (end) {
			*end = '\0';
			worker->received_from += end + 1 - line;
			return protocol_parse(line, message);
		}
		if (size == sizeof worker->received)
			return failure(worker, "sent a line of over %d bytes",
				       PROTOCOL_LONGEST_LINE);
		memmove(worker->received, line, size);
		worker->received_from = 0;
		worker->received_to = size;

		TRY(await(worker, (struct pollfd){ worker->from_worker, POLLIN, 0 }, pump,
			  deadline_ns));
		ssize_t got = read(worker->from_worker, worker->received + size,
				   sizeof worker->received - size);
		if (got <= 0)
			return ended(worker);
		worker->received_to += got;
	}
}

static struct error *reported_failure(const struct worker *worker, const struct message *message)
{
	g_autofree char *text = g_utf8_make_valid(message->data, -1);
	if (message->kind == MESSAGE_WRONG)
		return failure(worker, "failed its check: %s", text);
	if (worker_target(worker).is_launcher &&
	    (strstr(text, "killed by") || crash_left_note(worker->maps_folder))) {
		g_autofree char *how = g_strconcat("failed: ", text, NULL);
		report_crash(worker, how);
	}
	return failure(worker, "failed: %s", text);
}

static struct error *expect(struct worker *worker, enum message_kind kind, const struct pump *pump,
			    double extra_ns, struct message *message)
{
	uint64_t deadline_ns =
		clock_now_ns() + worker->launch->timeout_ns + (uint64_t)MIN(extra_ns, 1e18);
	for (*message = (struct message){ 0 };;) {
		TRY(receive(worker, pump, deadline_ns, message));
		if (message->kind == kind)
			return NULL;
		if (message->kind == MESSAGE_FAIL || message->kind == MESSAGE_WRONG)
			return reported_failure(worker, message);
		if (message->kind != MESSAGE_RESULT)
			return failure(worker, "said \"%s\" where the protocol has \"%s\"",
				       protocol_word(message->kind), protocol_word(kind));
		if (clock_now_ns() >= deadline_ns)
			return hung(worker);
		worker->has_result = true;
		g_checksum_update(worker->result, (const guchar *)message->data,
				  (gssize)message->size);
	}
}

static struct error *spawn(struct worker *worker, const cpu_set_t *cpus)
{
	const struct launch *launch = worker->launch;
	worker->log = open(launch->log_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (worker->log < 0)
		return error_errno(FAULT_MEASURE, "cannot write %s", launch->log_path);
	worker->log_start = lseek(worker->log, 0, SEEK_END);

	int down[2] = { -1, -1 }, up[2] = { -1, -1 };
	bool piped = !pipe2(down, O_CLOEXEC) && !pipe2(up, O_CLOEXEC);
	SCOPED(fd) int its_input = down[0];
	SCOPED(fd) int its_output = up[1];
	worker->to_worker = down[1];
	worker->from_worker = up[0];
	if (!piped || fcntl(worker->to_worker, F_SETFL, O_NONBLOCK))
		return error_errno(FAULT_MEASURE, "cannot make a pipe");

	g_auto(GStrv) argv = NULL;
	g_auto(GStrv) environment = NULL;
	launch_process(launch, &argv, &environment);
	TRY(guardian_scratch_folder(&worker->maps_folder));
	environment = environment_send_maps(environment, worker->maps_folder);
	if (launch->reports_crashes)
		environment = crash_arm(environment);
	const struct program *program = launch->bench_case->program;
	struct child_spec spec = {
		.argv = (const char *const *)argv,
		.environment = (const char *const *)environment,
		.folder = program->root,
		.cpus = cpus,
		.ends_daemons = true,
		.descriptors = { 0, worker->log, worker->log, its_input, its_output },
	};
	worker->started = time(NULL);
	TRY(error_hint(child_start(&spec, &worker->child),
		       "check `run` and `build` at %s; paths start at %s", program->origin,
		       program->root));
	worker->pid = worker->child.pid;
	return NULL;
}

struct error *worker_start(const struct launch *launch, struct worker_options options,
			   struct worker **out)
{
	SCOPED(worker) struct worker *worker = g_new0(struct worker, 1);
	worker->launch = launch;
	worker->to_worker = worker->from_worker = worker->log = -1;
	worker->peak_rss_bytes = NAN;
	worker->wants_result = options.wants_result;
	worker->result = g_checksum_new(G_CHECKSUM_SHA256);

	uint64_t start_ns = clock_now_ns();
	TRY(spawn(worker, options.cpus));
	struct message message;
	worker->phase = "before it greeted the runner";
	struct error *err = expect(worker, MESSAGE_HELLO, NULL, 0, &message);
	if (err && !err->hint && !interrupt_signal())
		error_hint(err, "a worker starts with HP_MAIN() or its binding's main; declare any "
				"other program as a `command`");
	TRY(err);

	worker->phase = "during set-up";
	g_autofree char *description = protocol_describe_case(
		launch->bench_case, launch->input ? launch->input->path : NULL,
		options.wants_result);
	TRY(send_text(worker, description));
	TRY(expect(worker, MESSAGE_READY, NULL, 0, &message));
	worker->setup_ns = clock_now_ns() - start_ns;
	worker->phase = "in the measured loop";
	*out = g_steal_pointer(&worker);
	return NULL;
}

void worker_pause(struct worker *worker)
{
	// A launcher has nothing running between batches.
	if (worker_target(worker).is_launcher)
		return;
	worker->is_paused = true;
	siginfo_t stopped;
	kill(-worker->pid, SIGSTOP);
	waitid(P_PID, worker->pid, &stopped, WSTOPPED | WEXITED | WNOWAIT);
}

// The order is there before the worker wakes, which saves it a second sleep.
static struct error *send_order(struct worker *worker, const char *order)
{
	TRY(send_text(worker, order));
	if (worker->is_paused)
		kill(-worker->pid, SIGCONT);
	worker->is_paused = false;
	return NULL;
}

static struct map_source maps_in(const struct worker *worker, const char *folder, pid_t pid)
{
	return (struct map_source){ folder, pid, worker->started, NULL };
}

static void note_new_code(struct worker *worker, struct batch *batch)
{
	// The runtime's own word is better: a map also grows when precompiled code is first called.
	if (!isnan(batch->compiled))
		return;
	uint64_t size = map_files_size(maps_in(worker, worker->maps_folder, worker->pid));
	if (size)
		batch->compiled = size > worker->maps_size;
	worker->maps_size = size;
}

struct error *worker_run(struct worker *worker, uint64_t iterations, const struct pump *pump,
			 struct batch *batch)
{
	char order[32];
	g_snprintf(order, sizeof order, "run %lu\n", iterations);
	TRY(send_order(worker, order));
	struct message message;
	TRY(expect(worker, MESSAGE_DONE, pump, 10 * worker->last_ns_per_op * (double)iterations,
		   &message));
	*batch = message.batch;
	batch->iterations = iterations;
	if (runtime_warms_slowly(worker->launch->bench_case->program))
		note_new_code(worker, batch);
	if (iterations)
		worker->last_ns_per_op = batch->elapsed_ns / (double)iterations;
	worker->peak_rss_bytes = fmax(worker->peak_rss_bytes, batch->peak_rss_bytes);
	return NULL;
}

struct error *worker_finish(struct worker *worker)
{
	if (!worker_target(worker).is_launcher)
		worker->peak_rss_bytes = process_peak_rss_bytes(worker->pid);
	worker->phase = "after its loop";
	TRY(send_order(worker, "stop\n"));
	struct message message;
	TRY(expect(worker, MESSAGE_END, NULL, 0, &message));
	bool exited;
	TRY(child_wait(&worker->child, clock_now_ns() + worker->launch->timeout_ns, &exited));
	if (!exited)
		return hung(worker);
	return worker->child.status ? ended(worker) : NULL;
}

struct error *worker_keep_maps(const struct worker *worker, pid_t pid, const char *folder)
{
	// A native program that generates code writes where perf looks.
	struct error *err = map_files_copy(maps_in(worker, "/tmp", pid), folder);
	map_files_remove(maps_in(worker, "/tmp", pid));
	TRY(err);
	if (environment_users_maps()) {
		g_autofree char *theirs = g_canonicalize_filename(
			environment_users_maps(), worker->launch->bench_case->program->root);
		TRY(map_files_copy(maps_in(worker, theirs, pid), folder));
	}
	return map_files_copy(maps_in(worker, worker->maps_folder, pid), folder);
}

void worker_close(struct worker *worker)
{
	if (!worker)
		return;
	child_cleanup(&worker->child);
	if (worker->pid)
		map_files_remove(maps_in(worker, "/tmp", worker->pid));
	guardian_remove_path(worker->maps_folder);
	g_free(worker->maps_folder);
	fd_cleanup(&worker->to_worker);
	fd_cleanup(&worker->from_worker);
	fd_cleanup(&worker->log);
	g_checksum_free(worker->result);
	g_free(worker);
}

struct target worker_target(const struct worker *worker)
{
	return (struct target){ .pid = worker->pid,
				.is_launcher = worker->launch->bench_case->program->is_command };
}

const struct launch *worker_launch(const struct worker *worker)
{
	return worker->launch;
}

uint64_t worker_setup_ns(const struct worker *worker)
{
	return worker->setup_ns;
}

double worker_peak_rss_bytes(const struct worker *worker)
{
	return worker->peak_rss_bytes;
}

bool worker_has_result(const struct worker *worker)
{
	return worker->has_result;
}

const char *worker_result_digest(const struct worker *worker)
{
	if (!worker->has_result || !worker->wants_result)
		return NULL;
	g_autofree char *digest =
		g_strndup(g_checksum_get_string(worker->result), TEXT_DIGEST_DIGITS);
	return text_intern(digest);
}
