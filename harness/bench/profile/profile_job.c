#include "bench/profile/profile_job.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/secret.h"
#include "base/text.h"
#include "bench/passes/allocation_profile.h"
#include "bench/passes/count_pass.h"
#include "bench/passes/digest.h"
#include "bench/passes/sample_pass.h"
#include "bench/project/git.h"
#include "bench/timing/solo_run.h"
#include "bench/worker/batch.h"
#include "bench/worker/build.h"
#include "bench/worker/cpus.h"
#include "bench/worker/warm_up.h"
#include "probe/access.h"
#include "probe/event.h"
#include "probe/host.h"
#include "report/profile/profile_text.h"
#include "report/reports.h"
#include "report/text/progress.h"
#include "report/text/stat_text.h"
#include "runtime/environment.h"
#include "store/artifact.h"
#include "store/json.h"

#include <math.h>
#include <string.h>

#define WARM_UP_NS (100 * NS_PER_MS)
#define SIZED_LOOP_NS 1e9
#define TIMED_PART_OF_ALLOCATIONS 5
#define TRIALS_IN_A_LOOP 100
#define NEGLIGIBLE_SHARE 0.003
// The digest takes two more set-ups, which a profile does not pay for if they are long.
#define LONGEST_REPEATED_SETUP_NS (500 * NS_PER_MS)

struct job {
	const struct profile_request *request;
	const struct settings *settings;
	const char *folder;
	GArray *events;
	struct input *input;
	struct launch *launch, *sampled;
	struct result *result;
	struct measurement *measurement; // the result's
	struct profile *profile;
};

static void job_cleanup(struct job *job)
{
	g_clear_pointer(&job->events, g_array_unref);
	g_clear_pointer(&job->launch, launch_free);
	g_clear_pointer(&job->sampled, launch_free);
	g_clear_pointer(&job->input, input_free);
	g_clear_pointer(&job->result, result_free);
	g_clear_pointer(&job->profile, profile_free);
}

// Only the variables that the runner sets: the rest of the environment may hold secrets.
static struct error *write_command(const struct job *job)
{
	const struct program *program = job->request->bench_case->program;
	g_autofree char *typed = secret_command_line(job->request->command_line);
	g_autofree char *run = secret_command_line((const char *const *)job->launch->argv);
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_append_printf(text, "%s\n\ndeclared at: %s\nfolder:      %s\n", typed,
			       program->origin, program->root);
	if (program->build)
		g_string_append_printf(text, "build:       %s\n", program->build);
	g_string_append_printf(text, "run:         %s\nenvironment:\n", run);
	g_auto(GStrv) settings =
		environment_describe(program, environment_sampling_stage(job->request->kind));
	for (char **setting = settings; *setting; setting++)
		g_string_append_printf(text, "  %s\n", *setting);
	return file_write_in(job->folder, "command.txt", text);
}

static struct error *prepare(struct job *job)
{
	const struct profile_request *request = job->request;
	if (request->bench_case->has_input) {
		progress_show("Making the input");
		g_autoptr(GBytes) bytes = NULL;
		TRY(project_make_input(request->project, request->bench_case, &bytes));
		TRY(input_store(bytes, &job->input));
		job->measurement->input_digest = job->input->digest;
		job->measurement->input_bytes = (double)job->input->size;
	}
	g_autofree char *log_path = g_build_filename(job->folder, "worker.log", NULL);
	job->launch = launch_new(request->bench_case, job->input, log_path,
				 job->settings->run.timeout_ns);
	job->launch->reports_crashes = true;
	// Following allocations slows a loop, so they get a worker of their own.
	job->sampled = request->kind == PROFILE_ALLOCATIONS
			       ? launch_copy(job->launch)
			       : sample_pass_launch(job->launch, request->kind);
	TRY(write_command(job));
	TRY(access_check(NULL));
	progress_show("Building");
	return build_program(request->project, request->bench_case->program);
}

// Starts and warms a worker, settles its CPUs, and gives the number of iterations to count.
static struct error *start(struct job *job, const struct launch *launch, struct worker **worker,
			   uint64_t *iterations)
{
	const struct program *program = job->request->bench_case->program;
	cpu_set_t cpus;
	TRY(cpus_declared(program, &cpus));
	progress_show("Setting up");
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus }, worker));

	progress_show("Warming up");
	struct pace pace;
	TRY(warm_up(*worker, WARM_UP_NS, &pace));
	*iterations = job->request->iterations;
	if (!*iterations && job->launch->runs_once)
		TRY(warm_up_size_run(*worker, SIZED_LOOP_NS, iterations));
	else if (!*iterations)
		*iterations = batch_iterations(pace.ns_per_op, SIZED_LOOP_NS);

	// One iteration of such a command says little of how many CPUs a long run wants.
	if (program->cpus == CPUS_AUTO && !pace.is_parallel && !pace.may_collect &&
	    !job->launch->runs_once) {
		cpus = cpus_current(*worker);
		cpus_confine(*worker, &cpus);
	}
	cpus_avoid(&cpus);
	job->measurement->cpus = CPU_COUNT(&cpus);
	job->measurement->cpus_seen = cpus_seen(program, &cpus);
	pace_describe(&pace, job->measurement);
	progress_show("Counting %s iterations, about %s", quantity_count((double)*iterations).text,
		      quantity_duration(
			      job->launch->runs_once ? NAN : pace.ns_per_op * (double)*iterations)
			      .text);
	return NULL;
}

// In a worker of its own, if what the runtime does for the samples would show in the time.
static struct error *count(struct job *job, struct worker *worker, uint64_t iterations)
{
	const struct program *program = job->request->bench_case->program;
	double ns_a_byte = runtime_specs[program->runtime]->sampling_ns_a_byte;
	struct batch trial = { .allocated_bytes = NAN };
	// Python's binding turns the names on only when the sampling starts.
	bool pays_for_names = runtime_names_cost_time(program->runtime, program->is_command) &&
			      !worker_wants_traces(worker);
	if (!(ns_a_byte || pays_for_names) || job->request->kind == PROFILE_ALLOCATIONS)
		return count_pass(worker, iterations, job->events, job->measurement);
	if (!pays_for_names)
		TRY(worker_run(worker, MAX(iterations / TRIALS_IN_A_LOOP, 1), NULL, &trial));
	if (trial.allocated_bytes * ns_a_byte < NEGLIGIBLE_SHARE * trial.elapsed_ns)
		return count_pass(worker, iterations, job->events, job->measurement);
	SCOPED(worker) struct worker *plain = NULL;
	cpus_avoid(NULL);
	TRY(start(job, job->launch, &plain, &iterations));
	TRY(count_pass(plain, iterations, job->events, job->measurement));
	return worker_finish(plain);
}

static struct error *sample_time(struct job *job, struct worker *worker)
{
	struct measurement *measurement = job->measurement;
	struct sampler_spec spec = { .kind = job->request->kind,
				     .clock = job->settings->profile.clock,
				     .frequency_hz = job->settings->profile.frequency_hz,
				     .stack_size = job->settings->profile.stack_size };
	if (!spec.frequency_hz)
		spec.frequency_hz = sample_pass_frequency(spec.kind, measurement);
	progress_show("Sampling at %s Hz", quantity_count((double)spec.frequency_hz).text);
	SCOPED(sample_pass) struct sample_pass *pass = NULL;
	TRY(sample_pass_start(worker, spec, job->folder, &pass));
	TRY(sample_pass_fill(pass, measurement));
	progress_show("Naming the samples");
	cpus_avoid(NULL);
	return sample_pass_finish(pass, NULL, &job->profile, &measurement->sampling);
}

// The time is only context here, so it comes from a part of the iterations.
static struct error *sample_allocations(struct job *job, struct worker *worker, uint64_t iterations)
{
	struct measurement *measurement = job->measurement;
	TRY(count(job, worker, MAX(iterations / TIMED_PART_OF_ALLOCATIONS, 1)));
	cpus_avoid(NULL);
	TRY(worker_finish(worker));
	progress_show("Sampling allocations");
	struct allocation_goal goal = { iterations, ALLOCATION_SAMPLES };
	TRY(allocation_profile_take(job->launch, goal, job->folder, measurement, &job->profile));
	const struct sampling *sampling = &measurement->sampling;
	if (!isnan(sampling->allocation_calls)) {
		measurement->allocations_per_op = sampling->allocation_calls / sampling->iterations;
		measurement->bytes_per_op = sampling->allocated_bytes / sampling->iterations;
	}
	return NULL;
}

// Its process has no batches to count around, so this gives a time and shares of the samples.
static struct error *measure_framework(struct job *job)
{
	struct measurement *measurement = job->measurement;
	progress_show("Timing it with its framework's own runner");
	SCOPED(solo_run)
	struct solo_run run = { .launch = job->launch };
	run.plan = horizon_plan_of(job->launch, (struct horizon_setting){ .is_typed = false }, 0);
	struct process_times times;
	TRY(solo_run_process(&run, NULL, &times));
	if (job->request->iterations || job->request->kind == PROFILE_ALLOCATIONS)
		return error_hint(
			error_new(FAULT_MEASURE,
				  "only its framework's own runner can run it, because %s",
				  measurement->framework_reason),
			"that chooses the iterations and counts no allocations, so ask for "
			"neither");
	solo_run_describe(&run, measurement);
	measurement->iterations = (double)times.total.iterations;
	measurement->ns_per_op = process_times_per_op(&times);
	g_array_append_val(measurement->process_ns_per_op, measurement->ns_per_op);
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(job->sampled, (struct worker_options){ .cpus = &run.cpus }, &worker));
	TRY(sample_time(job, worker));
	measurement->sampling.iterations = NAN;
	return NULL;
}

static struct error *measure(struct job *job)
{
	struct measurement *measurement = job->measurement;
	if (measurement->framework_reason)
		return measure_framework(job);
	SCOPED(worker) struct worker *worker = NULL;
	uint64_t iterations;
	TRY(start(job, job->sampled, &worker, &iterations));
	if (job->request->kind == PROFILE_ALLOCATIONS) {
		TRY(sample_allocations(job, worker, iterations));
	} else {
		TRY(count(job, worker, iterations));
		TRY(sample_time(job, worker));
	}
	measurement->processed = worker_processed(worker);
	measurement->peak_rss_bytes = worker_peak_rss_bytes(worker);
	measurement->instructions_per_op = measurement_per_op(measurement, "instructions");

	struct answer answer = { 0 };
	if (worker_has_result(worker) && worker_setup_ns(worker) < LONGEST_REPEATED_SETUP_NS)
		TRY(digest_answer(job->launch, &answer));
	measurement->result_digest = answer.digest;
	return NULL;
}

static struct error *write_reports(struct job *job, GString *summary)
{
	const struct measurement *measurement = job->measurement;
	g_autoptr(GString) text = g_string_new(NULL);
	stat_text_write(text, measurement);
	TRY(file_write_in(job->folder, "perf.stat.txt", text));
	json_auto_t *document = result_to_json(job->result);
	g_autoptr(GString) json = json_document(document);
	TRY(file_write_in(job->folder, "result.json", json));

	g_autofree char *title = case_name(measurement->operation, measurement->scenario);
	struct subject subject = { .title = title,
				   .profile = job->profile,
				   .measurement = measurement,
				   .host = &job->result->host,
				   .source_root = job->request->bench_case->program->root };
	profile_text_summary(summary, &subject);
	return reports_write(job->folder, &subject);
}

static struct error *fill_folder(struct job *job, GString *summary)
{
	struct host *host = &job->result->host;
	host_read("", host);
	TRY(prepare(job));
	struct host_load before = host_load_read("");
	SCOPED(error) struct error *err = measure(job);
	host->load = host_load_between(before, host_load_read(""));
	SCOPED(error) struct error *unwritten = reports_write_host(job->folder, host);
	if (err || unwritten)
		return err ? g_steal_pointer(&err) : g_steal_pointer(&unwritten);
	return write_reports(job, summary);
}

// Whether the loop was skipped, and the framework's own runner may yet run it.
static bool is_for_framework(const struct profile_request *request, const struct error *err)
{
	const struct program *program = request->bench_case->program;
	return err && err->is_skip && program->own.run && program->driver == DRIVER_AUTO &&
	       !program_is_framework(program);
}

static void keep_failure(struct artifact *artifact, struct error *err)
{
	g_autoptr(GString) text = g_string_new(err->message);
	g_string_append_c(text, '\n');
	error_free(file_write_in(artifact_folder(artifact), "error.txt", text));
	g_autofree char *kept = artifact_fail(artifact);
	if (kept && !err->hint)
		error_hint(err, "what the run left is in %s", kept);
}

static struct error *run(const struct profile_request *request, struct result **result,
			 GString *summary)
{
	SCOPED(job)
	struct job job = { .request = request, .settings = project_settings(request->project) };
	TRY(runtime_check_program_kind(request->bench_case->program, request->kind));
	TRY(event_parse_list(job.settings->profile.events, &job.events));
	SCOPED(artifact) struct artifact *artifact = NULL;
	TRY(artifact_begin(request->folder, &artifact));
	job.folder = artifact_folder(artifact);

	job.result = result_new();
	job.result->commit = git_current_commit(request->root);
	job.measurement = measurement_new(request->bench_case);
	g_ptr_array_add(job.result->cases, job.measurement);
	if (strcmp(request->typed_operation, job.measurement->operation) != 0)
		job.measurement->alias = text_intern(request->typed_operation);

	struct error *err = artifact_reword(artifact, fill_folder(&job, summary));
	// A mistake in a scenario file is found before anything has run.
	if (err && err->fault != FAULT_INPUT && !is_for_framework(request, err))
		keep_failure(artifact, error_wrap(err, "%s/%s", job.measurement->operation,
						  job.measurement->scenario));
	TRY(err);
	TRY(artifact_finish(artifact));
	*result = g_steal_pointer(&job.result);
	return NULL;
}

struct error *profile_job_run(const struct profile_request *request, struct result **result,
			      GString *summary)
{
	SCOPED(error) struct error *err = run(request, result, summary);
	if (!is_for_framework(request, err))
		return g_steal_pointer(&err);
	struct bench_case own = *request->bench_case;
	struct program program =
		program_for_framework(own.program, err->message + strlen(ERROR_SKIPPED), NULL);
	own.program = &program;
	struct profile_request again = *request;
	again.bench_case = &own;
	return run(&again, result, summary);
}
