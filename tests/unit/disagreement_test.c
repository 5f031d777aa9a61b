#include "support.h"

#include "stats/disagreement.h"

static unsigned of(double base, double head, double their_base, double their_head, double load)
{
	return disagreement_of((double[]){ base, head }, (double[]){ their_base, their_head },
			       load);
}

static void the_noise_of_a_brief_run_is_no_disagreement(G_GNUC_UNUSED void **state)
{
	assert_int_equal(of(100, 200, 130, 210, 0), 0);
	assert_int_equal(of(100, 100, 220, 240, NAN), 0);
	assert_int_equal(of(1.5, 1.5, 0.03, 0.3, 0), 0);
}

static void a_time_or_a_change_that_is_far_off_is_one(G_GNUC_UNUSED void **state)
{
	assert_true(of(100, 100, 100, 200, 0) & DISAGREES_ON_CHANGE);
	assert_false(of(100, 100, 100, 200, 0) & ~DISAGREES_ON_CHANGE);
	assert_true(of(2.4, 2.4, 1265, 1265, 0) & DISAGREES_ON_BASE);
	assert_false(of(2.4, 2.4, 1265, 1265, 0) & DISAGREES_ON_CHANGE);
	assert_false(of(NAN, 100, NAN, 10, 0) & ~DISAGREES_ON_HEAD);
	assert_true(of(NAN, 100, NAN, 10, 0));
}

static void runs_that_disagree_in_opposite_ways_have_nothing_in_common(G_GNUC_UNUSED void **state)
{
	assert_int_equal(of(100, 100, 100, 200, 0) & of(100, 100, 200, 100, 0), 0);
}

static void a_busy_machine_must_show_more(G_GNUC_UNUSED void **state)
{
	assert_int_equal(of(100, 100, 100, 200, 0.5), 0);
	assert_true(of(100, 100, 100, 300, 0.5));
	assert_int_equal(of(100, 100, 800, 800, 0.9), 0);
	assert_true(of(100, 100, 800, 800, 0.7) && of(800, 800, 100, 100, 0.9));
}

static void waiting_during_a_pause_is_not_the_loops_time(G_GNUC_UNUSED void **state)
{
	assert_true(disagreement_less_waiting(100, 1828, 400, 0.9) == 100);
	assert_true(disagreement_less_waiting(100, 1828, 400, 1) == 100);
	assert_true(disagreement_less_waiting(100, 1828, 400, 0.5) == 1428);
	assert_true(disagreement_less_waiting(100, 1828, 0, 0.9) == 1828);
	assert_true(disagreement_less_waiting(100, 1828, 400, NAN) == 1828);
	assert_true(disagreement_less_waiting(100, 10, 400, 0.9) == 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_noise_of_a_brief_run_is_no_disagreement),
		cmocka_unit_test(a_time_or_a_change_that_is_far_off_is_one),
		cmocka_unit_test(runs_that_disagree_in_opposite_ways_have_nothing_in_common),
		cmocka_unit_test(a_busy_machine_must_show_more),
		cmocka_unit_test(waiting_during_a_pause_is_not_the_loops_time),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
