#include "bench/compare/culprit_search.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/passes/sample_pass.h"
#include "bench/worker/cpus.h"
#include "model/interpreted.h"
#include "probe/access.h"
#include "report/reports.h"
#include "stats/culprits.h"
#include "store/artifact.h"
#include "store/destination.h"
#include "trace/symbols/placement.h"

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

struct culprit_search {
	struct pairing *pairing;
	const struct settings *settings;
	struct case_change *change;
	const char *folder;
	double samples_wanted; // of each side
	uint64_t limit_ns;

	struct pair pair;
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
}

// Named as a profile of the case would be, less its iterations.
static struct error *make_folder(const char *artifact_base, const struct case_change *change,
				 char **folder)
{
	struct artifact_name name = { .operation = change->operation,
				      .scenario = change->scenario };
	g_autofree char *stem = artifact_stem(&name);
	g_autofree char *parent = g_build_filename(artifact_base, ".artifacts", "compare", NULL);
	*folder = g_build_filename(parent, stem, NULL);

	// A comparison leaves `git status` as it found it.
	TRY(destination_make_parent(parent));
	g_autoptr(GString) everything = g_string_new("*\n");
	return file_write_in(parent, ".gitignore", everything);
}

static struct error *start(struct culprit_search *search, enum side side, uint64_t usual_hz)
{
	const struct settings *settings = search->settings;
	uint64_t highest = sampler_highest_frequency();
	struct sampler_spec spec = { .frequency_hz = settings->profile.frequency_hz,
				     .stack_size = settings->profile.stack_size,
				     .shares_memory = true };
	if (!spec.frequency_hz)
		spec.frequency_hz = MIN(usual_hz, highest);
	cpus_avoid(&search->pairing->cpus);
	g_autofree char *path = g_build_filename(search->folder, side_names[side], NULL);
	TRY(artifact_begin(path, &search->artifacts[side]));
	return sample_pass_start(search->pair.workers[side], spec,
				 artifact_folder(search->artifacts[side]), &search->passes[side]);
}

static struct error *keep(struct culprit_search *search, enum side side)
{
	struct case_change *change = search->change;
	struct measurement *measurement = change->sides[side];
	TRY(sample_pass_finish(search->passes[side], &change->profiles[side],
			       &measurement->sampling));
	g_autofree char *title =
		g_strdup_printf("%s/%s, %s", change->operation, change->scenario, side_names[side]);
	struct subject subject = {
		.title = title,
		.profile = change->profiles[side],
		.measurement = measurement,
		.source_root = search->pairing->launches[side]->bench_case->program->root,
	};
	TRY(reports_write(artifact_folder(search->artifacts[side]), &subject));
	return artifact_finish(search->artifacts[side]);
}

static double samples_of(const struct culprit_search *search, enum side side)
{
	return (double)sample_pass_samples(search->passes[side]);
}

// Both schedules cover the horizon at least, or they could miss a late cost.
static struct error *sample_in_turns(struct culprit_search *search)
{
	TRY(pair_open(search->pairing, &search->pair));
	for (enum side side = BASE; side < SIDES; side++)
		TRY(start(search, side, FREQUENCY_HZ));
	struct turn_plan plan = pairing_turns(search->pairing, TURN_NS);
	uint64_t deadline_ns = clock_now_ns() + search->limit_ns;
	for (uint64_t round = 0;
	     round < plan.rounds || (samples_of(search, BASE) + samples_of(search, HEAD) <
					     SIDES * search->samples_wanted &&
				     clock_now_ns() < deadline_ns);
	     round++) {
		enum side side = side_at_random();
		for (int i = 0; i < SIDES; i++, side = side_other(side)) {
			struct batch batch;
			TRY(sample_pass_run(search->passes[side], plan.sizes[side], &batch));
			worker_suspend(search->pair.workers[side]);
		}
	}
	TRY(keep(search, BASE));
	return keep(search, HEAD);
}

static struct error *sample_alone(struct culprit_search *search, enum side side)
{
	struct solo_run *solo = &search->pairing->solo[side];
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

// CPU times that were taken apart drift against each other, which would pass for a small culprit.
static bool is_mostly_a_wait(const struct paired_run_outcome *outcome,
			     const struct case_change *change)
{
	double gained_ns = change->sides[BASE]->ns_per_op * change->change.value;
	double on_cpu_ns = outcome->cpu_ns_per_op[HEAD] - outcome->cpu_ns_per_op[BASE];
	return outcome->schedule == SCHEDULE_SOLO && fabs(on_cpu_ns / gained_ns) < NOTABLE_SHARE;
}

// The samples give shares. What they are shares of comes from the timed pairs, which is far more
// exact; and the part of the change that they cannot show is said in words.
static void weigh(const struct paired_run_outcome *outcome, struct case_change *change)
{
	double off_cpu_ns[SIDES], kernel_ns[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		const struct measurement *measurement = change->sides[side];
		double cpu_ns = outcome->cpu_ns_per_op[side];
		off_cpu_ns[side] = fmax(measurement->ns_per_op - cpu_ns, 0);
		kernel_ns[side] = cpu_ns * fmax(measurement->sampling.unseen, 0);
		change->sampled_ns_per_op[side] = cpu_ns - kernel_ns[side];
	}
	double gained_ns = change->sides[BASE]->ns_per_op * change->change.value;
	double off_cpu = off_cpu_ns[HEAD] - off_cpu_ns[BASE],
	       kernel = kernel_ns[HEAD] - kernel_ns[BASE];
	if (!case_change_had_other_load(change) && off_cpu / gained_ns > NOTABLE_SHARE)
		case_change_explain(
			change,
			"%s of it is off the CPU, in sleeps or waits, which samples do not show.",
			quantity_duration(fabs(off_cpu)).text);
	if (kernel / gained_ns > NOTABLE_SHARE)
		case_change_explain(change,
				    "%s of it is in the kernel, which this user may not sample.",
				    quantity_duration(fabs(kernel)).text);
}

// Or the interpreter's loop would be named for every change.
static void see_past_interpreter(struct case_change *change)
{
	for (enum side side = BASE; side < SIDES; side++) {
		struct profile *view = interpreted_profile(change->profiles[side]);
		if (view) {
			profile_free(change->profiles[side]);
			change->profiles[side] = view;
		}
	}
}

// With no debug information, the function that changed may be hidden inside the one named.
static void warn_of_hidden_inlining(struct case_change *change)
{
	if (!change->culprits->len)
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

struct error *culprit_search_run(struct pairing *pairing, const struct paired_run_outcome *outcome,
				 const struct settings *settings, const char *artifact_base,
				 struct case_change *change)
{
	TRY(access_check(NULL));
	g_autofree char *folder = NULL;
	TRY(make_folder(artifact_base, change, &folder));
	uint64_t budget_ns = settings->compare.budget_ns;
	SCOPED(culprit_search)
	struct culprit_search search = {
		.pairing = pairing,
		.settings = settings,
		.change = change,
		.folder = folder,
		.samples_wanted = fmax(SAMPLES_FOR_A_WHOLE_CHANGE / pow(change->change.value, 2),
				       SAMPLES_WANTED),
		.limit_ns = budget_ns ? MAX(budget_ns, SHORTEST_LIMIT_NS) : USUAL_LIMIT_NS,
	};
	if (outcome->schedule == SCHEDULE_TURNS)
		TRY(sample_in_turns(&search));
	for (enum side side = BASE; side < SIDES && outcome->schedule == SCHEDULE_SOLO; side++)
		TRY(sample_alone(&search, side));
	change->stacks_folder = text_intern(folder);

	weigh(outcome, change);
	const struct module_set *modules[SIDES] = { sample_pass_modules(search.passes[BASE]),
						    sample_pass_modules(search.passes[HEAD]) };
	if (placement_only_moved((const struct profile *const *)change->profiles, modules))
		case_change_explain(
			change,
			"The hot functions only moved: their instructions are the same, at other "
			"addresses. Build with $HOT_PATH_CFLAGS to align them.");
	see_past_interpreter(change);
	if (!is_mostly_a_wait(outcome, change))
		culprits_rank(change);
	warn_of_hidden_inlining(change);
	return NULL;
}
