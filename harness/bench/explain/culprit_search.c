#include "bench/explain/culprit_search.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "bench/explain/culprit_lines.h"
#include "bench/explain/stacks_folder.h"
#include "bench/passes/sample_pass.h"
#include "bench/timing/same_code.h"
#include "bench/worker/cpus.h"
#include "model/sites.h"
#include "probe/access.h"
#include "runtime/runtime.h"

#include <string.h>

// Twice a profile's: what that costs, it costs both sides alike, and only shares are used.
#define FREQUENCY_HZ 9999
// Sides that run alone may have timers, whose share grows when sampling slows the rest.
#define SOLO_FREQUENCY_HZ 1499
// Long enough that few samples fall in the handing over.
#define TURN_NS 2e6
// With n samples a side, a gain of g of the whole in a fifth of it stands g * sqrt(2.5 n) standard
// errors high. This many over g squared makes that six.
#define SAMPLES_FOR_A_WHOLE_CHANGE 15
#define USUAL_LIMIT_NS (10 * NS_PER_S)
#define SHORTEST_LIMIT_NS (2 * NS_PER_S)
// How much of a change must lie outside the samples before that is said.
#define NOTABLE_SHARE 0.33
#define NEGLIGIBLE_SHARE 0.05

struct culprit_search {
	struct pair_plan *plan;
	const struct settings *settings;
	struct case_change *change;
	enum profile_kind kind;
	double samples_wanted; // of each side
	uint64_t limit_ns;

	const struct launch *timed[SIDES];
	struct launch *launches[SIDES];
	struct pair pair;
	struct profile *profiles[SIDES];
	struct artifact *artifacts[SIDES];
	struct sample_pass *passes[SIDES];
};

static void culprit_search_cleanup(struct culprit_search *search)
{
	for (enum side side = BASE; side < SIDES; side++) {
		sample_pass_close(search->passes[side]);
		artifact_close(search->artifacts[side]);
	}
	pair_cleanup(&search->pair);
	for (enum side side = BASE; side < SIDES; side++) {
		pair_plan_set_launch(search->plan, side, search->timed[side]);
		launch_free(search->launches[side]);
		profile_free(search->profiles[side]);
	}
}

static struct error *start(struct culprit_search *search, enum side side, uint64_t usual_hz)
{
	const struct settings *settings = search->settings;
	struct sampler_spec spec = { .kind = search->kind,
				     .clock = settings->profile.clock,
				     .frequency_hz = settings->profile.frequency_hz,
				     .stack_size = settings->profile.stack_size,
				     .shares_memory = true };
	if (!spec.frequency_hz)
		spec.frequency_hz = sampler_safe_frequency(
			"", search->kind == PROFILE_WALL ? SOLO_FREQUENCY_HZ : usual_hz);
	cpus_avoid(&search->plan->cpus);
	TRY(stacks_folder_begin(search->change, side, &search->artifacts[side]));
	return sample_pass_start(search->pair.workers[side], spec,
				 artifact_folder(search->artifacts[side]), &search->passes[side]);
}

static struct error *keep(struct culprit_search *search, enum side side)
{
	struct case_change *change = search->change;
	struct measurement *measurement = change->sides[side];
	TRY(sample_pass_finish(search->passes[side], NULL, &search->profiles[side],
			       &measurement->sampling));
	return stacks_folder_finish(search->artifacts[side], search->launches[side], side,
				    search->profiles[side], measurement);
}

static double samples_of(const struct culprit_search *search, enum side side)
{
	return (double)sample_pass_samples(search->passes[side]);
}

// Both schedules cover the horizon at least, or they could miss a late cost.
static struct error *sample_in_turns(struct culprit_search *search)
{
	TRY(pair_open(search->plan, &search->pair));
	for (enum side side = BASE; side < SIDES; side++)
		TRY(start(search, side, FREQUENCY_HZ));
	struct turn_plan turns = pair_plan_turns(search->plan, TURN_NS);
	uint64_t deadline_ns = clock_now_ns() + search->limit_ns;
	for (uint64_t round = 0;
	     round < turns.rounds || (samples_of(search, BASE) + samples_of(search, HEAD) <
					      SIDES * search->samples_wanted &&
				      clock_now_ns() < deadline_ns);
	     round++) {
		enum side side = side_at_random();
		for (int i = 0; i < SIDES; i++, side = side_other(side)) {
			struct batch batch;
			TRY(sample_pass_run(search->passes[side], turns.sizes[side], &batch));
			worker_suspend(search->pair.workers[side]);
		}
	}
	TRY(keep(search, BASE));
	return keep(search, HEAD);
}

static struct error *sample_alone(struct culprit_search *search, enum side side)
{
	struct solo_run *solo = &search->plan->solo[side];
	TRY(solo_run_start(solo, &search->pair.workers[side]));
	TRY(start(search, side, SOLO_FREQUENCY_HZ));
	// A timer catches up on the time that it took to start sampling.
	TRY(sample_pass_skip(search->passes[side], solo_run_brief_warm_up(solo)));
	uint64_t deadline_ns = clock_now_ns() + search->limit_ns / SIDES;
	struct batch batch;
	do
		TRY(sample_pass_run(search->passes[side], solo->iterations, &batch));
	while (samples_of(search, side) < search->samples_wanted && clock_now_ns() < deadline_ns);
	return keep(search, side);
}

static double off_cpu_ns(const struct timed_change *timing, const struct case_change *change,
			 enum side side)
{
	return fmax(change->sides[side]->ns_per_op - timing->cpu_ns_per_op[side], 0);
}

// The part of the change that is in sleeps or waits, if that is notable; or 0.
static double waited_gain_ns(const struct timed_change *timing, const struct case_change *change)
{
	double gained_ns = change->sides[BASE]->ns_per_op * change->change.value;
	double waited_ns = off_cpu_ns(timing, change, HEAD) - off_cpu_ns(timing, change, BASE);
	return !case_change_had_other_load(change) && waited_ns / gained_ns > NOTABLE_SHARE
		       ? waited_ns
		       : 0;
}

// CPU times that were taken apart drift against each other, which would pass for a small culprit.
static bool is_mostly_a_wait(const struct timed_change *timing, const struct case_change *change)
{
	double gained_ns = change->sides[BASE]->ns_per_op * change->change.value;
	double on_cpu_ns = timing->cpu_ns_per_op[HEAD] - timing->cpu_ns_per_op[BASE];
	// Load stretches the elapsed gain, so that even a large one on the CPU is a small part of
	// it.
	if (case_change_had_other_load(change) &&
	    on_cpu_ns / copysign(timing->cpu_ns_per_op[BASE], gained_ns) > NOTABLE_SHARE)
		return false;
	return fabs(on_cpu_ns / gained_ns) <
	       (timing->schedule == SCHEDULE_SOLO ? NOTABLE_SHARE : NEGLIGIBLE_SHARE);
}

// The samples give shares. What they are shares of comes from the timed pairs, which is far more
// exact; and the part of the change that they cannot show is said in words.
static void weigh(const struct timed_change *timing, enum profile_kind kind,
		  struct case_change *change)
{
	double kernel_ns[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		const struct measurement *measurement = change->sides[side];
		const struct profile *profile = change->profiles[side];
		double whole_ns = timing->cpu_ns_per_op[side];
		// A command's processes may wait for one another, and so add up to more than its
		// time.
		if (kind == PROFILE_WALL)
			whole_ns =
				measurement->is_command
					? (double)profile->weight / measurement->sampling.iterations
					: measurement->ns_per_op;
		kernel_ns[side] = whole_ns * (kind == PROFILE_WALL
						      ? sites_share_of(profile, FRAME_UNSEEN_KERNEL)
						      : fmax(measurement->sampling.unseen, 0));
		change->sampled_ns_per_op[side] =
			whole_ns - (kind == PROFILE_WALL ? 0 : kernel_ns[side]);
	}
	double gained_ns = change->sides[BASE]->ns_per_op * change->change.value;
	double waited_ns = waited_gain_ns(timing, change),
	       kernel = kernel_ns[HEAD] - kernel_ns[BASE];
	if (waited_ns)
		case_change_explain(change, "%s of it is off the CPU, in sleeps or waits%s.",
				    quantity_duration(fabs(waited_ns)).text,
				    kind == PROFILE_WALL ? "" : ", which samples do not show");
	if (kernel / gained_ns > NOTABLE_SHARE)
		case_change_explain(change,
				    "%s of it is in the kernel, which this user may not sample.",
				    quantity_duration(fabs(kernel)).text);
}

// With no debug information, the function that changed may be hidden inside the one named.
static void warn_of_hidden_inlining(struct case_change *change)
{
	if (!change->culprits->len || change->sides[HEAD]->runtime != RUNTIME_NATIVE)
		return;
	const char *name = g_array_index(change->culprits, struct culprit, 0).function;
	const struct profile *profile = change->profiles[HEAD];
	bool is_own = false;
	for (guint i = 0; i < profile->frames->len; i++) {
		const struct frame *frame = &g_array_index(profile->frames, struct frame, i);
		const struct function *function = profile_function(profile, frame->function);
		if (function->name != name)
			continue;
		if (frame->file)
			return;
		is_own |= function->origin == ORIGIN_NATIVE && !function->unnamed &&
			  *function->module != '[' && *name != '[' &&
			  !strstr(function->module, ".so.");
	}
	if (is_own)
		case_change_explain(
			change, "The first culprit was built without -g, so code that was inlined "
				"into it counts as its own. Build it with $HOT_PATH_CFLAGS.");
}

// The plan has the launches that can be sampled until the search is cleaned up.
static struct error *sample(struct culprit_search *search, enum schedule schedule)
{
	struct pair_plan *plan = search->plan;
	for (enum side side = BASE; side < SIDES; side++) {
		search->timed[side] = plan->launches[side];
		search->launches[side] = sample_pass_launch(search->timed[side], search->kind);
		pair_plan_set_launch(plan, side, search->launches[side]);
	}
	if (schedule == SCHEDULE_TURNS)
		return sample_in_turns(search);
	TRY(sample_alone(search, BASE));
	return sample_alone(search, HEAD);
}

static struct error *search_in(struct culprit_search search, const struct timed_change *timing)
{
	SCOPED(culprit_search) struct culprit_search own = search;
	struct case_change *change = own.change;
	TRY(sample(&own, timing->schedule));
	const char *roots[SIDES];
	const struct module_set *modules[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		change->profiles[side] = culprit_lines_view(
			own.profiles[side], &change->sides[side]->sampling, METRIC_TIME);
		roots[side] = own.launches[side]->bench_case->program->root;
		modules[side] = sample_pass_modules(own.passes[side]);
	}
	weigh(timing, own.kind, change);
	if (own.kind == PROFILE_CPU)
		same_code_explain((const struct profile *const *)own.profiles, modules, change);
	if (own.kind == PROFILE_WALL || !is_mostly_a_wait(timing, change))
		culprit_lines_rank(change, METRIC_TIME, roots);
	warn_of_hidden_inlining(change);
	return NULL;
}

struct error *culprit_search_run(struct pair_plan *plan, struct timed_change timed,
				 const struct settings *settings, const char *artifact_base,
				 struct case_change *change)
{
	const struct timed_change *timing = &timed;
	TRY(access_check(NULL));
	TRY(stacks_folder_make(artifact_base, PROFILE_CPU, change));
	uint64_t budget_ns = settings->compare.budget_ns;
	struct culprit_search search = {
		.plan = plan,
		.settings = settings,
		.change = change,
		.kind = PROFILE_WALL,
		.samples_wanted = fmax(SAMPLES_FOR_A_WHOLE_CHANGE / pow(change->change.value, 2),
				       SAMPLES_WANTED),
		.limit_ns = budget_ns ? MAX(budget_ns, SHORTEST_LIMIT_NS) : USUAL_LIMIT_NS,
	};
	// If the cost differs over a process's life, shares from past the horizon would mislead.
	if (fabs(timing->start_change / change->change.value - 1) > NOTABLE_SHARE)
		search.samples_wanted = 0;
	if (waited_gain_ns(timing, change)) {
		// Where the host or the runtime hides waits, the time on the CPU may still tell
		// something.
		const struct program *program = plan->launches[HEAD]->bench_case->program;
		struct error *err = runtime_check_program_kind(program, PROFILE_WALL)
					    ?: search_in(search, timing);
		if (!err || interrupt_signal())
			return err;
		error_free(err);
	}
	search.kind = PROFILE_CPU;
	return search_in(search, timing);
}
