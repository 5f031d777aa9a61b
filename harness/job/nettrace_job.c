#include "job/nettrace_job.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "job/guest.h"
#include "live/event_pipe.h"
#include "probe/process.h"
#include "store/artifact.h"

#define TICK_NS (50 * NS_PER_MS)
#define SAMPLE_PROVIDER "Microsoft-DotNETCore-SampleProfiler"
#define RUNDOWN_PROVIDER "Microsoft-Windows-DotNETRuntimeRundown"
#define RUNDOWN_METHOD 144
#define KEYWORDS_GC_LOADER_JIT 0x19
#define LEVEL_INFORMATIONAL 4

struct job {
	const struct record_request *request;
	const char *folder;
	struct quarry quarry;
	struct guest *guest;
	GHashTable *resumed;
	struct event_pipe *pipe;
	pid_t traced;
	json_int_t samples, methods; // the reading thread's, until the pipe has finished
};

static void job_cleanup(struct job *job)
{
	event_pipe_close(job->pipe);
	g_hash_table_unref(job->resumed);
	guest_close(job->guest);
	quarry_cleanup(&job->quarry);
}

static void count_event(const struct nettrace_event *event, void *context)
{
	struct job *job = context;
	job->samples += g_str_equal(event->provider, SAMPLE_PROVIDER);
	job->methods +=
		event->id == RUNDOWN_METHOD && g_str_equal(event->provider, RUNDOWN_PROVIDER);
}

static struct error *trace(struct job *job, pid_t pid)
{
	static const struct dotnet_provider providers[] = {
		{ SAMPLE_PROVIDER, 0, LEVEL_INFORMATIONAL, NULL },
		{ "Microsoft-Windows-DotNETRuntime", KEYWORDS_GC_LOADER_JIT, LEVEL_INFORMATIONAL,
		  NULL },
		{ 0 },
	};
	g_autofree char *path = g_build_filename(job->folder, "trace.nettrace", NULL);
	struct event_pipe_spec spec = { providers, true, path, count_event, job };
	job->traced = pid;
	return event_pipe_open(pid, &spec, &job->pipe);
}

// Every .NET process of a command waits at its start, so that the first can be traced whole.
static struct error *resume_newcomers(struct job *job)
{
	g_autoptr(GArray) family = process_family(job->quarry.target.pid);
	for (guint i = 0; i < family->len; i++) {
		pid_t pid = g_array_index(family, pid_t, i);
		struct resident resident;
		if (g_hash_table_contains(job->resumed, GINT_TO_POINTER(pid)) ||
		    !resident_read(pid, &resident) || !dotnet_is_listening(&resident))
			continue;
		if (job->pipe)
			job->request->warn("only the first .NET process is traced, not process %d",
					   pid);
		else
			TRY(trace(job, pid));
		g_hash_table_add(job->resumed, GINT_TO_POINTER(pid));
		TRY(error_wrap(dotnet_resume(&resident), "cannot resume process %d", pid));
	}
	return NULL;
}

static struct error *start(struct job *job)
{
	const struct record_request *request = job->request;
	if (!request->argv) {
		TRY(quarry_attach(request->pid, &job->quarry));
		return trace(job, job->quarry.target.pid);
	}
	struct guest_spec spec = { .argv = request->argv,
				   .runtime = request->runtime,
				   .folder = job->folder,
				   .echo = request->echo,
				   .suspends_dotnet = true };
	TRY(guest_hold(&spec, &job->quarry, &job->guest));
	return quarry_release(&job->quarry);
}

static struct error *wait_for_stop(struct job *job, const char **stopped_by)
{
	uint64_t duration_ns = job->request->duration_ns;
	uint64_t end_ns = duration_ns ? clock_now_ns() + duration_ns : UINT64_MAX;
	fprintf(stderr, "Recording. %sCtrl-C stops it.\n",
		record_has_keyboard() ? "Enter or " : "");
	while (!*stopped_by) {
		struct pump output =
			job->guest ? guest_pump(job->guest) : (struct pump){ .fd = -1 };
		struct pollfd fds[] = { { job->quarry.exit_fd, POLLIN, 0 },
					{ record_has_keyboard() ? STDIN_FILENO : -1, POLLIN, 0 },
					{ output.fd, POLLIN, 0 } };
		uint64_t tick_ns = clock_now_ns() + TICK_NS;
		error_free(interrupt_poll(fds, G_N_ELEMENTS(fds), MIN(end_ns, tick_ns)));
		char line[256];
		if (interrupt_take())
			*stopped_by = "signal";
		else if (fds[0].revents)
			*stopped_by = "exit";
		else if (fds[1].revents && read(STDIN_FILENO, line, sizeof line) > 0)
			*stopped_by = "enter";
		else if (clock_now_ns() >= end_ns)
			*stopped_by = "duration";
		if (job->guest) {
			TRY(output.run(output.context));
			TRY(resume_newcomers(job));
		}
	}
	return NULL;
}

static struct error *record(struct job *job, json_t **document, GString *summary)
{
	const char *stopped_by = NULL;
	TRY(wait_for_stop(job, &stopped_by));
	SCOPED(error)
	struct error *unfinished =
		job->pipe ? event_pipe_finish(job->pipe)
			  : error_hint(
				    error_new(FAULT_MEASURE, "the command started no .NET process"),
				    "leave out --nettrace");
	g_autofree char *how = NULL;
	if (job->guest) {
		int status;
		TRY(guest_end(job->guest, g_str_equal(stopped_by, "signal"), &status));
		how = child_describe_status(status);
		g_string_append_printf(summary, "The command %s.\n", how);
	}
	// `timeout` signals twice, once by way of the process group.
	interrupt_take();
	if (unfinished)
		return g_steal_pointer(&unfinished);
	g_string_append_printf(summary,
			       "trace.nettrace has %s thread samples and %s method names; "
			       "open it in PerfView.\n",
			       quantity_count((double)job->samples).text,
			       quantity_count((double)job->methods).text);
	*document = json_pack("{s{si ss ss? sI sI}}", "nettrace", "pid", job->traced, "stopped_by",
			      stopped_by, "command_ended", how, "samples", job->samples, "methods",
			      job->methods);
	g_autofree char *typed = text_command_line(job->request->command_line);
	g_autoptr(GString) line = g_string_append_c(g_string_new(typed), '\n');
	return file_write_in(job->folder, "command.txt", line);
}

struct error *nettrace_job_run(const struct record_request *request, json_t **document,
			       GString *summary)
{
	if (!request->argv && request->pid == TARGET_EVERYTHING)
		return error_hint(error_new(FAULT_INPUT, "--nettrace traces one .NET process"),
				  "give -p PID or -- COMMAND");
	SCOPED(artifact) struct artifact *artifact = NULL;
	TRY(artifact_begin(request->folder, &artifact));
	SCOPED(job)
	struct job job = { .request = request,
			   .folder = artifact_folder(artifact),
			   .quarry = QUARRY_NONE,
			   .resumed = g_hash_table_new(NULL, NULL) };
	TRY(artifact_reword(artifact, start(&job)));
	struct error *err = artifact_reword(artifact, record(&job, document, summary));
	if (!err)
		err = artifact_finish(artifact);
	g_autofree char *kept = err ? artifact_fail(artifact) : NULL;
	return kept && !err->hint ? error_hint(err, "what was recorded is in %s", kept) : err;
}
