#include "live/watch/ward.h"

#include "base/clock.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "report/text/crash.h"
#include "runtime/dotnet/generations.h"
#include "runtime/environment.h"

#include <signal.h>

// Ctrl-C reaches the command by itself.
#define OWN_SIGNAL_NS (300 * NS_PER_MS)

static char **make_environment(const struct watch_request *request, const char *scratch)
{
	const struct triggers *triggers = &request->settings.when;
	struct program program = { .is_command = true, .runtime = request->runtime };
	g_auto(GStrv) settings = environment_for(&program, STAGE_RUN);
	char **environment =
		environment_send_maps(environment_apply(g_get_environ(), settings), scratch);
	if (triggers_find(triggers, TRIGGER_CRASH))
		environment = crash_arm(environment);
	const struct trigger *generation = triggers_find(triggers, TRIGGER_GENERATION);
	return generation ? generations_arm(environment, generation, &request->settings)
			  : environment;
}

struct error *ward_open(const struct watch_request *request, struct ward *ward)
{
	*ward = (struct ward){ .target = TARGET_NONE, .started = time(NULL) };
	if (!request->argv)
		return target_attach(request->pid, &ward->target);
	TRY(guardian_scratch_folder(&ward->scratch));
	g_auto(GStrv) environment = make_environment(request, ward->scratch);
	struct target_command command = { .argv = request->argv,
					  .environment = (const char *const *)environment,
					  .output = request->output };
	return target_hold(&command, &ward->target);
}

struct error *ward_release(struct ward *ward)
{
	TRY(target_release(&ward->target));
	ward->is_released = ward->target.is_ours;
	return NULL;
}

static bool ends_by(struct ward *ward, uint64_t deadline_ns, int *status)
{
	bool ended = false;
	error_free(target_wait(&ward->target, deadline_ns, &ended, status));
	return ended;
}

bool ward_await(struct ward *ward, int signal, int *status)
{
	if (!ward->is_released)
		return false;
	if (!signal && ends_by(ward, UINT64_MAX, status))
		return true;
	int latest = interrupt_take();
	if (ends_by(ward, clock_now_ns() + OWN_SIGNAL_NS, status))
		return true;
	// `timeout` signals twice, once by way of the process group.
	interrupt_take();
	kill(ward->target.target.pid, latest ? latest : signal);
	return ends_by(ward, UINT64_MAX, status);
}

void ward_cleanup(struct ward *ward)
{
	target_cleanup(&ward->target);
	guardian_remove_path(ward->scratch);
	g_free(ward->scratch);
}
