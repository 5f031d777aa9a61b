#include "live/record/record_session.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"

struct error *record_session_open(const struct record_request *request, bool suspends_dotnet,
				  struct record_session *session)
{
	*session = (struct record_session){ .request = request, .target = TARGET_NONE };
	TRY(artifact_begin(request->folder, &session->artifact));
	session->folder = artifact_folder(session->artifact);
	if (request->argv) {
		struct guest_spec spec = { request->argv, request->runtime, session->folder,
					   request->echo, suspends_dotnet };
		return artifact_reword(session->artifact,
				       guest_hold(&spec, &session->target, &session->guest));
	}
	if (request->pid != TARGET_EVERYTHING)
		return target_attach(request->pid, &session->target);
	session->target = target_everything();
	return NULL;
}

void record_session_cleanup(struct record_session *session)
{
	guest_close(session->guest);
	target_cleanup(&session->target);
	artifact_close(session->artifact);
}

// A background job that read its terminal would be stopped.
static bool has_keyboard(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);
	return isatty(STDIN_FILENO) && (foreground < 0 || foreground == getpgrp());
}

struct error *record_session_run(struct record_session *session, struct pump pump, uint64_t tick_ns)
{
	uint64_t duration_ns = session->request->duration_ns;
	uint64_t end_ns = duration_ns ? clock_now_ns() + duration_ns : UINT64_MAX;
	fprintf(stderr, "Recording%s%s. %sCtrl-C stops it.\n", duration_ns ? " for " : "",
		duration_ns ? quantity_duration((double)duration_ns).text : "",
		has_keyboard() ? "Enter or " : "");
	while (!session->stopped_by) {
		struct pump output =
			session->guest ? guest_pump(session->guest) : (struct pump){ .fd = -1 };
		struct pollfd fds[] = {
			{ session->target.exit_fd, POLLIN, 0 },
			{ has_keyboard() ? STDIN_FILENO : -1, POLLIN, 0 },
			{ pump.fd, POLLIN, 0 },
			{ output.fd, POLLIN, 0 },
		};
		uint64_t wake_ns = clock_now_ns() + tick_ns;
		SCOPED(error)
		struct error *err = interrupt_poll(fds, G_N_ELEMENTS(fds), MIN(end_ns, wake_ns));
		char line[256];
		if (interrupt_take())
			session->stopped_by = "signal";
		else if (err)
			return g_steal_pointer(&err);
		else if (fds[0].revents)
			session->stopped_by = "exit";
		else if (fds[1].revents && read(STDIN_FILENO, line, sizeof line) > 0)
			session->stopped_by = "enter";
		else if (clock_now_ns() >= end_ns)
			session->stopped_by = "duration";
		TRY(pump.run(pump.context));
		if (output.run)
			TRY(output.run(output.context));
	}
	return NULL;
}

struct error *record_session_end(struct record_session *session, GString *ending, char **how)
{
	*how = NULL;
	if (session->guest) {
		int status;
		TRY(guest_end(session->guest, g_str_equal(session->stopped_by, "signal"), &status));
		*how = child_describe_status(status);
		g_autofree char *crash = g_build_filename(session->folder, "crash.txt", NULL);
		g_string_append_printf(ending, "The command %s%s.\n", *how,
				       access(crash, F_OK) ? "" : ": see crash.txt");
	} else if (g_str_equal(session->stopped_by, "exit")) {
		g_string_append_printf(ending, "Process %d ended.\n", session->target.target.pid);
	}
	// `timeout` signals twice, once by way of the process group.
	interrupt_take();
	return NULL;
}

struct error *record_session_finish(struct record_session *session, struct error *err)
{
	err = err ? artifact_reword(session->artifact, err) : artifact_finish(session->artifact);
	g_autofree char *kept = err ? artifact_fail(session->artifact) : NULL;
	return kept && !err->hint ? error_hint(err, "what was recorded is in %s", kept) : err;
}
