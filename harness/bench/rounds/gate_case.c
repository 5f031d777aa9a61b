#include "bench/rounds/gate_case.h"

#include "base/clock.h"
#include "bench/passes/counted.h"
#include "bench/timing/relinked.h"
#include "runtime/runtime.h"

#include <string.h>
#include <unistd.h>

// With no budget given. Either grows by a few times the horizon, and for a tighter threshold.
#define NATIVE_BUDGET_NS 40e9
#define MANAGED_BUDGET_NS 90e9
#define HORIZONS_IN_BUDGET 4
#define USUAL_THRESHOLD 0.02
#define MOST_BUDGET_GROWTH 2
// Each side runs the horizon alone, and twice in turns.
#define PROCESSES_IN_BUDGET 6
#define FEWEST_MANAGED_PAIRS 8
// A runtime that counts its own bytes is slow to start, so its horizon is kept short.
#define COUNTED_HORIZON_NS (100 * NS_PER_MS)
#define USUAL_LAYOUTS 32
#define FEWEST_LAYOUTS 8
#define LONGEST_RELINKING_NS 15e9

#define FOR_METRICS(metric, one)                                                                   \
	for (enum metric metric = 0; (metric) < METRIC_COUNT; (metric)++)                          \
		if ((one)->goal.metrics & METRIC_BIT(metric))

static void use_framework(struct gate_case *one, const char *reason, const char *company)
{
	for (enum side side = BASE; side < SIDES; side++)
		one->programs[side] = program_for_framework(&one->programs[side], reason, company);
	one->goal.metrics = METRIC_BIT(METRIC_TIME);
	one->goal.schedule = SCHEDULE_SOLO;
	one->context.glances_at_allocations = one->context.only_counts = false;
	one->family = NULL;
	one->needs_machine = true;
}

struct gate_case *gate_case_new(const struct bench_case *const scenarios[SIDES],
				const struct program *const programs[SIDES], struct gate_goal goal)
{
	g_autofree char *name = case_name(scenarios[HEAD]->operation, scenarios[HEAD]->scenario);
	struct gate_case *one = g_new(struct gate_case, 1);
	*one = (struct gate_case){
		.name = text_intern(name),
		.goal = goal,
		.context = { .horizon = goal.horizon,
			     .longest_ns = (double)goal.budget_ns / PROCESSES_IN_BUDGET,
			     .glances_at_allocations = goal.glances_at_allocations },
		.timed = g_array_new(FALSE, FALSE, sizeof(struct timed_pair)),
	};
	for (enum side side = BASE; side < SIDES; side++) {
		one->programs[side] = *programs[side];
		one->programs[side].cpus = programs[HEAD]->cpus;
		one->programs[side].other_side_runtime = programs[side_other(side)]->runtime;
		one->cases[side] = *scenarios[side];
		one->cases[side].program = &one->programs[side];
		// Nothing shows which files a command writes, and its pages move only while unused.
		one->needs_machine |= programs[side]->is_command;
	}
	one->context.only_counts =
		!(goal.metrics & ~(METRIC_BIT(METRIC_ALLOCATIONS) | METRIC_BIT(METRIC_BYTES)));
	one->needs_machine |= goal.schedule == SCHEDULE_SOLO ||
			      (programs[HEAD]->cpus != CPUS_AUTO && programs[HEAD]->cpus != 1 &&
			       !one->context.only_counts);
	if (one->context.only_counts && runtime_warms_slowly(programs[HEAD]) &&
	    !horizon_is_set(goal.horizon.horizon) && !scenarios[HEAD]->iterations)
		one->context.horizon.horizon.duration_ns = COUNTED_HORIZON_NS;
	const char *base = launch_family(programs[BASE]), *head = launch_family(programs[HEAD]);
	g_autofree char *family = base && head ? g_strjoin("\n", base, head, NULL) : NULL;
	one->family = text_intern(family);
	// One method times both sides.
	const struct own_runner *own = &programs[program_is_framework(programs[HEAD])]->own;
	if (own->reason && programs[BASE]->own.run && programs[HEAD]->own.run)
		use_framework(one, own->reason, own->company);
	return one;
}

static void forget(struct gate_case *one)
{
	for (enum side side = BASE; side < SIDES; side++)
		launch_free(one->context.launches[side]);
	pair_plan_cleanup(&one->plan);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		decision_cleanup(&one->decisions[metric]);
	error_free(one->failure);
}

void gate_case_free(struct gate_case *one)
{
	if (!one)
		return;
	forget(one);
	g_array_unref(one->timed);
	g_free(one);
}

void gate_case_hand_over(struct gate_case *one, const char *reason, const char *company)
{
	forget(one);
	size_t kept = offsetof(struct gate_case, next_task);
	memset((char *)one + kept, 0, sizeof *one - kept);
	g_array_set_size(one->timed, 0);
	use_framework(one, reason, company);
}

struct error *gate_case_open(struct gate_case *one, struct build_cache *builds)
{
	static const enum side order[] = { HEAD, BASE };
	for (size_t i = 0; i < SIDES; i++) {
		enum side side = order[i];
		struct launch **launch = &one->context.launches[side];
		if (!*launch) {
			one->plan.at_fault = side;
			TRY(build_cache_launch(builds, one->projects[side], one->projects[HEAD],
					       &one->cases[side], launch));
		}
		pair_plan_set_launch(&one->plan, side, *launch);
	}
	return NULL;
}

void gate_case_close(struct gate_case *one, struct build_cache *builds)
{
	for (enum side side = BASE; side < SIDES; side++) {
		build_cache_release(builds, g_steal_pointer(&one->context.launches[side]));
		one->plan.launches[side] = one->plan.solo[side].launch = NULL;
	}
}

const char *gate_case_input_digest(const struct gate_case *one)
{
	const struct input *input = one->context.launches[HEAD]->input;
	const char *company = one->programs[HEAD].own.company;
	g_autofree char *digest = company ? text_digest(company, strlen(company)) : NULL;
	return input ? input->digest : text_intern(digest ?: "");
}

static enum job_task next_task(const struct gate_case *one)
{
	return one->next_task == TASK_ANSWERS && !one->context.sides ? TASK_SETTLE : one->next_task;
}

bool gate_case_is_done(const struct gate_case *one)
{
	bool is_done = one->next_task >= TASK_PAIR;
	FOR_METRICS(metric, one)
		is_done &= one->decisions[metric].stage == GATE_DONE;
	return is_done || one->next_task == TASK_NONE;
}

// The first pair in turns chooses them, which would age a long one. No other starts meanwhile.
static enum pair_kind wanted_kind(const struct gate_case *one, enum metric metric)
{
	const struct decision *decision = &one->decisions[metric];
	if (!decision->runs_alone && !one->plan.turns.rounds) {
		enum pair_kind first = decision->goal.has_short_pairs && !decision->goal.shares
					       ? PAIR_SHORT
					       : PAIR_LONG;
		return one->running ? PAIR_NONE : first;
	}
	for (enum pair_kind kind = 0; kind < PAIR_KINDS; kind++)
		if (decision->wanted[kind] > one->running_pairs[metric][kind])
			return kind;
	return PAIR_NONE;
}

struct wish gate_case_wish(const struct gate_case *one)
{
	struct wish wish = { .claim.rank = CLAIM_NONE,
			     .needs_machine = one->needs_machine || one->is_retrying };
	enum job_task task = next_task(one);
	// Those that need the machine go together, so that the lanes seldom wait for one.
	if (task < TASK_PAIR && !one->running)
		wish.claim = (struct claim){ CLAIM_SCREEN, -wish.needs_machine };
	if (task != TASK_PAIR)
		return wish;
	FOR_METRICS(metric, one) {
		struct claim claim = decision_claim(&one->decisions[metric]);
		enum pair_kind kind =
			claim.rank < wish.claim.rank ? wanted_kind(one, metric) : PAIR_NONE;
		if (kind != PAIR_NONE)
			wish = (struct wish){ claim, metric, kind,
					      .needs_machine = wish.needs_machine };
	}
	wish.needs_machine |= wish.metric == METRIC_TIME &&
			      decision_needs_machine(&one->decisions[METRIC_TIME], wish.kind);
	wish.may_share = wish.claim.rank != CLAIM_NONE && !wish.needs_machine &&
			 decision_may_share(&one->decisions[wish.metric], wish.kind);
	// The pairs that need processes of their own go first, and leave them to the rest.
	if (wish.claim.rank == CLAIM_SCREEN)
		wish.claim.need = wish.may_share ? -0.5 : -wish.needs_machine;
	return wish;
}

// Callgrind is too slow for a horizon that nobody asked for.
uint64_t gate_case_counted_iterations(const struct gate_case *one, enum metric metric)
{
	const struct pair_plan *plan = &one->plan;
	const struct launch *launch = plan->launches[HEAD];
	bool is_asked_for = horizon_is_set(one->goal.horizon.horizon) ||
			    horizon_is_set(launch->bench_case->horizon);
	if (!is_asked_for &&
	    (metric == METRIC_INSTRUCTIONS || launch->bench_case->program->is_command))
		return counted_iterations(launch, metric,
					  fmax(plan->ns_per_op[BASE], plan->ns_per_op[HEAD]));
	return MIN(plan->solo[BASE].iterations, plan->solo[HEAD].iterations);
}

void gate_case_order(struct gate_case *one, struct wish wish, bool is_shared, struct job *job)
{
	*job = (struct job){ .task = next_task(one),
			     .metric = wish.metric,
			     .order.kind = wish.kind,
			     .needs_machine = wish.needs_machine,
			     .plan = one->plan };
	g_strlcpy(job->input_digest, gate_case_input_digest(one), sizeof job->input_digest);
	one->running++;
	if (job->task != TASK_PAIR)
		return;
	unsigned *running = one->running_pairs[wish.metric];
	job->counted_iterations = gate_case_counted_iterations(one, wish.metric);
	const struct decision *decision = &one->decisions[wish.metric];
	if (wish.metric == METRIC_TIME)
		job->order.layout =
			decision_next_layout(decision, wish.kind, running, one->layouts);
	running[wish.kind]++;
	job->order.gap_share = wish.kind == PAIR_LONG ? decision->gap_share : 0;
	job->order.is_shared = is_shared;
	job->order.stays = decision->goal.shares && !wish.needs_machine &&
			   (wish.metric == METRIC_TIME ? wish.kind != PAIR_ALONE
						       : decision->stage != GATE_CONFIRM);
	job->order.is_trial = decision->goal.stops_sides && !is_shared &&
			      decision->goal.schedule != SCHEDULE_TURNS &&
			      decision->stage == GATE_SCREEN &&
			      !pair_list_count(decision_evidence(decision), wish.kind);
}

void gate_case_note_end(struct gate_case *one, const struct job *job)
{
	one->running--;
	if (job->task == TASK_PAIR)
		one->running_pairs[job->metric][job->order.kind]--;
}

static double usual_budget_ns(const struct gate_case *one, bool shares)
{
	const struct pair_plan *plan = &one->plan;
	bool has_slow_pairs =
		pair_plan_warms_slowly(plan) &&
		!(shares && runtime_specs[runtime_of(&one->programs[HEAD])]->only_interprets);
	double budget_ns = (has_slow_pairs ? MANAGED_BUDGET_NS : NATIVE_BUDGET_NS) +
			   HORIZONS_IN_BUDGET * (pair_plan_horizon_ns(plan, BASE) +
						 pair_plan_horizon_ns(plan, HEAD));
	double growth = one->goal.threshold > 0 ? USUAL_THRESHOLD / one->goal.threshold : 1;
	return budget_ns * CLAMP(growth, 1, MOST_BUDGET_GROWTH);
}

static void begin_decision(struct gate_case *one, enum metric metric, bool counts_as_it_runs,
			   struct decision_pool *pool)
{
	const struct pair_plan *plan = &one->plan;
	struct decision_goal goal = {
		.threshold = one->goal.threshold,
		.least_change = metric_least_change(metric),
		.is_budget_given = one->goal.budget_ns,
		.schedule = SCHEDULE_SOLO,
	};
	goal.shares = one->family && plan->solo[BASE].can_stay && plan->solo[HEAD].can_stay &&
		      !one->needs_machine && (metric == METRIC_TIME || counts_as_it_runs);
	goal.budget_ns = (double)one->goal.budget_ns ?: usual_budget_ns(one, goal.shares);
	if (metric == METRIC_TIME) {
		goal.schedule = one->goal.schedule;
		goal.has_short_pairs = pair_plan_has_short_pairs(plan, false);
		goal.has_short_shared_pairs = pair_plan_has_short_pairs(plan, true);
		goal.stops_sides = !pair_plan_is_of_commands(plan);
		if (pair_plan_warms_slowly(plan) && goal.threshold >= 0)
			goal.fewest_pairs = FEWEST_MANAGED_PAIRS;
	}
	decision_begin(&one->decisions[metric], goal, pool);
}

// The decision may have forgotten some pairs.
static void match_timed_pairs(struct gate_case *one)
{
	for (guint i = one->timed->len; !one->decisions[METRIC_TIME].goal.shares && i--;)
		if (g_array_index(one->timed, struct timed_pair, i).figures.is_shared)
			g_array_remove_index(one->timed, i);
}

static void take_pair(struct gate_case *one, enum metric metric, const struct timed_pair *pair)
{
	struct decision *decision = &one->decisions[metric];
	struct pair_figures figures = pair->figures;
	if (metric == METRIC_MEMORY)
		figures = (struct pair_figures){ PAIR_ALONE, .spent_ns = figures.spent_ns,
						 .cost = { pair->sides[BASE].peak_rss_bytes,
							   pair->sides[HEAD].peak_rss_bytes } };
	if (metric == METRIC_TIME && *pair->unsafe_turns && !decision->runs_alone) {
		one->unsafe_turns = one->unsafe_turns ?: text_intern(pair->unsafe_turns);
		one->needs_machine = true;
		decision_distrust_turns(decision);
	}
	if (figures.kind == PAIR_NONE || !decision_takes(decision, &figures))
		return;
	if (metric == METRIC_TIME)
		g_array_append_vals(one->timed, pair, 1);
	decision_add(decision, &figures);
	match_timed_pairs(one);
}

// Of a timed pair. False unless both sides gave them.
static bool bytes_of(const struct job *job, struct timed_pair *counted)
{
	counted->figures =
		(struct pair_figures){ PAIR_ALONE, .spent_ns = job->pair.figures.spent_ns };
	for (enum side side = BASE; side < SIDES; side++) {
		const struct batch *total = &job->pair.sides[side].total;
		counted->figures.cost[side] = total->allocated_bytes / (double)total->iterations;
	}
	return !isnan(counted->figures.cost[BASE] + counted->figures.cost[HEAD]);
}

// Every lane would hold both sides, and the machine needs room for its files too.
static bool is_too_large_for_lanes(const struct timed_pair *pair, unsigned lanes)
{
	double bytes = pair->sides[BASE].peak_rss_bytes + pair->sides[HEAD].peak_rss_bytes;
	return 2 * bytes * lanes > (double)sysconf(_SC_PHYS_PAGES) * (double)getpagesize();
}

static void take_plan(struct gate_case *one, const struct job *job, struct decision_pool *pool,
		      unsigned lanes)
{
	const struct pair_plan *plan = &job->plan;
	one->is_retrying = !pair_plan_is_settled(plan);
	if (one->is_retrying)
		return;
	pair_plan_adopt(&one->plan, plan);
	one->needs_machine |= (CPU_COUNT(&plan->cpus) > 1 && !one->context.only_counts) ||
			      plan->solo[BASE].writes_files || plan->solo[HEAD].writes_files ||
			      is_too_large_for_lanes(&job->pair, lanes);
	one->next_task = TASK_PAIR;
	one->has_layouts = one->context.sides && relinked_has_code(one->plan.launches[HEAD]);
	one->layouts = one->has_layouts ? (unsigned)one->goal.layouts ?: USUAL_LAYOUTS : 0;
	if (!(one->goal.metrics & METRIC_BIT(METRIC_TIME)))
		for (enum side side = BASE; side < SIDES; side++)
			repeats_add(&one->repeats[side][METRIC_MEMORY],
				    job->pair.sides[side].peak_rss_bytes);
	FOR_METRICS(metric, one) {
		struct timed_pair counted = { 0 };
		bool was_counted = metric == METRIC_BYTES && pair_plan_warms_slowly(&one->plan) &&
				   bytes_of(job, &counted);
		begin_decision(one, metric, was_counted, pool);
		if (metric == METRIC_TIME || metric == METRIC_MEMORY || was_counted)
			take_pair(one, metric, was_counted ? &counted : &job->pair);
	}
}

// A large program takes long to link, and then has fewer layouts.
static void take_layout(struct gate_case *one, const struct job *job)
{
	one->relinking_ns += job->relinking_ns;
	if (!one->goal.layouts && job->order.layout >= FEWEST_LAYOUTS &&
	    one->relinking_ns > LONGEST_RELINKING_NS)
		one->layouts = MIN(one->layouts, job->order.layout);
	if (*job->one_layout) {
		one->one_layout = text_intern(job->one_layout);
		one->layouts = 1;
	}
}

void gate_case_take(struct gate_case *one, const struct job *job, struct decision_pool *pool,
		    unsigned lanes)
{
	if (one->next_task == TASK_NONE)
		return;
	if (job->needs_machine)
		one->is_retrying = false;
	for (enum side side = BASE; side < SIDES; side++)
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			repeats_add(&one->repeats[side][metric], job->counts[side][metric]);
	if (job->task == TASK_ANSWERS) {
		memcpy(one->answers, job->answers, sizeof one->answers);
		one->has_answers = true;
		one->next_task = TASK_SETTLE;
	} else if (job->task == TASK_SETTLE) {
		take_plan(one, job, pool, lanes);
	} else {
		if (job->metric == METRIC_TIME)
			pair_plan_adopt(&one->plan, &job->plan);
		else
			one->methods[job->metric] = text_intern(
				job->metric == METRIC_MEMORY ? "solo" : job->count_method);
		take_layout(one, job);
		take_pair(one, job->metric, &job->pair);
	}
}

void gate_case_fail(struct gate_case *one, const struct job *job, struct error *err,
		    bool had_company)
{
	// A count has both sides alive only so that it can share them.
	bool was_shared =
		job && (job->order.is_shared || (job->order.stays && job->metric != METRIC_TIME));
	if (one->next_task != TASK_NONE && !was_shared && (!had_company || err->is_skip)) {
		one->plan.at_fault = job ? job->plan.at_fault : one->plan.at_fault;
		one->failure = err;
		one->next_task = TASK_NONE;
		return;
	}
	g_autofree char *clause =
		g_strdup_printf("%s: %.*s", side_names[job ? job->plan.at_fault : HEAD],
				(int)strcspn(err->message, "\n"), err->message);
	error_free(err);
	*(was_shared ? &one->failure_when_shared : &one->failure_in_company) = text_intern(clause);
	one->needs_machine |= !was_shared;
	if (was_shared) {
		decision_stop_sharing(&one->decisions[job->metric]);
		match_timed_pairs(one);
	}
}

void gate_case_end(struct gate_case *one)
{
	FOR_METRICS(metric, one)
		if (one->decisions[metric].pairs)
			decision_end(&one->decisions[metric]);
	one->next_task = TASK_NONE;
}
