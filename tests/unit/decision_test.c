#include "journals.h"
#include "support.h"

#define TRIALS 400

// Of many comparisons of one case.
struct outcomes {
	int verdicts[VERDICT_COUNT], covered, solo, confirmed, misled;
	double change, own_change, seconds; // means
};

static struct outcomes replay_from(guint32 seed, struct habits habits, struct decision_goal goal,
				   enum noise_kind kind)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(seed);
	struct outcomes seen = { .covered = 0 };
	for (int trial = 0; trial < TRIALS; trial++) {
		struct noise noise = { .random = random, .kind = kind };
		SCOPED(decision) struct decision one;
		habits.layout_seed = 40 * trial;
		seen.seconds += replay_suite(&habits, &one, 1, goal, &noise) / 1e9 / TRIALS;
		struct interval change = one.found.change;
		seen.verdicts[one.found.verdict]++;
		seen.covered +=
			change.low <= habits_truth(&habits) && habits_truth(&habits) <= change.high;
		seen.solo += one.runs_alone;
		seen.misled += one.was_misled_by_sharing;
		seen.confirmed += one.is_confirmed;
		seen.change += change.value / TRIALS;
		seen.own_change += one.own_change / TRIALS;
		assert_near(one.found.costs[HEAD] / one.found.costs[BASE] - 1, change.value, 1e-9);
	}
	return seen;
}

static struct outcomes replay(struct habits habits, struct decision_goal goal, enum noise_kind kind)
{
	return replay_from(1, habits, goal, kind);
}

#define assert_share(count, least, most)                                                           \
	assert_in_range(count, lround((least)*TRIALS), lround((most)*TRIALS))

static struct outcomes replay_usual(struct habits habits)
{
	return replay(habits, USUAL_GOAL, NOISE_NORMAL);
}

static void the_same_code_is_soon_called_the_same(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_usual((struct habits){ USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0.99, 1);
	assert_share(seen.solo, 0, 0.01);
	assert_true(seen.seconds < 3.5);
}

static void intervals_hold_the_truth_under_every_kind_of_noise(G_GNUC_UNUSED void **state)
{
	const double changes[] = { 0, 0.03, 0.2, -0.1 };
	for (enum noise_kind kind = 0; kind < NOISE_KINDS; kind++) {
		for (size_t i = 0; i < 2 * G_N_ELEMENTS(changes); i++) {
			struct habits habits = { changes[i / 2], .luck = 0.01, .block_noise = 0.01,
						 .drift = 0.05, .is_two_humped = i % 2 };
			assert_share(replay(habits, USUAL_GOAL, kind).covered, 0.92, 1);
		}
	}
}

static void a_change_at_the_threshold_seldom_gets_a_verdict(G_GNUC_UNUSED void **state)
{
	for (enum noise_kind kind = 0; kind < NOISE_KINDS; kind++) {
		// It takes that many trials to tell 4% from 5%.
		const int rounds = 4;
		int same = 0, slower = 0;
		for (int seed = 1; seed <= rounds; seed++) {
			struct outcomes seen = replay_from(
				seed, (struct habits){ 0.02, USUAL_NOISE }, USUAL_GOAL, kind);
			same += seen.verdicts[VERDICT_SAME];
			slower += seen.verdicts[VERDICT_SLOWER];
		}
		assert_share(same, 0, 0.05 * rounds);
		assert_share(slower, 0, 0.05 * rounds);
	}
}

static void a_noisy_case_keeps_its_chance_until_it_has_pairs_enough(G_GNUC_UNUSED void **state)
{
	// About 45 pairs.
	struct decision_goal goal = USUAL_GOAL;
	goal.budget_ns = 7e9;
	struct habits habits = { .luck = 0.03, .block_noise = 0.005, .drift = 0.04 };
	assert_share(replay(habits, goal, NOISE_NORMAL).verdicts[VERDICT_SAME], 0.7, 1);
	habits.change = 0.02;
	assert_share(replay(habits, goal, NOISE_NORMAL).verdicts[VERDICT_SAME], 0, 0.05);
}

static void small_changes_are_found_and_sized_on_fresh_pairs(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_usual((struct habits){ 0.04, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.99, 1);
	assert_share(seen.confirmed, 0.99, 1);
	assert_near(seen.change, 0.04, 0.001);

	struct decision_goal tight = USUAL_GOAL;
	tight.threshold = 0.005;
	tight.budget_ns *= 2;
	seen = replay((struct habits){ 0.01, USUAL_NOISE }, tight, NOISE_NORMAL);
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.9, 1);
}

static void a_cost_in_one_process_of_four_counts_in_full(G_GNUC_UNUSED void **state)
{
	struct outcomes seen =
		replay_usual((struct habits){ .rare_change = 2, .rare = 0.25, USUAL_NOISE });
	// Eleven processes can all be among the other three quarters.
	assert_share(seen.verdicts[VERDICT_SAME], 0, 0.07);
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.9, 1);
	assert_near(seen.change, 0.5, 0.07);
	seen = replay_usual((struct habits){
		.rare_change = 4, .rare = 0.25, .is_rare_late = true, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0, 0.07);
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.75, 1);
}

static void the_horizon_is_believed_when_the_start_disagrees(G_GNUC_UNUSED void **state)
{
	struct outcomes seen =
		replay_usual((struct habits){ -0.1, .late_change = 0.4, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SLOWER], 1, 1);
	assert_share(seen.covered, 0.95, 1);
	seen = replay_usual((struct habits){ .late_change = 0.07, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0, 0);
}

static void turns_that_hide_a_change_give_way_to_running_alone(G_GNUC_UNUSED void **state)
{
	const struct habits hidden[] = {
		{ 0.1, .turn_bias = -0.1, .sleeps_alone = 40, USUAL_NOISE },
		{ 0.1, .turn_bias = -0.1, .clock_bias = -0.1, USUAL_NOISE },
		{ 0.5, .turn_bias = -0.5, USUAL_NOISE },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(hidden); i++) {
		struct outcomes seen = replay_usual(hidden[i]);
		assert_share(seen.solo, 0.99, 1);
		assert_share(seen.verdicts[VERDICT_SLOWER], 0.95, 1);
	}
}

static void a_cost_of_turns_on_both_sides_does_not_dilute_a_change(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_usual((struct habits){ 0.1, .turn_cost = 0.7, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.98, 1);
	assert_share(seen.covered, 0.92, 1);
	assert_near(seen.change, 0.1, 0.005);
	assert_near(seen.own_change, 0.1, 0.01);
	seen = replay_usual((struct habits){ 0.04, .turn_cost = 2, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0, 0);
	assert_share(seen.covered, 0.92, 1);
	seen = replay_usual((struct habits){ .turn_cost = 0.7, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0.98, 1);
	assert_share(seen.solo, 0, 0.01);
}

static void a_machine_whose_speed_moves_does_not_end_the_turns(G_GNUC_UNUSED void **state)
{
	struct habits habits = { 0.1, .luck = 0.005, .block_noise = 0.005, .drift = 0.2 };
	assert_share(replay_usual(habits).solo, 0, 0.05);
}

static void a_timer_on_a_busy_machine_never_turns_a_change_round(G_GNUC_UNUSED void **state)
{
	// The gaps do not always show the timer.
	for (int shows = 0; shows < 2; shows++) {
		struct outcomes seen = replay_usual(
			(struct habits){ 0.05, .turn_bias = -0.15, .clock_bias = shows ? -0.15 : 0,
					 .kept_waiting = 0.45, USUAL_NOISE });
		assert_share(seen.verdicts[VERDICT_FASTER] + seen.verdicts[VERDICT_SAME], 0, 0.01);
		assert_share(seen.covered, 0.9, 1);
	}
}

static struct outcomes replay_shared(struct habits habits)
{
	struct decision_goal goal = USUAL_GOAL;
	goal.has_short_pairs = false;
	goal.shares = goal.has_short_shared_pairs = true;
	return replay(habits, goal, NOISE_NORMAL);
}

static void a_case_is_the_same_on_shared_pairs_and_one_of_its_own(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_shared((struct habits){ USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0.99, 1);
	assert_true(seen.seconds < 3.5);
}

static void a_regression_that_other_cases_hide_is_still_found(G_GNUC_UNUSED void **state)
{
	struct outcomes seen =
		replay_shared((struct habits){ 0.05, .shared_bias = -0.05, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.98, 1);
	assert_near(seen.change, 0.05, 0.002);
}

static void a_few_own_pairs_never_overrule_a_shared_regression(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_shared(
		(struct habits){ 0.055, .luck = 0.018, .block_noise = 0.005, .drift = 0.04 });
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.98, 1);
	assert_share(seen.misled, 0, 0.005);
}

static void a_regression_that_other_cases_cause_is_not_its_own(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_shared((struct habits){ .shared_bias = 0.5, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0.98, 1);
	assert_share(seen.covered, 0.92, 1);
}

static void a_case_that_costs_far_more_after_others_gets_its_own_pairs(G_GNUC_UNUSED void **state)
{
	assert_share(replay_shared((struct habits){ .shared_cost = 2, USUAL_NOISE }).misled, 1, 1);
	assert_share(replay_shared((struct habits){ USUAL_NOISE }).misled, 0, 0.01);
}

static void turns_that_distort_a_change_widen_its_interval(G_GNUC_UNUSED void **state)
{
	struct outcomes seen =
		replay_usual((struct habits){ 0.64, .turn_bias = -0.12, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SLOWER], 1, 1);
	assert_share(seen.covered, 0.5, 1);
}

static void turns_that_overstate_a_large_change_give_way_too(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_usual((struct habits){ 2, .turn_bias = 1.8, USUAL_NOISE });
	assert_share(seen.solo, 0.99, 1);
	assert_near(seen.change, 2, 0.05);
}

static void forced_turns_that_hide_a_change_never_pass_as_the_same(G_GNUC_UNUSED void **state)
{
	struct decision_goal forced = USUAL_GOAL;
	forced.schedule = SCHEDULE_TURNS;
	struct outcomes seen = replay((struct habits){ 0.5, .turn_bias = -0.5, USUAL_NOISE },
				      forced, NOISE_NORMAL);
	assert_share(seen.verdicts[VERDICT_INCONCLUSIVE], 0.99, 1);
	assert_share(seen.solo, 0, 0);
	assert_true(seen.seconds < 10);
}

static void a_slow_spell_in_a_pair_that_ran_alone_leaves_no_doubt(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_usual((struct habits){ .slow_spells = 0.05, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0.98, 1);
}

static void a_wide_gap_is_believed_on_a_machine_whose_speed_moves(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_usual((struct habits){ -0.47, .turn_bias = 0.33, .luck = 0.01,
							     .block_noise = 0.01, .drift = 0.15 });
	assert_share(seen.covered, 0.7, 1);
}

static void a_change_that_only_one_layout_shows_is_never_called(G_GNUC_UNUSED void **state)
{
	for (unsigned layouts = 4; layouts <= 32; layouts *= 8) {
		struct outcomes seen = replay_usual((struct habits){
			.own_layout = 0.1, .layout_luck = 0.04, .layouts = layouts, USUAL_NOISE });
		assert_share(seen.verdicts[VERDICT_SLOWER], 0, 0.01);
		assert_near(seen.change, 0, 0.005);
	}
	struct outcomes seen = replay_usual((struct habits){
		.own_layout = 0.05, .layout_luck = 0.005, .layouts = 32, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0.98, 1);
}

static void a_suspect_that_leaves_turns_keeps_its_change_as_built(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct noise noise = { .random = random, .kind = NOISE_NORMAL };
	struct habits habits = { .own_layout = 1, .turn_cost = 0.2, .layouts = 8, .luck = 0.001 };
	struct decision_pool pool = { .cases = 1 };
	SCOPED(decision) struct decision one;
	decision_begin(&one, USUAL_GOAL, &pool);
	// By then its first pairs have been scaled to the level of the other layouts.
	while (one.stage == GATE_SCREEN || decision_evidence(&one).count < 8)
		give_a_pair(&one, &habits, &noise);
	assert_near(one.own_change, 1 / 1.2, 0.01);
	decision_distrust_turns(&one);
	assert_near(one.own_change, 1, 0.01);
}

static void the_range_over_layouts_is_of_whole_costs(G_GNUC_UNUSED void **state)
{
	// A median round leaves out the collector, and so may show quite another change.
	const struct pair_figures pairs[] = {
		{ PAIR_SHORT, 1, .cost = { 10, 80 }, .start_cost = { 1, 40 } },
		{ PAIR_LONG, 2, .cost = { 10, 90 }, .start_cost = { 1, 50 } },
		{ PAIR_SHORT, 2, .cost = { 10, 110 }, .start_cost = { 1, 50 } },
	};
	struct layout_spread spread = layout_spread_of((struct pair_list){ pairs, 3 }, false);
	assert_int_equal(spread.count, 2);
	assert_near(spread.least, 7, 1e-9);
	assert_near(spread.most, 9, 1e-9);
}

static void noise_is_not_put_down_to_layouts(G_GNUC_UNUSED void **state)
{
	for (int is_noise = 0; is_noise <= 1; is_noise++) {
		struct pair_figures pairs[8];
		for (unsigned i = 0; i < G_N_ELEMENTS(pairs); i++) {
			double head = 1 + 0.1 * (i % 4) + (is_noise ? 0.19 : 0.01) * (i >= 4);
			pairs[i] =
				(struct pair_figures){ PAIR_ALONE, 1 + i % 4, .cost = { 1, head } };
		}
		struct paired_change found =
			paired_change_of((struct pair_list){ pairs, 8 }, PAIR_ALONE, 0.05);
		assert_int_equal(found.is_held_by_layouts, !is_noise);
	}
}

static void a_change_that_every_layout_shows_is_found(G_GNUC_UNUSED void **state)
{
	struct outcomes seen = replay_usual((struct habits){
		0.06, .own_layout = 0.04, .layout_luck = 0.03, .layouts = 32, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.95, 1);
	assert_share(seen.covered, 0.92, 1);
	seen = replay_usual((struct habits){ 10, .luck = 0.2, .block_noise = 0.1, .layouts = 5 });
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.99, 1);
	// Nor do the layouts explain away a cost that few processes pay.
	seen = replay_usual(
		(struct habits){ .rare_change = 2, .rare = 0.25, .layouts = 32, USUAL_NOISE });
	assert_share(seen.verdicts[VERDICT_SAME], 0, 0.07);
	assert_share(seen.verdicts[VERDICT_SLOWER], 0.85, 1);
}

static void only_the_pairs_that_check_a_suspect_need_the_machine(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct noise noise = { .random = random, .kind = NOISE_NORMAL };
	for (int is_slower = 0; is_slower < 2; is_slower++) {
		struct habits habits = { 0.2 * is_slower, USUAL_NOISE };
		struct decision_pool pool = { .cases = 1 };
		SCOPED(decision) struct decision one;
		decision_begin(&one, USUAL_GOAL, &pool);
		int with_machine = 0;
		while (one.stage != GATE_DONE) {
			assert_false(decision_needs_machine(&one, PAIR_LONG));
			with_machine +=
				one.wanted[PAIR_ALONE] && decision_needs_machine(&one, PAIR_ALONE);
			give_a_pair(&one, &habits, &noise);
		}
		assert_int_equal(one.found.verdict, is_slower ? VERDICT_SLOWER : VERDICT_SAME);
		assert_int_equal(with_machine > 0, is_slower);
	}
}

static void a_larger_budget_decides_more(G_GNUC_UNUSED void **state)
{
	struct habits noisy = { .luck = 0.04, .block_noise = 0.01, .drift = 0.04 };
	struct decision_goal goal = USUAL_GOAL;
	goal.is_budget_given = true;
	goal.budget_ns = 1;
	struct outcomes seen = replay(noisy, goal, NOISE_NORMAL);
	assert_share(seen.verdicts[VERDICT_INCONCLUSIVE], 0.9, 1);
	assert_share(seen.covered, 0.92, 1);
	goal.budget_ns = 200e9;
	assert_share(replay(noisy, goal, NOISE_NORMAL).verdicts[VERDICT_SAME], 0.97, 1);
}

static void a_suspect_that_is_cut_short_keeps_its_regression(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct noise noise = { .random = random };
	const double changes[] = { 0.3, 0 };
	for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
		struct decision_pool pool = { .cases = 500 };
		SCOPED(decision) struct decision one;
		decision_begin(&one, USUAL_GOAL, &pool);
		while (one.stage == GATE_SCREEN && (changes[i] || one.pairs->len < 8))
			give_a_pair(&one, &(struct habits){ changes[i], USUAL_NOISE }, &noise);
		decision_end(&one);
		assert_int_equal(one.found.verdict,
				 changes[i] ? VERDICT_SLOWER : VERDICT_INCONCLUSIVE);
		assert_false(one.is_confirmed);
	}
}

// Among cases as noisy as a real suite's: most are quiet, and a few are far from it.
static void check_suite(size_t count, int runs, enum noise_kind kind, double *seconds_a_case)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(count);
	g_autofree struct habits *habits = g_new(struct habits, count);
	g_autofree struct decision *decisions = g_new(struct decision, count);
	const double planted[] = { 0.06, 0.1, 0.3 };
	size_t same = 0;
	*seconds_a_case = 0;
	for (int run = 0; run < runs; run++) {
		for (size_t i = 0; i < count; i++)
			habits[i] = (struct habits){ i < G_N_ELEMENTS(planted) ? planted[i] : 0,
						     .luck = i % 50 == 49 ? 0.05 : 0.005,
						     .block_noise = 0.004, .drift = 0.04,
						     .is_two_humped = i % 2 };
		struct noise noise = { .random = random, .kind = kind };
		*seconds_a_case += replay_suite(habits, decisions, count, USUAL_GOAL, &noise) /
				   1e9 / (double)count / runs;
		for (size_t i = 0; i < count; i++) {
			assert_int_equal(decisions[i].found.verdict == VERDICT_SLOWER,
					 habits[i].change > 0);
			assert_true(habits[i].change || decisions[i].found.change.value < 0.1);
			same += decisions[i].found.verdict == VERDICT_SAME;
			decision_cleanup(&decisions[i]);
		}
	}
	assert_true((double)same >= 0.95 * (double)(count - G_N_ELEMENTS(planted)) * runs);
}

static void a_large_suite_finds_just_its_regressions_in_linear_time(G_GNUC_UNUSED void **state)
{
	double of_100, of_500, of_1000;
	check_suite(100, 20, NOISE_NORMAL, &of_100);
	check_suite(500, 4, NOISE_SKEWED, &of_500);
	check_suite(1000, 4, NOISE_NORMAL, &of_1000);
	assert_true(of_1000 < 1.1 * of_100);
}

static void the_case_that_could_hide_most_gets_more_of_the_pool(G_GNUC_UNUSED void **state)
{
	enum {
		CASES = 120,
		RUNS = 40
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(4);
	static struct habits habits[CASES];
	static struct decision decisions[CASES];
	int coarse = 0;
	for (int run = 0; run < RUNS; run++) {
		for (size_t i = 0; i < CASES; i++)
			habits[i] = (struct habits){ .luck = 0.025,
						     .block_noise = 0.01,
						     .drift = 0.04 };
		replay_suite(habits, decisions, CASES, USUAL_GOAL,
			     &(struct noise){ .random = random, .kind = NOISE_SKEWED });
		double resolution = 0;
		for (size_t i = 0; i < CASES; i++) {
			resolution = fmax(resolution, decisions[i].found.change.high);
			decision_cleanup(&decisions[i]);
		}
		coarse += resolution > 0.1;
	}
	// With equal shares, most runs are.
	assert_in_range(coarse, 0, RUNS / 4);
}

static void a_small_regression_is_found_among_many_as_surely_as_alone(G_GNUC_UNUSED void **state)
{
	enum {
		CASES = 1000,
		RUNS = 5,
		PLANTED = 20
	};
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	static struct habits habits[CASES];
	static struct decision decisions[CASES];
	struct habits slower = { 0.04, .luck = 0.01, .block_noise = 0.01, .drift = 0.04 };
	int found = 0;
	for (int run = 0; run < RUNS; run++) {
		for (size_t i = 0; i < CASES; i++)
			habits[i] = i < PLANTED ? slower : (struct habits){ USUAL_NOISE };
		replay_suite(habits, decisions, CASES, USUAL_GOAL,
			     &(struct noise){ .random = random });
		for (size_t i = 0; i < CASES; i++) {
			found += decisions[i].found.verdict == VERDICT_SLOWER && i < PLANTED;
			decision_cleanup(&decisions[i]);
		}
	}
	int alone = replay_usual(slower).verdicts[VERDICT_SLOWER];
	assert_true((double)found / (RUNS * PLANTED) >= (double)alone / TRIALS - 0.03);
}

static void a_suspect_that_looks_slower_on_all_its_pairs_needs_no_pool(G_GNUC_UNUSED void **state)
{
	struct decision_pool pool = { .cases = 1, .spent_ns = INFINITY };
	SCOPED(decision) struct decision one;
	decision_begin(&one, (struct decision_goal){ 0.02, 0, 40e9, .schedule = SCHEDULE_SOLO },
		       &pool);
	for (int i = 0; i < 20; i++) {
		double head = (one.stage == GATE_CONFIRM ? 102.5 : 106) + (i % 2 ? 4 : -4);
		decision_add(&one, &(struct pair_figures){ PAIR_ALONE, .spent_ns = 50e6,
							   .cost = { 100, head } });
	}
	assert_int_equal(one.stage, GATE_CONFIRM);
	assert_near(one.found.change.value, 0.025, 1e-6);
	assert_int_equal(decision_claim(&one).rank, CLAIM_REGRESSION);
}

// Gives each stage the same counts, over and over.
static void count(const double (*counts)[SIDES], size_t length, double least_change,
		  enum verdict verdict, double change)
{
	struct decision_pool pool = { .cases = 1 };
	SCOPED(decision) struct decision one;
	decision_begin(
		&one, (struct decision_goal){ 0.02, least_change, 40e9, .schedule = SCHEDULE_SOLO },
		&pool);
	for (size_t i = 0; one.stage != GATE_DONE; i++)
		decision_add(&one, &(struct pair_figures){ PAIR_ALONE, .spent_ns = 50e6,
							   .cost = { counts[i % length][BASE],
								     counts[i % length][HEAD] } });
	assert_int_equal(one.found.verdict, verdict);
	if (isinf(change))
		assert_true(isinf(one.found.change.value));
	else
		assert_near(one.found.change.value, change, 0.03);
	assert_int_equal(one.found.change.low == one.found.change.high, length == 1);
}

static void counts_follow_the_same_rule_as_time(G_GNUC_UNUSED void **state)
{
	count((const double[][SIDES]){ { 10, 11 } }, 1, 0, VERDICT_SLOWER, 0.1);
	count((const double[][SIDES]){ { 0, 0 } }, 1, 0, VERDICT_SAME, 0);
	count((const double[][SIDES]){ { 0, 1 } }, 1, 0, VERDICT_SLOWER, INFINITY);
	count((const double[][SIDES]){ { 3, 0 } }, 1, 0, VERDICT_FASTER, -1);
	count((const double[][SIDES]){ { 100, 110 } }, 1, 20, VERDICT_SAME, 0.1);
	// Its first counts are equal, and it is not exact.
	count((const double[][SIDES]){ { 8, 8 }, { 8, 8 }, { 8, 8 }, { 8, 16 } }, 4, 0,
	      VERDICT_SLOWER, 0.25);
}

static void a_verdict_needs_the_whole_interval(G_GNUC_UNUSED void **state)
{
	assert_int_equal(finding_verdict((struct interval){ 0.03, 0.021, 0.04 }, 0.02),
			 VERDICT_SLOWER);
	assert_int_equal(finding_verdict((struct interval){ -0.03, -0.04, -0.021 }, 0.02),
			 VERDICT_FASTER);
	assert_int_equal(finding_verdict((struct interval){ 0, -0.02, 0.02 }, 0.02), VERDICT_SAME);
	assert_int_equal(finding_verdict((struct interval){ 0.03, 0.019, 0.04 }, 0.02),
			 VERDICT_INCONCLUSIVE);
	assert_int_equal(finding_verdict(INTERVAL_UNKNOWN, 0.02), VERDICT_INCONCLUSIVE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_same_code_is_soon_called_the_same),
		cmocka_unit_test(intervals_hold_the_truth_under_every_kind_of_noise),
		cmocka_unit_test(a_change_at_the_threshold_seldom_gets_a_verdict),
		cmocka_unit_test(a_noisy_case_keeps_its_chance_until_it_has_pairs_enough),
		cmocka_unit_test(small_changes_are_found_and_sized_on_fresh_pairs),
		cmocka_unit_test(a_cost_in_one_process_of_four_counts_in_full),
		cmocka_unit_test(the_horizon_is_believed_when_the_start_disagrees),
		cmocka_unit_test(turns_that_hide_a_change_give_way_to_running_alone),
		cmocka_unit_test(a_cost_of_turns_on_both_sides_does_not_dilute_a_change),
		cmocka_unit_test(a_machine_whose_speed_moves_does_not_end_the_turns),
		cmocka_unit_test(a_timer_on_a_busy_machine_never_turns_a_change_round),
		cmocka_unit_test(a_case_is_the_same_on_shared_pairs_and_one_of_its_own),
		cmocka_unit_test(a_regression_that_other_cases_hide_is_still_found),
		cmocka_unit_test(a_few_own_pairs_never_overrule_a_shared_regression),
		cmocka_unit_test(a_regression_that_other_cases_cause_is_not_its_own),
		cmocka_unit_test(a_case_that_costs_far_more_after_others_gets_its_own_pairs),
		cmocka_unit_test(turns_that_distort_a_change_widen_its_interval),
		cmocka_unit_test(turns_that_overstate_a_large_change_give_way_too),
		cmocka_unit_test(forced_turns_that_hide_a_change_never_pass_as_the_same),
		cmocka_unit_test(a_slow_spell_in_a_pair_that_ran_alone_leaves_no_doubt),
		cmocka_unit_test(a_wide_gap_is_believed_on_a_machine_whose_speed_moves),
		cmocka_unit_test(a_change_that_only_one_layout_shows_is_never_called),
		cmocka_unit_test(a_suspect_that_leaves_turns_keeps_its_change_as_built),
		cmocka_unit_test(the_range_over_layouts_is_of_whole_costs),
		cmocka_unit_test(noise_is_not_put_down_to_layouts),
		cmocka_unit_test(a_change_that_every_layout_shows_is_found),
		cmocka_unit_test(only_the_pairs_that_check_a_suspect_need_the_machine),
		cmocka_unit_test(a_larger_budget_decides_more),
		cmocka_unit_test(a_suspect_that_is_cut_short_keeps_its_regression),
		cmocka_unit_test(a_large_suite_finds_just_its_regressions_in_linear_time),
		cmocka_unit_test(the_case_that_could_hide_most_gets_more_of_the_pool),
		cmocka_unit_test(a_suspect_that_looks_slower_on_all_its_pairs_needs_no_pool),
		cmocka_unit_test(a_small_regression_is_found_among_many_as_surely_as_alone),
		cmocka_unit_test(counts_follow_the_same_rule_as_time),
		cmocka_unit_test(a_verdict_needs_the_whole_interval),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
