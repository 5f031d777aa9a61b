#include "noise.h"
#include "support.h"

#include "stats/distribution.h"
#include "stats/estimate.h"
#include "stats/location.h"

#include <stdlib.h>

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

static void signed_rank_values_match_the_tables(G_GNUC_UNUSED void **state)
{
	// The count, then the largest sum that is significant at 5% and at 1%, two-sided.
	const size_t rows[][3] = { { 8, 3, 0 },	   { 10, 8, 3 },     { 15, 25, 15 },
				   { 20, 52, 37 }, { 30, 137, 109 }, { 50, 434, 373 } };
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		assert_int_equal(distribution_signed_rank(0.025, rows[i][0]), rows[i][1] + 1);
		assert_int_equal(distribution_signed_rank(0.005, rows[i][0]), rows[i][2] + 1);
	}
	assert_int_equal(distribution_signed_rank(0.025, 5), 0);
}

static void the_approximation_for_many_ranks_errs_wide(G_GNUC_UNUSED void **state)
{
	enum {
		COUNT = 201,
		MOST = COUNT * (COUNT + 1) / 2
	};
	g_autofree double *chances = g_new0(double, MOST + 1);
	chances[0] = 1;
	for (int rank = 1; rank <= COUNT; rank++)
		for (int sum = MOST; sum >= 0; sum--)
			chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
	for (int halvings = 0; halvings < 12; halvings++) {
		double tail = ldexp(0.025, -halvings), below = 0;
		for (size_t sum = distribution_signed_rank(tail, COUNT); sum-- > 0;)
			below += chances[sum];
		assert_true(below <= tail && below > tail * 0.7);
	}
}

// Hollander and Wolfe, Nonparametric Statistical Methods: nine patients' Hamilton scale factors.
static void the_textbook_example_gives_its_estimate_and_interval(G_GNUC_UNUSED void **state)
{
	const double changes[] = { -0.952, 0.147, -1.022, -0.43, -0.62, -0.59, -0.49, 0.08, -0.01 };
	struct interval found = location_interval(changes, 9, 0.05);
	assert_near(found.value, -0.46, 1e-9);
	assert_near(found.low, -0.786, 1e-9);
	assert_near(found.high, -0.01, 1e-9);
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

static void the_search_agrees_with_sorting_every_average(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (size_t count = 6; count <= 60; count++) {
		double figures[60], averages[60 * 61 / 2];
		size_t made = 0;
		for (size_t i = 0; i < count; i++) {
			figures[i] = count % 3 ? noise_normal(random) : round(noise_normal(random));
			for (size_t j = 0; j <= i; j++)
				averages[made++] = (figures[i] + figures[j]) / 2;
		}
		qsort(averages, made, sizeof *averages, ascending);
		struct interval found = location_interval(figures, count, 0.05);
		size_t k = distribution_signed_rank(0.025, count);
		assert_near(found.value, location_median(averages, made), 0);
		assert_near(found.low, averages[k - 1], 0);
		assert_near(found.high, averages[made - k], 0);
	}
}

static void few_figures_get_students_interval_or_none(G_GNUC_UNUSED void **state)
{
	const double figures[] = { 1, 2, 3, NAN };
	assert_near(location_interval(figures, 3, 0.05).high, 2 + 4.3027 / sqrt(3), 1e-4);
	assert_true(isnan(location_interval(figures, 2, 0.05).high));
	assert_true(isnan(location_interval(figures, 4, 0.05).value));
	assert_true(isnan(location_interval(NULL, 0, 0.05).value));
}

static void a_level_shrugs_off_one_wild_process(G_GNUC_UNUSED void **state)
{
	const double figures[] = { 100, 101, 99, 100.5, 99.5, 100, 300, 100.2, 99.8, 100 };
	struct interval level = estimate_level(figures, 10);
	assert_near(level.value, 100, 0.2);
	assert_true(level.low < level.value && level.value < level.high);
	assert_near(estimate_level((double[]){ 912.4 }, 1).value, 912.4, 0);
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
		cmocka_unit_test(signed_rank_values_match_the_tables),
		cmocka_unit_test(the_approximation_for_many_ranks_errs_wide),
		cmocka_unit_test(the_textbook_example_gives_its_estimate_and_interval),
		cmocka_unit_test(the_search_agrees_with_sorting_every_average),
		cmocka_unit_test(few_figures_get_students_interval_or_none),
		cmocka_unit_test(a_level_shrugs_off_one_wild_process),
		cmocka_unit_test(an_unpaired_interval_allows_for_a_whole_run_moving),
		cmocka_unit_test(one_process_gives_an_unpaired_change_no_bounds),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
