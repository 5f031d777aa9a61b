#include "support.h"

#include "stats/bias.h"
#include "stats/finding.h"

static const struct turn_check sound = { .fault = TURNS_ARE_SOUND };

// A second of a pair's time, in which others had that share of its CPUs.
static struct pair_figures pair_of(double base, double head, double load)
{
	return (struct pair_figures){
		PAIR_ALONE,	.cost = { base, head },	 .idle_cost = { base, head },
		.cpus_ns = 1e9, .others_ns = load * 1e9, .kept_waiting = load
	};
}

static struct interval narrow(const struct pair_figures *pair)
{
	double ratio = pair->cost[HEAD] / pair->cost[BASE];
	return (struct interval){ ratio - 1, ratio * 0.995 - 1, ratio * 1.005 - 1 };
}

static struct interval under_load(struct pair_figures pair, struct turn_check check)
{
	return bias_allow_for_load(narrow(&pair), (struct pair_list){ &pair, 1 }, PAIR_ALONE,
				   &check);
}

static struct interval with_pauses(double base, double head, double base_pause, double head_pause)
{
	struct pair_figures pair = pair_of(base, head, 0);
	pair.pause_cost[BASE] = base_pause;
	pair.pause_cost[HEAD] = head_pause;
	return bias_allow_for_pauses(narrow(&pair), (struct pair_list){ &pair, 1 }, PAIR_ALONE);
}

static void load_widens_towards_the_change_on_an_idle_machine(G_GNUC_UNUSED void **state)
{
	// HEAD has two threads, which wait for CPUs that others have.
	struct pair_figures pair = pair_of(100, 110, 0.6);
	pair.idle_cost[HEAD] = 55;
	struct interval change = under_load(pair, sound);
	assert_true(change.low < -0.45);
	assert_near(change.high, narrow(&pair).high, 1e-12);
	pair.others_ns = 0;
	assert_near(under_load(pair, sound).low, narrow(&pair).low, 0);
}

static void load_never_discards_a_large_regression(G_GNUC_UNUSED void **state)
{
	struct pair_figures pair = pair_of(100, 500, 0.6);
	pair.idle_cost[HEAD] = 300;
	assert_int_equal(finding_verdict(under_load(pair, sound), 0.02), VERDICT_SLOWER);
}

static void load_cannot_make_a_small_timer_a_regression(G_GNUC_UNUSED void **state)
{
	struct turn_check timer = { TURNS_FEED_A_TIMER, .clock_bias = 0.015 };
	assert_int_equal(finding_verdict(under_load(pair_of(100, 103, 0.5), timer), 0.02),
			 VERDICT_INCONCLUSIVE);
	assert_int_equal(finding_verdict(under_load(pair_of(100, 103, 0), timer), 0.02),
			 VERDICT_SLOWER);
}

static void load_cannot_make_a_rate_limit_the_same(G_GNUC_UNUSED void **state)
{
	struct pair_figures pair = pair_of(100, 101, 0.4);
	pair.sleeps[HEAD] = 20;
	struct interval change =
		under_load(pair, (struct turn_check){ .fault = TURNS_HIDE_SLEEPS });
	assert_true(change.high > 0.5 && change.low > 0);
}

static void load_that_distorts_the_turns_is_allowed_for_once(G_GNUC_UNUSED void **state)
{
	// Three times the work. In turns, BASE ends before it would have had to wait.
	struct pair_figures pairs[] = { pair_of(200, 600, 0.5), pair_of(100, 600, 0.5) };
	pairs[1].kind = PAIR_LONG;
	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		for (enum side side = BASE; side < SIDES; side++)
			pairs[i].idle_cost[side] = side == BASE ? 100 : 300;
	struct pair_list both = { pairs, G_N_ELEMENTS(pairs) };
	assert_near(bias_beyond_load(0.5, both, both), 1, 1e-12);
	assert_near(bias_beyond_load(0.4, both, both), 0.8, 1e-12);
	assert_near(bias_beyond_load(1.1, both, both), 1.1, 1e-12);
	pairs[0].others_ns = pairs[1].others_ns = 0;
	assert_near(bias_beyond_load(0.5, both, both), 0.5, 0);
}

static void costly_pauses_hide_a_small_change_but_not_a_large_one(G_GNUC_UNUSED void **state)
{
	assert_int_equal(finding_verdict(with_pauses(300, 30000, 600, 600), 0.02), VERDICT_SLOWER);
	assert_int_equal(finding_verdict(with_pauses(300, 303, 600, 600), 0.02),
			 VERDICT_INCONCLUSIVE);
	assert_int_equal(finding_verdict(with_pauses(3000, 3030, 50, 50), 0.02), VERDICT_SAME);
	// A new pause may leave as much behind as was taken out for it.
	assert_int_equal(finding_verdict(with_pauses(1000, 1050, 0, 50), 0.02),
			 VERDICT_INCONCLUSIVE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(load_widens_towards_the_change_on_an_idle_machine),
		cmocka_unit_test(load_never_discards_a_large_regression),
		cmocka_unit_test(load_cannot_make_a_small_timer_a_regression),
		cmocka_unit_test(load_cannot_make_a_rate_limit_the_same),
		cmocka_unit_test(load_that_distorts_the_turns_is_allowed_for_once),
		cmocka_unit_test(costly_pauses_hide_a_small_change_but_not_a_large_one),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
