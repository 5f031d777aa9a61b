#include "bench/worker/worker.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "bench/worker/batch.h"
#include "bench/worker/build_lock.h"
#include "bench/worker/connection.h"
#include "bench/worker/own_report.h"
#include "bench/worker/pauses.h"
#include "probe/blocked.h"
#include "probe/process.h"
#include "runtime/environment.h"
#include "runtime/map_files.h"

#include <math.h>
#include <signal.h>
#include <string.h>

#define LOOP_THREAD_TRIES 200

struct worker {
	const struct launch *launch;
	struct connection connection;
	pid_t pid;	 // of the loop's process, which may be below the one that was started
	int build_lock;	 // held until it is ready
	GArray *helpers; // of pid_t; NULL unless they were looked for
	uint64_t maps_size;
	uint64_t began_ns, setup_ns, step;
	struct processed processed;
	double last_ns_per_op;
	double peak_rss_bytes;
	struct pause_cost pause_cost;
	GArray *stretches; // see worker_trace
	bool is_stopped, gives_cpu, has_untimed, wants_traces, can_be_quick, is_quick, wants_result,
		has_result, can_stay, stays;
	struct compilers compilers;
	GChecksum *result;
	struct error *failed_stop; // for the next order to give
};

static struct error *expect(struct worker *worker, enum message_kind kind, const struct pump *pump,
			    double extra_ns, struct message *message)
{
	uint64_t deadline_ns =
		clock_now_ns() + worker->connection.timeout_ns + (uint64_t)MIN(extra_ns, 1e18);
	for (;;) {
		TRY(connection_expect(&worker->connection, kind, pump, deadline_ns, message));
		if (message->kind == kind)
			return NULL;
		if (message->kind == MESSAGE_TIMED) {
			if (worker->stretches)
				g_array_append_val(worker->stretches, message->stretch);
			continue;
		}
		worker->has_result = true;
		g_checksum_update(worker->result, (const guchar *)message->data,
				  (gssize)message->size);
	}
}

static struct error *take_over(struct worker *worker, struct worker *last)
{
	last->connection.launch = worker->launch;
	last->connection.timeout_ns = worker->connection.timeout_ns;
	worker->connection = last->connection;
	memset(&last->connection, 0, sizeof last->connection);
	g_autofree char *key =
		g_uri_escape_string(launch_key(worker->launch->bench_case->program), "/", FALSE);
	g_autofree char *order = g_strdup_printf("next %s\n", key);
	return connection_send(&worker->connection, order);
}

struct error *worker_begin(const struct launch *launch, struct worker_options options,
			   struct worker **out)
{
	const struct program *program = launch->bench_case->program;
	TRY(error_copy(program->broken));
	TRY(program->skip ? error_skip(program->skip) : NULL);
	TRY(program->own.no_loop && !program_is_framework(program)
		    ? error_skip(program->own.no_loop)
		    : NULL);
	SCOPED(worker) struct worker *worker = g_new0(struct worker, 1);
	worker->launch = launch;
	worker->build_lock = -1;
	worker->peak_rss_bytes = NAN;
	worker->wants_result = options.wants_result;
	worker->stays = options.stays;
	worker->result = g_checksum_new(G_CHECKSUM_SHA256);
	worker->connection.timeout_ns = options.timeout_ns
						? MIN(options.timeout_ns, launch->timeout_ns)
						: launch->timeout_ns;

	TRY(build_lock_to_start(launch->bench_case->program->root, &worker->build_lock));
	worker->began_ns = clock_now_ns();
	TRY(options.follows
		    ? take_over(worker, options.follows)
		    : connection_open(launch, options.cpus, options.draw, &worker->connection));
	worker->pid = worker->connection.pid;
	struct message message;
	worker->connection.phase = "before it greeted the runner";
	struct error *err = expect(worker, MESSAGE_HELLO, NULL, 0, &message);
	if (err && !err->hint && !interrupt_signal() && !launch->bench_case->program->is_of_suite)
		error_hint(err, "a worker starts with HP_MAIN() or its binding's main; declare any "
				"other program as a `command`");
	TRY(err);

	worker->connection.phase = "during set-up";
	g_autofree char *description = protocol_describe_case(
		launch->bench_case, launch->input ? launch->input->path : NULL,
		options.wants_result, options.stays);
	TRY(connection_send(&worker->connection, description));
	*out = g_steal_pointer(&worker);
	return NULL;
}

static void follow_loop(struct worker *worker, double pid)
{
	g_autoptr(GArray) tree = process_with_descendants(worker->connection.pid);
	for (guint i = 0; i < tree->len; i++)
		if (g_array_index(tree, pid_t, i) == pid)
			worker->pid = (pid_t)pid;
}

struct error *worker_await_ready(struct worker *worker)
{
	struct message message;
	TRY(expect(worker, MESSAGE_READY, NULL, 0, &message));
	fd_cleanup(&worker->build_lock);
	worker->step = (uint64_t)fmax(message.step, 1);
	worker->wants_traces = message.traces > 0;
	worker->can_be_quick = message.quick > 0;
	worker->can_stay = message.stays > 0;
	if (message.pid > 0)
		follow_loop(worker, message.pid);
	worker->setup_ns = clock_now_ns() - worker->began_ns;
	worker->connection.phase = "in the measured loop";
	return NULL;
}

struct error *worker_start(const struct launch *launch, struct worker_options options,
			   struct worker **out)
{
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_begin(launch, options, &worker));
	TRY(worker_await_ready(worker));
	*out = g_steal_pointer(&worker);
	return NULL;
}

void worker_find_helpers(struct worker *worker)
{
	if (worker->helpers || worker_target(worker).is_launcher)
		return;
	worker->helpers = process_with_descendants(worker->pid);
	if (worker->helpers->len)
		g_array_remove_index(worker->helpers, 0);
}

// NAN once one has ended.
static double helpers_cpu_ns(const struct worker *worker)
{
	double total_ns = 0;
	for (guint i = 0; worker->helpers && i < worker->helpers->len; i++)
		total_ns += process_cpu_ns(g_array_index(worker->helpers, pid_t, i));
	return total_ns;
}

void worker_suspend(struct worker *worker)
{
	// A launcher has nothing running between batches.
	if (worker_target(worker).is_launcher || worker->failed_stop)
		return;
	worker->is_stopped = true;
	worker->failed_stop = connection_stop(&worker->connection);
}

// The order is there before the worker wakes, which saves it a second sleep.
static struct error *send_order(struct worker *worker, const char *order)
{
	if (worker->failed_stop)
		return g_steal_pointer(&worker->failed_stop);
	TRY(connection_send(&worker->connection, order));
	if (worker->is_stopped)
		kill(-worker->connection.pid, SIGCONT);
	worker->is_stopped = false;
	return NULL;
}

static struct map_source maps_in(const struct worker *worker, const char *folder, pid_t pid)
{
	return (struct map_source){ folder, pid, worker->connection.started, NULL };
}

static void note_new_code(struct worker *worker, struct batch *batch)
{
	// The runtime's own word is better: a map also grows when precompiled code is first called.
	if (!isnan(batch->compiled))
		return;
	uint64_t size =
		map_files_size(maps_in(worker, worker->connection.maps_folder, worker->pid));
	if (size)
		batch->compiled = size > worker->maps_size;
	worker->maps_size = size;
}

const struct compilers *worker_read_compilers(struct worker *worker)
{
	compilers_read(&worker->compilers, runtime_of(worker->launch->bench_case->program),
		       worker->pid);
	return &worker->compilers;
}

// A method that is seldom called is optimised long after the warm-up, and at any moment.
static void leave_out_compiling(struct worker *worker, struct batch *batch)
{
	if (!(batch->cpu_ns > batch->thread_cpu_ns) ||
	    !(batch->compiled > 0 || batch_used_other_threads(batch)))
		return;
	double before_ns = worker->compilers.cpu_ns;
	double compiling_ns = fmax(worker_read_compilers(worker)->cpu_ns - before_ns, 0);
	batch->cpu_ns = fmax(batch->cpu_ns - compiling_ns, batch->thread_cpu_ns);
}

static struct error *order_batch(struct worker *worker, const char *word, uint64_t count,
				 const struct pump *pump, struct batch *batch)
{
	char order[32];
	g_snprintf(order, sizeof order, "%s %lu\n", word, count);
	TRY(send_order(worker, order));
	struct message message;
	TRY(expect(worker, MESSAGE_DONE, pump, 10 * worker->last_ns_per_op * (double)count,
		   &message));
	*batch = message.batch;
	batch->iterations = count;
	return NULL;
}

void worker_skip_heap(struct worker *worker)
{
	worker->is_quick = worker->can_be_quick;
}

bool worker_has_untimed(const struct worker *worker)
{
	return worker->has_untimed;
}

struct error *worker_run_pauses(struct worker *worker, uint64_t pauses, const struct pump *pump,
				struct batch *batch)
{
	return order_batch(worker, "pause", pauses, pump, batch);
}

void worker_trace(struct worker *worker, GArray *stretches)
{
	g_clear_pointer(&worker->stretches, g_array_unref);
	worker->stretches = g_array_ref(stretches);
}

static struct error *leave_out_pauses(struct worker *worker, const struct pump *pump,
				      struct batch *batch)
{
	worker->has_untimed = true;
	// What the runner reads from the kernel holds the untimed work too.
	if (!worker->gives_cpu || (worker->helpers && worker->helpers->len))
		batch->cpu_ns = NAN;
	// Under Callgrind, times mean nothing.
	if (worker->launch->wrapper)
		return NULL;
	while (pause_cost_wants_trial(&worker->pause_cost)) {
		struct batch trial;
		TRY(worker_run_pauses(worker, PAUSES_IN_TRIAL, pump, &trial));
		pause_cost_add_trial(&worker->pause_cost, &trial);
	}
	pause_cost_subtract(&worker->pause_cost, batch);
	return NULL;
}

struct error *worker_run(struct worker *worker, uint64_t iterations, const struct pump *pump,
			 struct batch *batch)
{
	const struct program *program = worker->launch->bench_case->program;
	iterations = program_is_framework(program) ? iterations > 0
						   : worker_batch_size(worker, iterations);
	// A command is started afresh in every batch.
	SCOPED(fd) int lock = -1;
	if (program->is_command)
		TRY(build_lock_to_start(program->root, &lock));
	double helpers_before_ns = helpers_cpu_ns(worker);
	double own_before_ns = worker->gives_cpu ? NAN : process_cpu_ns(worker->pid);
	bool traces = worker->stretches && (worker->has_untimed || worker->wants_traces);
	TRY(order_batch(worker,
			traces		   ? "trace"
			: worker->is_quick ? "quick"
					   : "run",
			iterations, pump, batch));
	worker->gives_cpu = !isnan(batch->cpu_ns) || program->is_command;
	if (!worker->gives_cpu)
		batch->cpu_ns = process_cpu_ns(worker->pid) - own_before_ns;
	batch->cpu_ns += fmax(helpers_cpu_ns(worker) - helpers_before_ns, 0);
	if (runtime_warms_slowly(program)) {
		note_new_code(worker, batch);
		leave_out_compiling(worker, batch);
	}
	if (iterations)
		worker->last_ns_per_op = batch_pace_ns(batch);
	worker->peak_rss_bytes = fmax(worker->peak_rss_bytes, batch->peak_rss_bytes);
	if (iterations && program_is_framework(program) && *program->own.name)
		return own_report_fill_batch(worker->launch, batch);
	return batch->pauses > 0 ? leave_out_pauses(worker, pump, batch) : NULL;
}

double worker_read_peak_rss_bytes(const struct worker *worker)
{
	if (worker_target(worker).is_launcher)
		return worker->peak_rss_bytes;
	double bytes = process_peak_rss_bytes(worker->pid);
	for (guint i = 0; worker->helpers && i < worker->helpers->len; i++)
		bytes += fmax(process_peak_rss_bytes(g_array_index(worker->helpers, pid_t, i)), 0);
	return bytes;
}

struct error *worker_finish(struct worker *worker)
{
	worker->peak_rss_bytes = worker_read_peak_rss_bytes(worker);
	worker->connection.phase = "after its loop";
	if (!worker->stays)
		child_adopt_orphans();
	TRY(send_order(worker, "stop\n"));
	struct message message;
	TRY(expect(worker, MESSAGE_END, NULL, 0, &message));
	worker->processed = message.processed;
	return worker->stays ? NULL : connection_await_exit(&worker->connection);
}

bool worker_wants_traces(const struct worker *worker)
{
	return worker->wants_traces;
}

bool worker_can_stay(const struct worker *worker)
{
	return worker->can_stay;
}

struct error *worker_dismiss(struct worker *worker)
{
	child_adopt_orphans();
	TRY(send_order(worker, "stop\n"));
	return connection_await_exit(&worker->connection);
}

struct error *worker_keep_maps(const struct worker *worker, pid_t pid, const char *folder)
{
	const char *root = worker->launch->bench_case->program->root;
	struct error *err = environment_keep_maps(worker->connection.maps_folder, root,
						  worker->connection.started, pid, folder);
	// A native program that generates code writes where perf looks.
	map_files_remove(maps_in(worker, "/tmp", pid));
	return err;
}

void worker_close(struct worker *worker)
{
	if (!worker)
		return;
	connection_cleanup(&worker->connection);
	if (worker->connection.pid)
		map_files_remove(maps_in(worker, "/tmp", worker->connection.pid));
	fd_cleanup(&worker->build_lock);
	g_clear_pointer(&worker->helpers, g_array_unref);
	g_clear_pointer(&worker->stretches, g_array_unref);
	compilers_cleanup(&worker->compilers);
	error_free(worker->failed_stop);
	g_checksum_free(worker->result);
	g_free(worker);
}

struct probe_target worker_target(const struct worker *worker)
{
	return (struct probe_target){ .pid = worker->pid,
				      .is_launcher =
					      worker->launch->bench_case->program->is_command };
}

pid_t worker_loop_thread(const struct worker *worker)
{
	// It goes back to wait for an order just after it has answered the last.
	for (int tries = 0; tries < LOOP_THREAD_TRIES; tries++) {
		pid_t tid = blocked_find_reader(worker->pid, worker->connection.to_worker);
		if (tid)
			return tid;
		g_usleep(G_TIME_SPAN_MILLISECOND);
	}
	return worker->pid;
}

const struct launch *worker_launch(const struct worker *worker)
{
	return worker->launch;
}

uint64_t worker_setup_ns(const struct worker *worker)
{
	return worker->setup_ns;
}

uint64_t worker_batch_size(const struct worker *worker, uint64_t wanted)
{
	return wanted ? MAX((wanted + worker->step / 2) / worker->step, 1) * worker->step : 0;
}

struct processed worker_processed(const struct worker *worker)
{
	return worker->processed;
}

double worker_peak_rss_bytes(const struct worker *worker)
{
	return worker->peak_rss_bytes;
}

double worker_wanted_cpu_ns(const struct worker *worker)
{
	struct process_usage usage = process_total_usage(worker->pid);
	return (double)(usage.cpu_ns + usage.waiting_ns);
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
