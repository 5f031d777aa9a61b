#include "live/record/nettrace_job.h"

#include "base/clock.h"
#include "base/quantity.h"
#include "live/record/record_session.h"
#include "probe/process.h"
#include "report/reports.h"
#include "runtime/dotnet/event_pipe.h"

#define TICK_NS (50 * NS_PER_MS)
#define RUNDOWN_METHOD 144
#define KEYWORDS_GC_LOADER_JIT 0x19
#define LEVEL_INFORMATIONAL 4

struct job {
	const struct record_request *request;
	struct record_session record;
	GHashTable *resumed;
	struct event_pipe *pipe;
	pid_t traced;
	json_int_t samples, methods; // the reading thread's, until the pipe has finished
};

static void job_cleanup(struct job *job)
{
	event_pipe_close(job->pipe);
	g_hash_table_unref(job->resumed);
	record_session_cleanup(&job->record);
}

static void count_event(const struct nettrace_event *event, void *context)
{
	struct job *job = context;
	job->samples += g_str_equal(event->provider, DOTNET_SAMPLE_PROVIDER);
	job->methods += event->id == RUNDOWN_METHOD &&
			g_str_equal(event->provider, DOTNET_RUNDOWN_PROVIDER);
}

static struct error *trace(struct job *job, pid_t pid)
{
	static const struct dotnet_provider providers[] = {
		{ DOTNET_SAMPLE_PROVIDER, 0, LEVEL_INFORMATIONAL, NULL },
		{ DOTNET_RUNTIME_PROVIDER, KEYWORDS_GC_LOADER_JIT, LEVEL_INFORMATIONAL, NULL },
		{ 0 },
	};
	g_autofree char *path = g_build_filename(job->record.folder, "trace.nettrace", NULL);
	struct event_pipe_spec spec = { providers, true, path, count_event, job };
	job->traced = pid;
	return event_pipe_open(pid, &spec, &job->pipe);
}

// Every .NET process of a command waits at its start, so that the first can be traced whole.
static struct error *resume_newcomers(void *context)
{
	struct job *job = context;
	if (!job->record.session.target.program)
		return NULL;
	g_autoptr(GArray) tree = process_with_descendants(job->record.session.target.probe.pid);
	for (guint i = 0; i < tree->len; i++) {
		pid_t pid = g_array_index(tree, pid_t, i);
		struct process_view view;
		if (g_hash_table_contains(job->resumed, GINT_TO_POINTER(pid)) ||
		    !process_view_read(pid, &view) || !dotnet_is_listening(&view))
			continue;
		if (job->pipe)
			job->request->common.warn(
				"only the first .NET process is traced, not process %d", pid);
		else
			TRY(trace(job, pid));
		g_hash_table_add(job->resumed, GINT_TO_POINTER(pid));
		TRY(error_wrap(dotnet_resume(&view), "cannot resume process %d", pid));
	}
	return NULL;
}

static struct error *start(struct job *job)
{
	struct session *session = &job->record.session;
	if (!session->target.program)
		TRY(trace(job, session->target.probe.pid));
	return session_begin(session);
}

static struct error *explain_no_process(void)
{
	if (strlen(g_get_tmp_dir()) > EVENT_PIPE_LONGEST_FOLDER)
		return error_hint(error_new(FAULT_MEASURE, "no .NET process could be reached: "
							   "TMPDIR is too long for its socket"),
				  EVENT_PIPE_FOLDER_RULE ": set TMPDIR=/tmp");
	return error_hint(error_new(FAULT_MEASURE, "the command started no .NET process"),
			  "leave out --nettrace");
}

static struct error *record(struct job *job, json_t **document, GString *summary)
{
	const struct session *session = &job->record.session;
	struct pump pump = { -1, resume_newcomers, job };
	TRY(record_session_run(&job->record, job->request->duration_ns, pump, TICK_NS));
	SCOPED(error)
	struct error *unfinished = job->pipe ? event_pipe_finish(job->pipe) : explain_no_process();
	TRY(record_session_end(&job->record, summary));
	if (unfinished)
		return g_steal_pointer(&unfinished);
	g_string_append_printf(summary,
			       "trace.nettrace has %s thread samples and %s method names; "
			       "open it with `report`, or in PerfView.\n",
			       quantity_count((double)job->samples).text,
			       quantity_count((double)job->methods).text);
	*document = json_pack("{s{si ss ss? sI sI}}", "nettrace", "pid", job->traced, "stopped_by",
			      session->stopped_by, "command_ended", session->command_ended,
			      "samples", job->samples, "methods", job->methods);
	return reports_write_command(job->record.folder, job->request->common.command_line);
}

struct error *nettrace_job_run(const struct record_request *request, json_t **document,
			       GString *summary)
{
	if (request->common.target.pid == TARGET_EVERYTHING)
		return error_hint(error_new(FAULT_INPUT, "--nettrace traces one .NET process"),
				  "give -p PID or -- COMMAND");
	SCOPED(job)
	struct job job = { .request = request, .resumed = g_hash_table_new(NULL, NULL) };
	g_auto(GStrv) settings = dotnet_suspend_at_start();
	TRY(record_session_open(request, STAGE_RUN, settings, &job.record));
	TRY(artifact_reword(job.record.artifact, start(&job)));
	return record_session_finish(&job.record, record(&job, document, summary));
}
