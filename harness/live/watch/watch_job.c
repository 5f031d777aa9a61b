#include "live/watch/watch_job.h"

#include "base/file.h"
#include "base/text.h"
#include "live/watch/event_text.h"
#include "live/watch/freeze.h"
#include "live/watch/watch_events.h"
#include "probe/access.h"
#include "probe/cgroup.h"
#include "runtime/dotnet/generations.h"

#include <math.h>

// A capture's period starts a little before the tick that finds its event.
#define SLACK_NS NS_PER_S

struct job {
	const struct watch_request *request;
	struct watch_context watch;
	struct watch_events events;
	GQueue pending; // of struct capture, which are recording past their triggers
	uint64_t begun, passed;
	json_t *captures;
};

static void disarm(struct job *job)
{
	g_queue_clear_full(&job->pending, (GDestroyNotify)capture_free);
	g_clear_pointer(&job->watch.recorder, flight_recorder_close);
	g_clear_pointer(&job->watch.poller, trigger_poller_close);
	g_clear_pointer(&job->watch.tree, process_tree_free);
}

static void job_cleanup(struct job *job)
{
	disarm(job);
	session_cleanup(&job->watch.session);
	json_decref(job->captures);
}

static uint64_t memory_ns(const struct watch_settings *settings)
{
	return settings->before_ns + settings->for_ns + settings->after_ns + SLACK_NS;
}

static struct error *start_trace(struct job *job)
{
	struct watch_context *watch = &job->watch;
	SCOPED(error) struct error *refused = access_check(&watch->sees_kernel);
	if (!refused)
		return flight_recorder_open(&job->request->settings, &watch->session, watch->tree,
					    &watch->recorder);
	const struct triggers *triggers = &job->request->settings.when;
	if (triggers->count > 1 || !triggers_find(triggers, TRIGGER_GENERATION))
		return g_steal_pointer(&refused);
	job->request->common.warn("%s; a capture will hold .NET's own trace alone",
				  refused->message);
	return NULL;
}

static void announce(const struct job *job)
{
	const struct watch_settings *settings = &job->request->settings;
	g_autoptr(GString) line = g_string_new(NULL);
	for (unsigned i = 0; i < settings->when.count; i++) {
		const struct trigger *trigger = &settings->when.items[i];
		if (trigger->kind == TRIGGER_SIGNAL)
			continue;
		g_string_append(line, trigger->text);
		if (settings->for_ns && trigger->kind < TRIGGER_FIGURES)
			g_string_append_printf(line, " for %s",
					       quantity_duration((double)settings->for_ns).text);
		g_string_append(line, ", or ");
	}
	g_autofree char *title = text_printable(job->request->common.title);
	fprintf(stderr, "Armed: watching %s for %sSIGUSR1 to process %d.\n", title, line->str,
		getpid());
}

static struct error *arm(struct job *job)
{
	const struct watch_settings *settings = &job->request->settings;
	struct watch_context *watch = &job->watch;
	const struct trigger *generation = triggers_find(&settings->when, TRIGGER_GENERATION);
	g_auto(GStrv) armed = generation ? generations_arm(generation, settings) : NULL;
	struct target_options options = { .notes_crashes =
						  triggers_find(&settings->when, TRIGGER_CRASH),
					  .settings = armed };
	TRY(session_open(&job->request->common, options, &watch->session));
	file_allow_many();
	pid_t pid = watch->session.target.probe.pid;
	// .NET takes its own dumps.
	if (settings->capture & CAPTURE_DUMP && !generation)
		TRY(freeze_check(pid));
	watch->tree = process_tree_new(pid, settings->match);
	if (settings->capture & CAPTURE_TRACE)
		TRY(start_trace(job));
	TRY(trigger_poller_open(watch->tree, pid, &settings->when, memory_ns(settings),
				&watch->poller));
	if (triggers_find(&settings->when, TRIGGER_THROTTLED) &&
	    isinf(cgroup_read("", pid).cpu_limit))
		job->request->common.warn(
			"no CPU limit is seen on process %d, so it may never be throttled", pid);
	announce(job);
	return session_begin(&watch->session);
}

static struct error *answer(struct job *job, GArray *found)
{
	const struct watch_settings *settings = &job->request->settings;
	for (guint i = 0; i < found->len && job->begun < settings->count; i++) {
		const struct event_seen *event = &g_array_index(found, struct event_seen, i);
		// .NET has done its own skipping.
		bool passes =
			job->passed < settings->skip && event->trigger.kind != TRIGGER_GENERATION;
		g_autofree char *heading = event_text_heading(event);
		fprintf(stderr, "Event %lu: %s; %s.\n", event->occurrence, heading,
			passes ? "letting it pass" : "capturing");
		job->passed += passes;
		if (passes)
			continue;
		struct capture *capture;
		TRY(capture_begin(&job->watch, event, ++job->begun, &capture));
		g_queue_push_tail(&job->pending, capture);
	}
	g_array_set_size(found, 0);
	return NULL;
}

static struct error *drain(struct job *job)
{
	uint64_t now_ns = clock_now_ns();
	uint64_t needed_ns = now_ns - MIN(now_ns, memory_ns(&job->request->settings));
	for (const GList *link = job->pending.head; link; link = link->next)
		needed_ns = MIN(needed_ns, capture_period(link->data).from_ns);
	return job->watch.recorder ? flight_recorder_drain(job->watch.recorder, needed_ns) : NULL;
}

static struct error *finish_due(struct job *job)
{
	while (job->pending.head &&
	       (job->watch.session.stopped_by ||
		clock_now_ns() >= capture_period(job->pending.head->data).to_ns)) {
		TRY(drain(job));
		SCOPED(capture) struct capture *capture = g_queue_pop_head(&job->pending);
		g_autoptr(GString) summary = g_string_new("\n");
		json_t *document;
		TRY(capture_finish(capture, summary, &document));
		json_array_append_new(job->captures, document);
		if (job->request->tell)
			TRY(job->request->tell(summary));
	}
	return NULL;
}

static struct error *keep_up(void *context, bool is_tick)
{
	struct job *job = context;
	struct session *session = &job->watch.session;
	g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(struct event_seen));
	TRY(drain(job));
	// A trace tells of new processes by itself.
	if (is_tick && !job->watch.recorder)
		process_tree_search_recent(job->watch.tree);
	// Answered first, because a reading makes the process tree forget those that have ended.
	watch_events_of_notices(&job->events, &job->watch, found);
	TRY(answer(job, found));
	if (is_tick && !session->stopped_by)
		watch_events_of_figures(&job->events, &job->watch, found);
	TRY(answer(job, found));
	TRY(finish_due(job));
	if (!session->stopped_by && json_array_size(job->captures) == job->request->settings.count)
		session->stopped_by = "count";
	return NULL;
}

static struct error *keep_watch(struct job *job)
{
	struct watch_context *watch = &job->watch;
	struct session_loop loop = {
		.fds = { { process_tree_fd(watch->tree), POLLIN, 0 },
			 { watch->recorder ? flight_recorder_fd(watch->recorder) : -1, POLLIN,
			   0 } },
		.tick_ns = TRIGGER_POLLER_TICK_NS,
		.step = keep_up,
		.context = job,
	};
	return session_run(&watch->session, &loop);
}

static void explain_silence(const struct job *job, GString *closing)
{
	const struct watch_request *request = job->request;
	const struct watch_settings *settings = &request->settings;
	struct quantity_text elapsed =
		quantity_duration(session_seconds(&job->watch.session) * NS_PER_S);
	if (job->passed)
		g_string_append_printf(closing,
				       "Nothing fired in %s but the %lu that --skip let pass, so "
				       "there is no capture.\n",
				       elapsed.text, job->passed);
	else
		g_string_append_printf(closing, "Nothing fired in %s, so there is no capture.\n",
				       elapsed.text);
	const char *doubt =
		triggers_find(&settings->when, TRIGGER_GENERATION)
			? generations_warning(job->watch.session.target.scratch, settings->capture)
			: NULL;
	if (!process_tree_ever_matched(job->watch.tree))
		request->common.warn("no process was seen whose command line starts with \"%s\"",
				     settings->match);
	else if (doubt)
		request->common.warn("%s", doubt);
}

// A command may run on for long, so a failure is told at once.
static struct error *end(struct session *session, const struct error *failure, GString *closing)
{
	const struct target *target = &session->target;
	bool is_running = target->program && !target_has_ended(target);
	if (is_running && failure)
		session->request->warn("%s", failure->message);
	if (is_running && !session->signal)
		fprintf(stderr, "Disarmed; waiting for the command to end.\n");
	TRY(session_end(session, closing));
	if (!session->command_ended)
		g_string_append_printf(closing, "Process %d %s.\n", target->probe.pid,
				       target_has_ended(target) ? "has ended" : "is left running");
	return NULL;
}

struct error *watch_job_run(const struct watch_request *request, json_t **document,
			    GString *closing)
{
	watch_events_take_signal();
	TRY(capture_check(request));
	SCOPED(job)
	struct job job = { .request = request, .watch.request = request, .captures = json_array() };
	TRY(arm(&job));
	struct session *session = &job.watch.session;
	SCOPED(error) struct error *err = keep_watch(&job);
	double seconds = session_seconds(session);
	if (!err && !json_array_size(job.captures))
		explain_silence(&job, closing);
	disarm(&job);
	TRY(end(session, err, closing));
	if (!err)
		*document = json_pack("{si sO sI sf ss ss?}", "pid", session->target.probe.pid,
				      "captures", job.captures, "skipped", (json_int_t)job.passed,
				      "seconds", seconds, "stopped_by", session->stopped_by,
				      "command_ended", session->command_ended);
	return g_steal_pointer(&err);
}
