#include "bench/rounds/forecast.h"

// Time in pairs, and the lanes' time that those take.
struct work {
	double pairs_ns, lanes_ns;
};

static void add_work(struct work *work, double pairs_ns, double lanes)
{
	work->pairs_ns += pairs_ns;
	work->lanes_ns += pairs_ns * lanes;
}

struct known_work {
	double spent_ns;
	struct work sure, pooled; // that is sure to come, and that the pool may allow
};

// One that is past its screening is expected to take as long again.
static void add_decision(const struct decision *decision, double lanes, struct known_work *known)
{
	enum claim_rank rank = decision_claim(decision).rank;
	double more_ns = rank == CLAIM_SCREEN ? decision_wanted_ns(decision) : decision->spent_ns;
	more_ns = CLAMP(decision->goal.budget_ns - decision->spent_ns, 0, more_ns);
	known->spent_ns += decision->spent_ns;
	if (rank == CLAIM_POOL && !decision->goal.is_budget_given)
		add_work(&known->pooled, more_ns, lanes);
	else if (rank != CLAIM_NONE)
		add_work(&known->sure, more_ns, lanes);
}

static double lanes_held(const struct gate_case *one, enum metric metric, unsigned lanes)
{
	const struct decision *decision = &one->decisions[metric];
	bool pairs_need_machine = metric == METRIC_TIME &&
				  decision_needs_machine(decision, decision_main_kind(decision));
	return one->needs_machine || one->is_retrying || pairs_need_machine ? lanes : 1;
}

// Most of it goes on starting the framework's processes, which neighbouring cases may share.
static double second_opinion_ns(struct gate_case *const *cases, unsigned index)
{
	const char *const *run = cases[index]->programs[HEAD].own.run;
	const char *const *last = index ? cases[index - 1]->programs[HEAD].own.run : NULL;
	if (!run || (last && g_strv_equal(run, last)))
		return 0;
	double sum_ns = 0;
	for (enum side side = BASE; side < SIDES; side++) {
		const struct solo_run *solo = &cases[index]->plan.solo[side];
		sum_ns += solo->setup_ns + fmax(solo->pace.warm_up_ns, 0);
	}
	return sum_ns;
}

struct forecast forecast_make(struct gate_case *const *cases, unsigned count,
			      const struct decision_pool *pool, unsigned lanes)
{
	struct known_work known = { 0 };
	double begun = 0, screened = 0, lanes_to_begin = 0, opinion_ns = 0;
	for (unsigned i = 0; i < count; i++) {
		const struct gate_case *one = cases[i];
		bool has_begun = one->next_task >= TASK_PAIR, is_screened = has_begun;
		begun += has_begun;
		lanes_to_begin += has_begun ? 0 : lanes_held(one, METRIC_TIME, lanes);
		opinion_ns += second_opinion_ns(cases, i);
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
			const struct decision *decision = &one->decisions[metric];
			if (!decision->pairs)
				continue;
			add_decision(decision, lanes_held(one, metric, lanes), &known);
			is_screened &= decision->stage != GATE_SCREEN;
		}
		screened += is_screened;
	}
	if (!begun)
		return (struct forecast){ NAN, NAN };
	double scale = count / fmax(screened, 1);
	double pool_ns = decision_pool_left_ns(pool) + (scale - 1) * pool->shares_ns;
	double left_ns = known.sure.lanes_ns +
			 lanes_to_begin * (known.spent_ns + known.sure.pairs_ns) / begun;
	if (known.pooled.pairs_ns > 0)
		left_ns += known.pooled.lanes_ns * CLAMP(pool_ns / known.pooled.pairs_ns, 0, scale);
	return (struct forecast){ left_ns, count / begun * opinion_ns };
}
