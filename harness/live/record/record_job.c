#include "live/record/record_job.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "live/record/record_session.h"
#include "live/record/trace_folder.h"
#include "probe/access.h"
#include "probe/process.h"
#include "report/text/grade.h"
#include "report/text/progress.h"
#include "runtime/environment.h"
#include "trace/recording.h"

#include <math.h>

#define TICK_NS (100 * NS_PER_MS)
#define MANY_SWITCHES_A_SECOND 20000
#define LEAST_COVERAGE 0.7
#define BYTES_A_SWITCH 80

struct job {
	const struct record_request *request;
	struct record_session record;
	struct module_set *modules;
	struct recording *recording;
	struct allocation_counter counter; // for a native command's allocations
	GHashTable *named;		   // the pids that were offered to the namer
	guint seen;			   // how many of the sampled processes
	bool warned_of_switches;
};

static void job_cleanup(struct job *job)
{
	recording_close(job->recording);
	module_set_free(job->modules);
	g_hash_table_unref(job->named);
	record_session_cleanup(&job->record);
	allocation_counter_cleanup(&job->counter);
}

// Only once, since a first sample may find a runtime that is still starting, and cannot answer.
static void name_once(struct job *job, pid_t pid)
{
	if (g_hash_table_add(job->named, GINT_TO_POINTER(pid)))
		session_name_process(&job->record.session, pid);
}

// Does nothing unless the target is a running process that was attached to.
static void name_descendants(struct job *job)
{
	const struct session *session = &job->record.session;
	if (!session->target.probe.is_running)
		return;
	g_hash_table_remove_all(job->named);
	g_autoptr(GArray) tree = process_with_descendants(session->target.probe.pid);
	for (guint i = 0; i < tree->len; i++)
		name_once(job, g_array_index(tree, pid_t, i));
}

static struct error *start(struct job *job)
{
	struct session *session = &job->record.session;
	struct probe_target target = session->target.probe;
	enum runtime runtime = target.is_running ? naming_inspect(target.pid).runtime
						 : session->request->target.runtime;
	TRY(runtime_check_kind(runtime, job->request->spec.kind));
	name_descendants(job);
	// Each thread takes a descriptor on each CPU, and each binary one. A command keeps its
	// limit.
	file_allow_many();

	struct sampler_spec spec = job->request->spec;
	spec.unwinding = runtime_specs[runtime]->unwinding;
	g_autofree char *path = g_build_filename(job->record.folder, "perf.data", NULL);
	TRY(recording_start(target, spec, job->modules, path, &job->recording));
	return session_begin(session);
}

static void check_switches(struct job *job)
{
	double seconds = fmax(session_seconds(&job->record.session), 1);
	double rate = (double)recording_switches(job->recording) / seconds;
	if (job->warned_of_switches || rate < MANY_SWITCHES_A_SECOND)
		return;
	job->warned_of_switches = true;
	job->request->common.warn(
		"over %s context switches a second: each adds %d bytes to the trace and "
		"slows the target; --no-switches leaves them out",
		quantity_count(MANY_SWITCHES_A_SECOND).text, BYTES_A_SWITCH);
}

static struct error *keep_up(void *context)
{
	struct job *job = context;
	struct pump pump = recording_pump(job->recording);
	TRY(pump.run(pump.context));
	g_autoptr(GArray) pids = recording_processes(job->recording);
	for (; job->seen < pids->len; job->seen++)
		name_once(job, g_array_index(pids, pid_t, job->seen));
	check_switches(job);
	return NULL;
}

static double kernel_share(struct process_usage before, struct process_usage after)
{
	double user = (double)after.user_ticks - (double)before.user_ticks;
	double kernel = (double)after.kernel_ticks - (double)before.kernel_ticks;
	return user >= 0 && kernel >= 0 && user + kernel > 0 ? kernel / (user + kernel) : NAN;
}

// Each new thread starts a sampling period afresh, so one that ends sooner is never seen.
static void check_coverage(const struct job *job, double cpu_ns)
{
	double due = cpu_ns / NS_PER_S * (double)job->request->spec.frequency_hz;
	double share = (double)recording_samples(job->recording) / due;
	if (due >= 25 && share < LEAST_COVERAGE)
		job->request->common.warn(
			"the samples stand for only %s of the CPU time, as when threads "
			"or processes end before their first sample; raise --frequency, "
			"or use record -a",
			quantity_percent(share).text);
}

static struct error *keep_maps(struct job *job)
{
	struct session *session = &job->record.session;
	g_autoptr(GArray) pids = recording_processes(job->recording);
	for (guint i = 0; session->target.program && i < pids->len; i++)
		TRY(session_keep_maps(session, g_array_index(pids, pid_t, i), job->record.folder));
	// A process may have been seen before it loaded its runtime.
	if (!target_has_ended(&session->target))
		name_descendants(job);
	SCOPED(error) struct error *unnamed = namer_collect(session->namer, job->record.folder);
	if (unnamed)
		session->request->warn("%s", unnamed->message);
	return NULL;
}

static struct error *record(struct job *job, bool sees_kernel, json_t **document, GString *summary)
{
	struct session *session = &job->record.session;
	pid_t pid = session->target.probe.pid;
	struct process_usage usage = process_total_usage(pid);
	struct pump pump = { recording_pump(job->recording).fd, keep_up, job };
	SCOPED(error)
	struct error *err =
		record_session_run(&job->record, job->request->duration_ns, pump, TICK_NS);
	double seconds = session_seconds(session);
	SCOPED(error) struct error *unfinished = recording_stop(job->recording);
	if (err || unfinished)
		return err ? g_steal_pointer(&err) : g_steal_pointer(&unfinished);
	struct process_usage after = process_total_usage(pid);
	enum profile_kind kind = job->request->spec.kind;
	struct sampling sampling = SAMPLING_UNKNOWN;
	sampling.unseen = sees_kernel || kind != PROFILE_CPU ? 0 : kernel_share(usage, after);
	if (kind == PROFILE_CPU)
		check_coverage(job, ((double)after.cpu_ns - (double)usage.cpu_ns) *
					    (1 - sampling.unseen));
	allocation_counter_switch(&job->counter, false);
	struct host host;
	session_read_host(session, &host);

	g_autoptr(GString) ending = g_string_new(NULL);
	g_string_printf(ending, "\nRecorded for %s.\n", quantity_duration(seconds * NS_PER_S).text);
	TRY(record_session_end(&job->record, ending));
	json_auto_t *facts = json_pack("{so? sf ss ss?}", "pid", pid > 0 ? json_integer(pid) : NULL,
				       "seconds", seconds, "stopped_by", session->stopped_by,
				       "command_ended", session->command_ended);
	progress_show("Naming the samples");
	// Some runtimes write their maps only as they exit.
	TRY(keep_maps(job));
	if (kind == PROFILE_ALLOCATIONS) {
		TRY(allocation_counter_check(&job->counter));
		TRY(recording_complete(job->recording, &job->counter, &sampling));
	}
	struct trace_folder trace = { job->record.folder, session->request,
				      job->modules,	  &host,
				      sampling,		  facts };
	double busy = ((double)after.cpu_ns - (double)usage.cpu_ns) / (seconds * NS_PER_S);
	if (kind == PROFILE_CPU && pid > 0 && after.cpu_ns && busy < 1 - GRADE_MOSTLY_WAITING)
		g_string_append_printf(
			summary,
			"It was on a CPU for only %s of the time. To see where it waits, "
			"use --sample wall.\n\n",
			quantity_percent(fmax(busy, 0)).text);
	TRY(trace_folder_complete(&trace, summary, document));
	g_string_append(summary, ending->str);
	return NULL;
}

// What a command needs in its environment for its allocations to be sampled.
static struct error *prepare_allocations(struct job *job, char ***settings)
{
	const struct target_spec *target = &job->request->common.target;
	if (!target->argv)
		return error_hint(
			error_new(FAULT_MEASURE, "cannot sample the allocations of a process "
						 "that is running already"),
			"start it with: profile-hot-path record --sample allocations -- COMMAND");
	TRY(runtime_check_kind(target->runtime, PROFILE_ALLOCATIONS));
	if (!runtime_uses_malloc(target->runtime)) {
		*settings = environment_sample_bytes(NULL, NAN);
		return NULL;
	}
	TRY(allocation_counter_open(&job->counter, false, true));
	// How much is to come is not known, so the samples thin out as it grows.
	allocation_counter_expect(&job->counter, ALLOCATION_SAMPLES / 2, 0, 0);
	allocation_counter_switch(&job->counter, true);
	*settings = allocation_counter_settings(
		&job->counter, target->runtime,
		environment_for(&(struct program){ .runtime = target->runtime },
				environment_sampling_stage(PROFILE_ALLOCATIONS)));
	return NULL;
}

struct error *record_job_run(const struct record_request *request, json_t **document,
			     GString *summary)
{
	bool sees_kernel;
	TRY(access_check(&sees_kernel));
	SCOPED(job)
	struct job job = { .request = request,
			   .named = g_hash_table_new(NULL, NULL),
			   .modules = module_set_new() };
	g_auto(GStrv) settings = NULL;
	if (request->spec.kind == PROFILE_ALLOCATIONS)
		TRY(prepare_allocations(&job, &settings));
	if (request->spec.kind == PROFILE_WALL && request->common.target.pid == TARGET_EVERYTHING)
		return error_hint(
			error_new(FAULT_MEASURE, "cannot sample the waits of the whole machine"),
			"give -p PID or -- COMMAND");
	TRY(record_session_open(request, environment_sampling_stage(request->spec.kind), settings,
				&job.record));
	TRY(artifact_reword(job.record.artifact, start(&job)));
	return record_session_finish(&job.record, record(&job, sees_kernel, document, summary));
}
