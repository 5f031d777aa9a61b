#include "live/record/record_job.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "live/record/record_session.h"
#include "live/record/trace_folder.h"
#include "probe/access.h"
#include "probe/host.h"
#include "probe/process.h"
#include "report/text/progress.h"
#include "runtime/naming.h"
#include "runtime/runtime.h"
#include "trace/recording.h"

#include <math.h>

#define TICK_NS (100 * NS_PER_MS)
#define MANY_SWITCHES_A_SECOND 20000
#define LEAST_COVERAGE 0.7
#define BYTES_A_SWITCH 80

struct job {
	const struct record_request *request;
	struct record_session session;
	struct namer *namer;
	GHashTable *named; // the pids that were offered to the namer
	struct module_set *modules;
	struct recording *recording;
	uint64_t start_ns;
	bool warned_of_switches;
};

static void job_cleanup(struct job *job)
{
	recording_close(job->recording);
	module_set_free(job->modules);
	namer_close(job->namer);
	g_hash_table_unref(job->named);
	record_session_cleanup(&job->session);
}

static void name_process(struct job *job, pid_t pid)
{
	if (job->session.guest || pid <= 0 || !g_hash_table_add(job->named, GINT_TO_POINTER(pid)))
		return;
	enum naming_state state = naming_inspect(pid).state;
	if (state == NAMING_UNKNOWN)
		return;
	// Whoever records the machine has not asked for every service on it to be spoken to.
	if (state == NAMING_ON_DEMAND && job->session.target.target.pid == TARGET_EVERYTHING) {
		job->request->warn("process %d writes no perf map, so its generated code has no "
				   "names; record -p %d switches one on",
				   pid, pid);
		return;
	}
	SCOPED(error) struct error *err = namer_add(job->namer, pid);
	if (err)
		job->request->warn("%s%s%s", err->message, err->hint ? "; " : "",
				   err->hint ? err->hint : "");
}

static void name_family(struct job *job)
{
	g_hash_table_remove_all(job->named);
	g_autoptr(GArray) tree = process_with_descendants(job->session.target.target.pid);
	for (guint i = 0; i < tree->len; i++)
		name_process(job, g_array_index(tree, pid_t, i));
}

static bool is_attached(const struct job *job)
{
	return !job->session.guest && job->session.target.target.pid != TARGET_EVERYTHING;
}

static struct error *start(struct job *job)
{
	enum runtime runtime = job->request->runtime;
	if (is_attached(job)) {
		runtime = naming_inspect(job->session.target.target.pid).runtime;
		name_family(job);
	}
	// Each thread takes a descriptor on each CPU, and each binary one. A command keeps its
	// limit.
	file_allow_many();

	struct sampler_spec spec = job->request->spec;
	spec.unwinding = runtime_specs[runtime]->unwinding;
	g_autofree char *path = g_build_filename(job->session.folder, "perf.data", NULL);
	TRY(recording_start(job->session.target.target, spec, job->modules, path, &job->recording));
	job->start_ns = clock_now_ns();
	return target_release(&job->session.target);
}

static void check_switches(struct job *job)
{
	double seconds = fmax((double)(clock_now_ns() - job->start_ns) / NS_PER_S, 1);
	double rate = (double)recording_switches(job->recording) / seconds;
	if (job->warned_of_switches || rate < MANY_SWITCHES_A_SECOND)
		return;
	job->warned_of_switches = true;
	job->request->warn("over %s context switches a second: each adds %d bytes to the trace and "
			   "slows the target; --no-switches leaves them out",
			   quantity_count(MANY_SWITCHES_A_SECOND).text, BYTES_A_SWITCH);
}

static struct error *keep_up(void *context)
{
	struct job *job = context;
	struct pump pump = recording_pump(job->recording);
	TRY(pump.run(pump.context));
	for (pid_t pid; recording_next_process(job->recording, &pid);)
		name_process(job, pid);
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
		job->request->warn("the samples stand for only %s of the CPU time, as when threads "
				   "or processes end before their first sample; raise --frequency, "
				   "or use record -a",
				   quantity_percent(share).text);
}

static struct error *keep_own_maps(const struct job *job)
{
	g_autoptr(GArray) pids = recording_processes(job->recording);
	for (guint i = 0; i < pids->len; i++)
		TRY(guest_keep_maps(job->session.guest, g_array_index(pids, pid_t, i),
				    job->session.folder));
	return NULL;
}

static struct error *record(struct job *job, bool sees_kernel, json_t **document, GString *summary)
{
	const struct record_request *request = job->request;
	pid_t pid = job->session.target.target.pid;
	struct host_load load = host_load_read("");
	struct process_usage usage = process_total_usage(pid);
	SCOPED(error)
	struct error *err = record_session_run(
		&job->session, (struct pump){ recording_pump(job->recording).fd, keep_up, job },
		TICK_NS);
	double seconds = (double)(clock_now_ns() - job->start_ns) / NS_PER_S;
	SCOPED(error) struct error *unfinished = recording_finish(job->recording);
	if (err || unfinished)
		return err ? g_steal_pointer(&err) : g_steal_pointer(&unfinished);
	struct process_usage after = process_total_usage(pid);
	double unseen = sees_kernel ? 0 : kernel_share(usage, after);
	check_coverage(job, ((double)after.cpu_ns - (double)usage.cpu_ns) * (1 - unseen));
	struct host host;
	host_read("", &host);
	host.load = host_load_between(load, host_load_read(""));

	g_autoptr(GString) ending = g_string_new(NULL);
	g_string_printf(ending, "\nRecorded for %s.\n", quantity_duration(seconds * NS_PER_S).text);
	g_autofree char *how = NULL;
	TRY(record_session_end(&job->session, ending, &how));
	// Some runtimes write their maps only as they exit.
	if (job->session.guest)
		TRY(keep_own_maps(job));
	json_auto_t *facts =
		json_pack("{so? sf ss ss?}", "pid", pid > 0 ? json_integer(pid) : NULL, "seconds",
			  seconds, "stopped_by", job->session.stopped_by, "command_ended", how);
	progress_show("Naming the samples");
	// A process may have been seen before it loaded its runtime.
	if (is_attached(job) && !target_has_ended(&job->session.target))
		name_family(job);
	SCOPED(error) struct error *unnamed = namer_collect(job->namer, job->session.folder);
	if (!unnamed)
		unnamed = namer_take_warning(job->namer);
	if (unnamed)
		request->warn("%s", unnamed->message);
	struct trace_folder trace = { job->session.folder,
				      request->title,
				      request->command_line,
				      job->modules,
				      &host,
				      unseen,
				      facts };
	TRY(trace_folder_complete(&trace, summary, document));
	g_string_append(summary, ending->str);
	return NULL;
}

struct error *record_job_run(const struct record_request *request, json_t **document,
			     GString *summary)
{
	bool sees_kernel;
	TRY(access_check(&sees_kernel));
	SCOPED(job)
	struct job job = { .request = request,
			   .namer = namer_new(),
			   .named = g_hash_table_new(NULL, NULL),
			   .modules = module_set_new() };
	TRY(record_session_open(request, false, &job.session));
	TRY(artifact_reword(job.session.artifact, start(&job)));
	return record_session_finish(&job.session, record(&job, sees_kernel, document, summary));
}
