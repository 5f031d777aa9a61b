#include "live/record/record_session.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"

struct error *record_session_open(const struct record_request *request, enum stage stage,
				  char **settings, struct record_session *record)
{
	TRY(artifact_begin(request->common.folder, &record->artifact));
	record->folder = artifact_folder(record->artifact);
	struct target_options options = { record->folder, .notes_crashes = true, stage, settings };
	return artifact_reword(record->artifact,
			       session_open(&request->common, options, &record->session));
}

void record_session_cleanup(struct record_session *record)
{
	session_cleanup(&record->session);
	artifact_close(record->artifact);
}

// A background job that read its terminal would be stopped.
static bool has_keyboard(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);
	return isatty(STDIN_FILENO) && (foreground < 0 || foreground == getpgrp());
}

struct run {
	struct session *session;
	struct session_loop loop;
	struct pump pump;
};

static struct error *step(void *context, G_GNUC_UNUSED bool is_tick)
{
	struct run *run = context;
	struct pollfd *keyboard = &run->loop.fds[1];
	char line[256];
	if (!run->session->stopped_by && keyboard->revents &&
	    read(STDIN_FILENO, line, sizeof line) > 0)
		run->session->stopped_by = "enter";
	keyboard->fd = has_keyboard() ? STDIN_FILENO : -1;
	return run->pump.run(run->pump.context);
}

struct error *record_session_run(struct record_session *record, uint64_t duration_ns,
				 struct pump pump, uint64_t tick_ns)
{
	fprintf(stderr, "Recording%s%s. %sCtrl-C stops it.\n", duration_ns ? " for " : "",
		duration_ns ? quantity_duration((double)duration_ns).text : "",
		has_keyboard() ? "Enter or " : "");
	struct run run = { &record->session, .pump = pump };
	run.loop = (struct session_loop){
		.fds = { { pump.fd, POLLIN, 0 },
			 { has_keyboard() ? STDIN_FILENO : -1, POLLIN, 0 } },
		.tick_ns = tick_ns,
		.end_ns = duration_ns ? clock_now_ns() + duration_ns : 0,
		.step = step,
		.context = &run,
	};
	return session_run(&record->session, &run.loop);
}

struct error *record_session_end(struct record_session *record, GString *text)
{
	struct session *session = &record->session;
	TRY(session_end(session, text));
	if (!session->target.program && g_str_equal(session->stopped_by, "exit"))
		g_string_append_printf(text, "Process %d ended.\n", session->target.probe.pid);
	// `timeout` signals twice, once by way of the process group.
	interrupt_take();
	return NULL;
}

struct error *record_session_finish(struct record_session *record, struct error *err)
{
	err = err ? artifact_reword(record->artifact, err) : artifact_finish(record->artifact);
	g_autofree char *kept = err ? artifact_fail(record->artifact) : NULL;
	return kept && !err->hint ? error_hint(err, "what was recorded is in %s", kept) : err;
}
