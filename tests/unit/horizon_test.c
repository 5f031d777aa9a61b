#include "support.h"

#include "bench/timing/horizon_plan.h"

static void a_horizon_is_iterations_or_a_time(G_GNUC_UNUSED void **state)
{
	struct horizon horizon;
	assert_ok(horizon_parse("200k", &horizon));
	assert_int_equal(horizon.iterations, 200000);
	assert_ok(horizon_parse(" 1.5 s", &horizon));
	assert_int_equal(horizon.duration_ns, 1500000000);
	assert_int_equal(horizon.iterations, 0);
	assert_error(horizon_parse("2m", &horizon), "millions or minutes");
	assert_error(horizon_parse("0", &horizon), "such as 200k");
	assert_error(horizon_parse("soon", &horizon), "such as 200k");
}

static void a_time_is_rounded_to_one_digit_of_iterations(G_GNUC_UNUSED void **state)
{
	assert_int_equal(horizon_iterations(1130, 450e6), 400000);
	assert_int_equal(horizon_iterations(1080, 450e6), 400000);
	assert_int_equal(horizon_iterations(3e9, 450e6), 1);
}

static void what_is_typed_beats_the_scenario_which_beats_the_setting(G_GNUC_UNUSED void **state)
{
	struct program program = { 0 };
	struct bench_case scenario = { .program = &program,
				       .iterations = 5,
				       .horizon.iterations = 7 };
	struct launch launch = { .bench_case = &scenario };
	struct horizon_setting typed = { { .iterations = 9 }, true },
			       set = { { .iterations = 9 }, false };
	assert_int_equal(horizon_plan_of(&launch, typed, 0).wanted.iterations, 9);
	assert_int_equal(horizon_plan_of(&launch, set, 0).wanted.iterations, 7);
	scenario.horizon.iterations = 0;
	assert_int_equal(horizon_plan_of(&launch, set, 0).wanted.iterations, 9);
	assert_int_equal(
		horizon_plan_of(&launch, (struct horizon_setting){ 0 }, 0).wanted.iterations, 5);
}

static void turns_are_of_one_size_and_cover_the_horizon(G_GNUC_UNUSED void **state)
{
	struct turn_plan plan =
		horizon_plan_turns((uint64_t[]){ 400000, 400000 }, (double[]){ 500, 2000 }, 200e3);
	assert_int_equal(plan.sizes[BASE], 200);
	assert_int_equal(plan.sizes[HEAD], 200);
	assert_int_equal(plan.rounds, 2000);
	plan = horizon_plan_turns((uint64_t[]){ 3, 3 }, (double[]){ 1e8, 1e8 }, 200e3);
	assert_int_equal(plan.sizes[HEAD], 1);
	assert_int_equal(plan.rounds, 3);
}

static void sides_that_are_far_apart_get_turns_of_their_own_size(G_GNUC_UNUSED void **state)
{
	struct turn_plan plan =
		horizon_plan_turns((uint64_t[]){ 400000, 4000 }, (double[]){ 1e3, 1e5 }, 200e3);
	assert_int_equal(plan.sizes[BASE] * plan.rounds, 400000);
	assert_int_equal(plan.sizes[HEAD] * plan.rounds, 4000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_horizon_is_iterations_or_a_time),
		cmocka_unit_test(a_time_is_rounded_to_one_digit_of_iterations),
		cmocka_unit_test(what_is_typed_beats_the_scenario_which_beats_the_setting),
		cmocka_unit_test(turns_are_of_one_size_and_cover_the_horizon),
		cmocka_unit_test(sides_that_are_far_apart_get_turns_of_their_own_size),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
