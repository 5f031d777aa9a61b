#include "noise.h"
#include "support.h"

#include "stats/load_check.h"
#include "stats/turn_check.h"

#define RUNS 400
#define THRESHOLD 0.02

// How many runs find that turns differ, when each side's time alone has that deviation.
static int differ(struct horizon_times in_turns, struct horizon_times truth, double deviation)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int found = 0;
	for (int run = 0; run < RUNS; run++) {
		struct horizon_times alone[8];
		enum turn_finding finding = TURNS_IN_DOUBT;
		for (size_t count = 0; finding == TURNS_IN_DOUBT; count++) {
			assert_in_range(count, 0, G_N_ELEMENTS(alone) - 1);
			alone[count] = truth;
			for (enum side side = BASE; side < SIDES; side++)
				alone[count].ns_per_op[side] *=
					exp(deviation * noise_normal(random));
			finding = turn_check_against_alone(in_turns, alone, count + 1,
							   M_SQRT2 * deviation, THRESHOLD);
		}
		found += finding == TURNS_DIFFER;
	}
	return found;
}

static void noise_does_not_discredit_turns(G_GNUC_UNUSED void **state)
{
	struct horizon_times in_turns = { { 105, 109 }, { 0, 0 }, { 0, 0 } },
			     alone = { { 100, 104 }, { 0, 0 }, { 0, 0 } };
	assert_in_range(differ(in_turns, alone, 0.05), 0, 2);
}

static void a_ratio_that_is_another_alone_does(G_GNUC_UNUSED void **state)
{
	struct horizon_times in_turns = { { 100, 100 }, { 0, 0 }, { 0, 0 } },
			     alone = { { 100, 110 }, { 0, 0 }, { 0, 0 } };
	assert_int_equal(differ(in_turns, alone, 0.01), RUNS);
}

static void sleep_that_turns_hide_shows_through_much_noise(G_GNUC_UNUSED void **state)
{
	struct horizon_times in_turns = { { 100, 100 }, { 0, 0 }, { 0, 0 } },
			     alone = { { 100, 110 }, { 0, 0.09 }, { 0, 0 } };
	assert_int_equal(differ(in_turns, alone, 0.15), RUNS);
}

static void a_large_difference_shows_through_much_noise(G_GNUC_UNUSED void **state)
{
	struct horizon_times in_turns = { { 100, 82 }, { 0, 0 }, { 0, 0 } },
			     alone = { { 100, 60 }, { 0, 0 }, { 0, 0 } };
	assert_in_range(differ(in_turns, alone, 0.08), RUNS * 85 / 100, RUNS);
	assert_in_range(differ(in_turns, in_turns, 0.08), 0, RUNS / 50);
}

static void
a_rate_limit_that_is_rarely_reached_shows_and_load_then_decides(G_GNUC_UNUSED void **state)
{
	struct horizon_times in_turns = { { 100, 100 }, { 0, 0 }, { 0, 0 } },
			     alone = { { 100, 101 }, { 0, 0.01 }, { 0, 9 } };
	assert_int_equal(differ(in_turns, alone, 0.05), RUNS);
	struct load_evidence load = { .crowded = 0.6, .kept_waiting = 0.4, .sleeps[HEAD] = true };
	assert_false(load_check_passes(&load, (struct interval){ 0.01, 0, 0.015 }, THRESHOLD));
}

static double clock_bias(double base_share, double head_share)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct gap_rounds rounds[24];
	double gap_ns = 5e6, turn_ns = 250e3;
	for (size_t i = 0; i < G_N_ELEMENTS(rounds); i++)
		rounds[i] = (struct gap_rounds){
			{ turn_ns, turn_ns },
			{ turn_ns + base_share * gap_ns + 1e4 * noise_normal(random),
			  turn_ns + head_share * gap_ns + 1e4 * noise_normal(random) },
		};
	double bias;
	assert_true(
		turn_check_clock_bias(rounds, G_N_ELEMENTS(rounds), gap_ns, 0, THRESHOLD, &bias));
	return bias;
}

static void a_timer_matters_only_if_the_sides_differ_in_it(G_GNUC_UNUSED void **state)
{
	assert_near(clock_bias(0, 0), 0, 0);
	assert_near(clock_bias(0.1, 0.1), 0, 0);
	assert_near(clock_bias(0, 0.0125), 0.0125, 0.003);
	assert_near(clock_bias(0.16, 0), -0.16, 0.003);
}

static void load_decides_between_sides_that_want_different_cpus(G_GNUC_UNUSED void **state)
{
	struct interval slower = { 0.85, 0.8, 0.9 };
	struct load_evidence load = { .crowded = 0.6,
				      .includes_others = true,
				      .demand = { 1, 1.9 } };
	assert_false(load_check_passes(&load, slower, THRESHOLD));
	load.crowded = 0.02;
	assert_true(load_check_passes(&load, slower, THRESHOLD));
}

static void load_cannot_make_a_small_timer_a_regression(G_GNUC_UNUSED void **state)
{
	struct load_evidence load = { .crowded = 0.6, .kept_waiting = 0.6, .clock_bias = 0.012 };
	assert_false(load_check_passes(&load, (struct interval){ 0.03, 0.025, 0.035 }, THRESHOLD));
	assert_true(load_check_passes(&load, (struct interval){ 0.1, 0.09, 0.11 }, THRESHOLD));
}

static void under_load_cpu_time_must_bear_a_verdict_out(G_GNUC_UNUSED void **state)
{
	struct interval slower = { 0.2, 0.15, 0.25 };
	struct load_evidence load = {
		.crowded = 0.6, .kept_waiting = 0.3, .includes_others = true, .demand = { 2, 2 }
	};
	assert_false(load_check_passes(&load, slower, THRESHOLD));
	load.cpu_change = 0.18;
	assert_true(load_check_passes(&load, slower, THRESHOLD));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(noise_does_not_discredit_turns),
		cmocka_unit_test(a_ratio_that_is_another_alone_does),
		cmocka_unit_test(sleep_that_turns_hide_shows_through_much_noise),
		cmocka_unit_test(a_large_difference_shows_through_much_noise),
		cmocka_unit_test(a_rate_limit_that_is_rarely_reached_shows_and_load_then_decides),
		cmocka_unit_test(a_timer_matters_only_if_the_sides_differ_in_it),
		cmocka_unit_test(load_decides_between_sides_that_want_different_cpus),
		cmocka_unit_test(load_cannot_make_a_small_timer_a_regression),
		cmocka_unit_test(under_load_cpu_time_must_bear_a_verdict_out),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
