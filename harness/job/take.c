#include "job/take.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"

struct error *take_open(const struct record_request *request, bool suspends_dotnet,
			struct take *take)
{
	*take = (struct take){ .request = request, .quarry = QUARRY_NONE };
	TRY(artifact_begin(request->folder, &take->artifact));
	take->folder = artifact_folder(take->artifact);
	if (request->argv) {
		struct guest_spec spec = { request->argv, request->runtime, take->folder,
					   request->echo, suspends_dotnet };
		return artifact_reword(take->artifact,
				       guest_hold(&spec, &take->quarry, &take->guest));
	}
	if (request->pid != TARGET_EVERYTHING)
		return quarry_attach(request->pid, &take->quarry);
	take->quarry = quarry_everything();
	return NULL;
}

void take_cleanup(struct take *take)
{
	guest_close(take->guest);
	quarry_cleanup(&take->quarry);
	artifact_close(take->artifact);
}

// A background job that read its terminal would be stopped.
static bool has_keyboard(void)
{
	pid_t foreground = tcgetpgrp(STDIN_FILENO);
	return isatty(STDIN_FILENO) && (foreground < 0 || foreground == getpgrp());
}

struct error *take_run(struct take *take, struct pump pump, uint64_t tick_ns)
{
	uint64_t duration_ns = take->request->duration_ns;
	uint64_t end_ns = duration_ns ? clock_now_ns() + duration_ns : UINT64_MAX;
	fprintf(stderr, "Recording%s%s. %sCtrl-C stops it.\n", duration_ns ? " for " : "",
		duration_ns ? quantity_duration((double)duration_ns).text : "",
		has_keyboard() ? "Enter or " : "");
	while (!take->stopped_by) {
		struct pump output =
			take->guest ? guest_pump(take->guest) : (struct pump){ .fd = -1 };
		struct pollfd fds[] = {
			{ take->quarry.exit_fd, POLLIN, 0 },
			{ has_keyboard() ? STDIN_FILENO : -1, POLLIN, 0 },
			{ pump.fd, POLLIN, 0 },
			{ output.fd, POLLIN, 0 },
		};
		uint64_t wake_ns = clock_now_ns() + tick_ns;
		SCOPED(error)
		struct error *err = interrupt_poll(fds, G_N_ELEMENTS(fds), MIN(end_ns, wake_ns));
		char line[256];
		if (interrupt_take())
			take->stopped_by = "signal";
		else if (err)
			return g_steal_pointer(&err);
		else if (fds[0].revents)
			take->stopped_by = "exit";
		else if (fds[1].revents && read(STDIN_FILENO, line, sizeof line) > 0)
			take->stopped_by = "enter";
		else if (clock_now_ns() >= end_ns)
			take->stopped_by = "duration";
		TRY(pump.run(pump.context));
		if (output.run)
			TRY(output.run(output.context));
	}
	return NULL;
}

struct error *take_end(struct take *take, GString *ending, char **how)
{
	*how = NULL;
	if (take->guest) {
		int status;
		TRY(guest_end(take->guest, g_str_equal(take->stopped_by, "signal"), &status));
		*how = child_describe_status(status);
		g_autofree char *crash = g_build_filename(take->folder, "crash.txt", NULL);
		g_string_append_printf(ending, "The command %s%s.\n", *how,
				       access(crash, F_OK) ? "" : ": see crash.txt");
	} else if (g_str_equal(take->stopped_by, "exit")) {
		g_string_append_printf(ending, "Process %d ended.\n", take->quarry.target.pid);
	}
	// `timeout` signals twice, once by way of the process group.
	interrupt_take();
	return NULL;
}

struct error *take_finish(struct take *take, struct error *err)
{
	err = err ? artifact_reword(take->artifact, err) : artifact_finish(take->artifact);
	g_autofree char *kept = err ? artifact_fail(take->artifact) : NULL;
	return kept && !err->hint ? error_hint(err, "what was recorded is in %s", kept) : err;
}
