#include "live/target/session.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "probe/host.h"
#include "runtime/environment.h"

struct error *session_open(const struct session_request *request, struct target_options options,
			   struct session *session)
{
	*session = (struct session){ .request = request, .namer = namer_new(request->warn) };
	return target_open(&request->target, options, &session->target);
}

void session_cleanup(struct session *session)
{
	namer_close(session->namer);
	target_cleanup(&session->target);
}

struct error *session_begin(struct session *session)
{
	session->load = host_load_read("");
	session->began_ns = clock_now_ns();
	return target_release(&session->target);
}

double session_seconds(const struct session *session)
{
	return (double)(clock_now_ns() - session->began_ns) / NS_PER_S;
}

void session_read_host(const struct session *session, struct host *host)
{
	host_read("", host);
	host->load = host_load_between(session->load, host_load_read(""));
}

struct error *session_run(struct session *session, struct session_loop *loop)
{
	uint64_t end_ns = loop->end_ns ? loop->end_ns : UINT64_MAX;
	for (uint64_t tick_ns = clock_now_ns() + loop->tick_ns; !session->stopped_by;) {
		TRY(target_poll(&session->target, loop->fds, MIN(tick_ns, end_ns)));
		uint64_t now_ns = clock_now_ns();
		bool is_tick = now_ns >= tick_ns;
		if (is_tick)
			tick_ns = now_ns + loop->tick_ns;

		// A step may be saving the only capture that there will ever be.
		interrupt_hold(true);
		session->signal = interrupt_take();
		if (session->signal)
			session->stopped_by = "signal";
		else if (target_has_ended(&session->target))
			session->stopped_by = "exit";
		else if (now_ns >= end_ns)
			session->stopped_by = "duration";
		struct error *err = loop->step(loop->context, is_tick);
		interrupt_hold(false);
		TRY(err);
	}
	return NULL;
}

struct error *session_end(struct session *session, GString *text)
{
	struct target *target = &session->target;
	if (!target->program)
		return NULL;
	bool was_stopped = target->log_folder && !target_has_ended(target);
	if (target->log_folder)
		TRY(target_stop(target, session->signal));
	else if (!target_await(target, session->signal))
		return NULL;
	g_autofree char *how = child_describe_status(target->child.status);
	session->command_ended = text_intern(how);
	int status = target->child.status;
	if (session->request->command_code && !was_stopped)
		*session->request->command_code =
			WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	bool has_crashed = target->log_folder && folder_holds(target->log_folder, "crash.txt");
	g_string_append_printf(text, "The command %s%s.\n", how,
			       has_crashed ? ": see crash.txt" : "");
	return NULL;
}

void session_name_process(struct session *session, pid_t pid)
{
	if (session->target.program || pid <= 0)
		return;
	// Whoever records the machine has not asked for every service on it to be spoken to.
	if (session->target.probe.pid == TARGET_EVERYTHING &&
	    naming_inspect(pid).state == NAMING_ON_DEMAND)
		session->request->warn("process %d writes no perf map, so its generated code has "
				       "no names; record -p %d switches one on",
				       pid, pid);
	else
		namer_add(session->namer, pid);
}

struct error *session_keep_maps(struct session *session, pid_t pid, const char *folder)
{
	const struct target *target = &session->target;
	session_name_process(session, pid);
	if (!target->program)
		return NULL;
	if (!session->command_ended)
		naming_request_snapshot(pid);
	return environment_keep_maps(target->scratch, NULL, target->started, pid, folder);
}
