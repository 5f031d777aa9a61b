#include "live/watch/watch_events.h"

#include "live/target/exit_status.h"
#include "runtime/dotnet/generations.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

static volatile sig_atomic_t signals;

static void note_signal(G_GNUC_UNUSED int number)
{
	__atomic_add_fetch(&signals, 1, __ATOMIC_SEQ_CST);
}

void watch_events_take_signal(void)
{
	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = note_signal, .sa_flags = SA_RESTART },
		  NULL);
}

static struct event_seen *add(struct watch_events *events, GArray *found,
			      const struct trigger *trigger, pid_t pid)
{
	uint64_t now_ns = clock_now_ns();
	struct event_seen event = { *trigger, ++events->count, now_ns,
				    now_ns,   .value = NAN,    .pid = pid };
	g_array_append_val(found, event);
	return &g_array_index(found, struct event_seen, found->len - 1);
}

static const struct trigger *trigger_of(struct watch_events *events,
					const struct watch_context *watch,
					const struct process_exit *ended)
{
	const struct watch_settings *settings = &watch->request->settings;
	const struct trigger *crash = triggers_find(&settings->when, TRIGGER_CRASH);
	// Programs end and kill their own children all the time.
	bool is_principal = settings->match || ended->pid == watch->session.target.probe.pid;
	const struct trigger *exit =
		is_principal ? triggers_find(&settings->when, TRIGGER_EXIT) : NULL;
	if (!crash)
		return exit;
	if (ended->is_known) {
		bool was_killed = WIFSIGNALED(ended->status) && WTERMSIG(ended->status) == SIGKILL;
		return exit_status_is_fault(ended->status) || (is_principal && was_killed) ? crash
											   : exit;
	}
	if (!exit && (is_principal || !events->warned_of_unknown))
		watch->request->common.warn(
			"process %d ended, and the kernel does not tell whether it "
			"crashed; --when exit captures any end",
			ended->pid);
	events->warned_of_unknown = true;
	return exit;
}

void watch_events_of_notices(struct watch_events *events, const struct watch_context *watch,
			     GArray *found)
{
	const struct trigger *generation =
		triggers_find(&watch->request->settings.when, TRIGGER_GENERATION);
	for (pid_t pid; generation && generations_next(watch->session.target.scratch, &pid);)
		add(events, found, generation, pid);

	const struct trigger signal = { .kind = TRIGGER_SIGNAL,
					.text = trigger_names[TRIGGER_SIGNAL] };
	for (int left = __atomic_exchange_n(&signals, 0, __ATOMIC_SEQ_CST); left; left--)
		add(events, found, &signal, process_tree_highest(watch->tree, TRIGGER_SIGNAL));

	for (struct process_exit ended; process_tree_next_exit(watch->tree, &ended);) {
		const struct trigger *trigger = trigger_of(events, watch, &ended);
		if (!trigger)
			continue;
		struct event_seen *event = add(events, found, trigger, ended.pid);
		event->has_status = ended.is_known;
		event->status = ended.status;
	}
}

void watch_events_of_figures(struct watch_events *events, const struct watch_context *watch,
			     GArray *found)
{
	const struct watch_settings *settings = &watch->request->settings;
	struct trigger_reading reading = trigger_poller_read(watch->poller);
	struct event_seen *event = NULL;
	for (unsigned i = 0; i < settings->when.count; i++) {
		const struct trigger *trigger = &settings->when.items[i];
		if (trigger->kind >= TRIGGER_FIGURES)
			continue;
		struct crossing *crossing = &events->crossings[i];
		// A process that is not there is not idle, nor is it being throttled.
		bool is_moot = !reading.usage.living &&
			       (trigger->is_floor || trigger->kind >= TRIGGER_STEAL);
		double value = is_moot ? NAN : reading.figures[trigger->kind];
		if (!crossing_read(crossing, trigger, settings->for_ns, reading.time_ns, value) ||
		    event)
			continue;
		event = add(events, found, trigger,
			    process_tree_highest(watch->tree, trigger->kind));
		event->value = value;
		event->time_ns = reading.time_ns;
		event->began_ns = crossing->began_ns;
		event->earlier_ended_ns = crossing->earlier_ended_ns;
	}
}
