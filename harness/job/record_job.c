#include "job/record_job.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "job/guest.h"
#include "job/trace_folder.h"
#include "live/naming.h"
#include "probe/access.h"
#include "probe/host.h"
#include "probe/process.h"
#include "report/progress.h"
#include "run/runtime.h"
#include "store/artifact.h"
#include "trace/recording.h"

#include <math.h>

#define TICK_NS (100 * NS_PER_MS)
#define MANY_SWITCHES_A_SECOND 20000
#define LEAST_COVERAGE 0.7
#define BYTES_A_SWITCH 80

struct job {
	const struct record_request *request;
	const char *folder;
	struct quarry quarry;
	struct guest *guest;
	struct namer *namer;
	GHashTable *named; // the pids that were offered to the namer
	struct module_set *modules;
	struct recording *recording;
	uint64_t start_ns;
	bool warned_of_switches;
	const char *stopped_by; // "duration", "enter", "signal" or "exit"
};

static void job_cleanup(struct job *job)
{
	recording_close(job->recording);
	module_set_free(job->modules);
	namer_close(job->namer);
	g_hash_table_unref(job->named);
	guest_close(job->guest);
	quarry_cleanup(&job->quarry);
}

static void name_process(struct job *job, pid_t pid)
{
	if (job->guest || pid <= 0 || !g_hash_table_add(job->named, GINT_TO_POINTER(pid)))
		return;
	enum naming_state state = naming_inspect(pid).state;
	if (state == NAMING_UNKNOWN)
		return;
	// Whoever records the machine has not asked for every service on it to be spoken to.
	if (state == NAMING_ON_DEMAND && job->quarry.target.pid == TARGET_EVERYTHING) {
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
	g_autoptr(GArray) family = process_family(job->quarry.target.pid);
	for (guint i = 0; i < family->len; i++)
		name_process(job, g_array_index(family, pid_t, i));
}

static struct error *find_target(struct job *job, enum runtime *runtime)
{
	const struct record_request *request = job->request;
	*runtime = request->runtime;
	if (request->argv) {
		struct guest_spec spec = { request->argv, request->runtime, job->folder,
					   request->echo, false };
		return guest_hold(&spec, &job->quarry, &job->guest);
	}
	if (request->pid == TARGET_EVERYTHING) {
		job->quarry = quarry_everything();
		return NULL;
	}
	TRY(quarry_attach(request->pid, &job->quarry));
	*runtime = naming_inspect(job->quarry.target.pid).runtime;
	name_family(job);
	return NULL;
}

static struct error *start(struct job *job)
{
	enum runtime runtime;
	TRY(find_target(job, &runtime));
	// Each thread takes a descriptor on each CPU, and each binary one. A command keeps its
	// limit.
	file_allow_many();

	struct sampler_spec spec = job->request->spec;
	spec.unwinding = runtime_specs[runtime].unwinding;
	g_autofree char *path = g_build_filename(job->folder, "perf.data", NULL);
	TRY(recording_start(job->quarry.target, spec, job->modules, path, &job->recording));
	job->start_ns = clock_now_ns();
	return quarry_release(&job->quarry);
}

// A background job that read its terminal would be stopped.
bool record_has_keyboard(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);
	return isatty(STDIN_FILENO) && (foreground < 0 || foreground == getpgrp());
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

static struct error *keep_up(struct job *job)
{
	struct pump pump = recording_pump(job->recording);
	TRY(pump.run(pump.context));
	for (pid_t pid; recording_next_process(job->recording, &pid);)
		name_process(job, pid);
	check_switches(job);
	if (job->guest) {
		pump = guest_pump(job->guest);
		return pump.run(pump.context);
	}
	return NULL;
}

static struct error *wait_for_stop(struct job *job)
{
	uint64_t duration_ns = job->request->duration_ns;
	uint64_t end_ns = duration_ns ? job->start_ns + duration_ns : UINT64_MAX;
	fprintf(stderr, "Recording%s%s. %sCtrl-C stops it.\n", duration_ns ? " for " : "",
		duration_ns ? quantity_duration((double)duration_ns).text : "",
		record_has_keyboard() ? "Enter or " : "");
	while (!job->stopped_by) {
		struct pollfd fds[] = {
			{ job->quarry.exit_fd, POLLIN, 0 },
			{ record_has_keyboard() ? STDIN_FILENO : -1, POLLIN, 0 },
			{ recording_pump(job->recording).fd, POLLIN, 0 },
			{ job->guest ? guest_pump(job->guest).fd : -1, POLLIN, 0 },
		};
		uint64_t tick_ns = clock_now_ns() + TICK_NS;
		SCOPED(error)
		struct error *err = interrupt_poll(fds, G_N_ELEMENTS(fds), MIN(end_ns, tick_ns));
		char line[256];
		if (interrupt_take())
			job->stopped_by = "signal";
		else if (err)
			return g_steal_pointer(&err);
		else if (fds[0].revents)
			job->stopped_by = "exit";
		else if (fds[1].revents && read(STDIN_FILENO, line, sizeof line) > 0)
			job->stopped_by = "enter";
		else if (clock_now_ns() >= end_ns)
			job->stopped_by = "duration";
		TRY(keep_up(job));
	}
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

// Some runtimes write their maps only as they exit.
static struct error *end_command(struct job *job, json_t *facts, GString *ending)
{
	int status;
	TRY(guest_end(job->guest, g_str_equal(job->stopped_by, "signal"), &status));
	g_autofree char *how = child_describe_status(status);
	json_object_set_new(facts, "command_ended", json_string(how));
	g_autofree char *crash = g_build_filename(job->folder, "crash.txt", NULL);
	g_string_append_printf(ending, "The command %s%s.\n", how,
			       access(crash, F_OK) ? "" : ": see crash.txt");
	g_autoptr(GArray) pids = recording_processes(job->recording);
	for (guint i = 0; i < pids->len; i++)
		TRY(guest_keep_maps(job->guest, g_array_index(pids, pid_t, i), job->folder));
	return NULL;
}

static struct error *record(struct job *job, bool sees_kernel, json_t **document, GString *summary)
{
	const struct record_request *request = job->request;
	pid_t pid = job->quarry.target.pid;
	struct host_load load = host_load_read("");
	struct process_usage usage = process_family_usage(pid);
	SCOPED(error) struct error *err = wait_for_stop(job);
	double seconds = (double)(clock_now_ns() - job->start_ns) / NS_PER_S;
	SCOPED(error) struct error *unfinished = recording_finish(job->recording);
	if (err || unfinished)
		return err ? g_steal_pointer(&err) : g_steal_pointer(&unfinished);
	struct process_usage after = process_family_usage(pid);
	double unseen = sees_kernel ? 0 : kernel_share(usage, after);
	check_coverage(job, ((double)after.cpu_ns - (double)usage.cpu_ns) * (1 - unseen));
	struct host host;
	host_read("", &host);
	host.load = host_load_between(load, host_load_read(""));

	json_auto_t *facts =
		json_pack("{so? sf ss sn}", "pid", pid > 0 ? json_integer(pid) : NULL, "seconds",
			  seconds, "stopped_by", job->stopped_by, "command_ended");
	g_autoptr(GString) ending = g_string_new(NULL);
	g_string_printf(ending, "\nRecorded for %s.\n", quantity_duration(seconds * NS_PER_S).text);
	if (job->guest)
		TRY(end_command(job, facts, ending));
	else if (g_str_equal(job->stopped_by, "exit"))
		g_string_append_printf(ending, "Process %d ended.\n", pid);
	// `timeout` signals twice, once by way of the process group.
	interrupt_take();
	progress_show("Naming the samples");
	// A process may have been seen before it loaded its runtime.
	if (!job->guest && pid != TARGET_EVERYTHING && !quarry_has_ended(&job->quarry))
		name_family(job);
	SCOPED(error) struct error *unnamed = namer_collect(job->namer, job->folder);
	if (!unnamed)
		unnamed = namer_take_doubt(job->namer);
	if (unnamed)
		request->warn("%s", unnamed->message);
	struct trace_folder trace = { job->folder,  request->title, request->command_line,
				      job->modules, &host,	    unseen,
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
	SCOPED(artifact) struct artifact *artifact = NULL;
	TRY(artifact_begin(request->folder, &artifact));
	SCOPED(job)
	struct job job = { .request = request,
			   .folder = artifact_folder(artifact),
			   .quarry = QUARRY_NONE,
			   .namer = namer_new(),
			   .named = g_hash_table_new(NULL, NULL),
			   .modules = module_set_new() };
	TRY(artifact_reword(artifact, start(&job)));

	struct error *err = artifact_reword(artifact, record(&job, sees_kernel, document, summary));
	if (!err)
		err = artifact_finish(artifact);
	g_autofree char *kept = err ? artifact_fail(artifact) : NULL;
	return kept && !err->hint ? error_hint(err, "what was recorded is in %s", kept) : err;
}
