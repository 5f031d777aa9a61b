#include "noise.h"
#include "support.h"

#include "stats/distribution.h"
#include "stats/estimate.h"

static void normal_and_student_values_match_the_tables(G_GNUC_UNUSED void **state)
{
	assert_near(distribution_normal(0.025), 1.959964, 1e-6);
	assert_near(distribution_normal(1e-6), 4.753424, 1e-6);
	const struct {
		double tail;
		size_t freedom;
		double value;
	} rows[] = { { 0.025, 1, 12.706 },  { 0.025, 2, 4.303 },  { 0.005, 3, 5.841 },
		     { 0.001, 4, 7.173 },   { 0.025, 9, 2.262 },  { 0.001, 30, 3.385 },
		     { 0.025, 100, 1.984 }, { 0.001, 1, 318.309 } };
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		assert_near(distribution_student(rows[i].tail, rows[i].freedom), rows[i].value,
			    6e-4);
}

static void few_figures_get_students_interval_or_none(G_GNUC_UNUSED void **state)
{
	const double figures[] = { 99, 100, 101 };
	assert_near(estimate_level(figures, 3).high, 100 * exp(0.043027 / sqrt(3)), 1e-3);
	assert_true(isnan(estimate_level(figures, 2).high));
	assert_true(isnan(estimate_level(NULL, 0).value));
	assert_near(estimate_level((double[]){ 912.4 }, 1).value, 912.4, 0);
}

static void a_level_counts_one_slow_process_in_full(G_GNUC_UNUSED void **state)
{
	const double figures[] = { 100, 101, 99, 100.5, 99.5, 100, 300, 100.2, 99.8, 100 };
	struct interval level = estimate_level(figures, 10);
	assert_near(level.value, 120, 1e-9);
	assert_true(level.low < 100 && level.high > 140);
}

static void an_unpaired_interval_allows_for_a_whole_run_moving(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	int missed = 0, found = 0;
	for (int trial = 0; trial < 1000; trial++) {
		double runs[2][20];
		for (int side = 0; side < 2; side++) {
			double luck = noise_normal(random);
			for (int i = 0; i < 20; i++)
				runs[side][i] = (side ? 110 : 100) *
						exp(0.01 * (luck + noise_normal(random)));
		}
		struct interval change = estimate_unpaired_change(runs[0], 20, runs[1], 20, 1);
		missed += !(change.low <= 0.1 && 0.1 <= change.high);
		found += change.low > 0.02;
	}
	assert_in_range(missed, 25, 70);
	assert_in_range(found, 990, 1000);
}

static void one_process_gives_an_unpaired_change_no_bounds(G_GNUC_UNUSED void **state)
{
	struct interval change =
		estimate_unpaired_change((double[]){ 100 }, 1, (double[]){ 110, 110 }, 2, 1);
	assert_near(change.value, 0.1, 1e-12);
	assert_true(isnan(change.low) && isnan(change.high));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(normal_and_student_values_match_the_tables),
		cmocka_unit_test(few_figures_get_students_interval_or_none),
		cmocka_unit_test(a_level_counts_one_slow_process_in_full),
		cmocka_unit_test(an_unpaired_interval_allows_for_a_whole_run_moving),
		cmocka_unit_test(one_process_gives_an_unpaired_change_no_bounds),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
