#include "noise.h"
#include "support.h"

#include "stats/change_points.h"

#define TRIALS 400
#define LONGEST 200

static GArray *steps_in(const double *figures, size_t count, double threshold)
{
	GArray *steps = g_array_new(FALSE, FALSE, sizeof(struct step));
	change_points_find(figures, count, 1, threshold, steps);
	return steps;
}

struct shape {
	enum noise_kind kind;
	size_t count;
	size_t step_at;	   // where 20% is added for good; 0 for nowhere
	size_t outlier_at; // counted from 1; 0 for nowhere
};

// How many trials, with 2% of noise, give the shape's step and no other.
static int trials_right(struct shape shape)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int right = 0;
	for (int trial = 0; trial < TRIALS; trial++) {
		struct noise noise = { .random = random, .kind = shape.kind };
		double figures[LONGEST];
		for (size_t i = 0; i < shape.count; i++)
			figures[i] = exp(0.02 * noise_next(&noise)) *
				     (i < shape.step_at ? 100 : 120) *
				     (i + 1 == shape.outlier_at ? 2 : 1);
		g_autoptr(GArray) steps = steps_in(figures, shape.count, 0.02);
		if (shape.step_at)
			right += steps->len == 1 &&
				 g_array_index(steps, struct step, 0).to == shape.step_at;
		else
			right += !steps->len;
	}
	return right;
}

static void noise_has_no_step(G_GNUC_UNUSED void **state)
{
	const size_t counts[] = { 4, 6, 10, 30, LONGEST };
	for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
		assert_in_range(trials_right((struct shape){ NOISE_NORMAL, counts[i], 0, 0 }), 392,
				TRIALS);
		assert_in_range(trials_right((struct shape){ NOISE_SKEWED, counts[i], 0, 0 }), 384,
				TRIALS);
	}
}

static void an_outlier_is_no_step_wherever_it_is(G_GNUC_UNUSED void **state)
{
	for (size_t at = 1; at <= 10; at++)
		assert_in_range(trials_right((struct shape){ NOISE_NORMAL, 10, 0, at }), 388,
				TRIALS);
}

static void a_clear_step_in_a_short_series_is_found(G_GNUC_UNUSED void **state)
{
	for (size_t at = 2; at <= 6; at++)
		assert_in_range(trials_right((struct shape){ NOISE_NORMAL, 8, at, 0 }), 380,
				TRIALS);
}

static void an_outlier_hides_no_step(G_GNUC_UNUSED void **state)
{
	assert_in_range(trials_right((struct shape){ NOISE_NORMAL, 10, 5, 8 }), 380, TRIALS);
	assert_in_range(trials_right((struct shape){ NOISE_NORMAL, 10, 5, 4 }), 380, TRIALS);
	assert_in_range(trials_right((struct shape){ NOISE_SKEWED, 100, 70, 20 }), 380, TRIALS);
}

// Cobb, Biometrika 65, 1978: the Nile's flow at Aswan from 1871, which fell after 1898.
static void the_niles_flow_steps_where_it_is_known_to(G_GNUC_UNUSED void **state)
{
	const double flow[] = { 1120, 1160, 963,  1210, 1160, 1160, 813,  1230, 1370, 1140,
				995,  935,  1110, 994,	1020, 960,  1180, 799,	958,  1140,
				1100, 1210, 1150, 1250, 1260, 1220, 1030, 1100, 774,  840,
				874,  694,  940,  833,	701,  916,  692,  1020, 1050, 969,
				831,  726,  456,  824,	702,  1120, 1100, 832,	764,  821,
				768,  845,  864,  862,	698,  845,  744,  796,	1040, 759 };
	g_autoptr(GArray) steps = steps_in(flow, G_N_ELEMENTS(flow), 0.02);
	assert_int_equal(steps->len, 1);
	assert_int_equal(1871 + g_array_index(steps, struct step, 0).from, 1898);
}

static void a_regression_and_its_fix_are_two_steps(G_GNUC_UNUSED void **state)
{
	const double figures[] = { 100, 101, 99, NAN, 130, 131, 129, 100, 99, 101 };
	g_autoptr(GArray) steps = steps_in(figures, G_N_ELEMENTS(figures), 0.02);
	assert_int_equal(steps->len, 2);
	const struct step *step = &g_array_index(steps, struct step, 0);
	assert_true(step[0].from == 2 && step[0].to == 4 && step[1].to == 7);
	assert_near(step[0].change, 0.3, 1e-12);
	assert_near(step[1].change, 100.0 / 130 - 1, 1e-12);
}

static void a_step_in_exact_counts_needs_only_to_pass_the_threshold(G_GNUC_UNUSED void **state)
{
	const double counts[] = { 1000, 1000, 1000, 1001, 1001, 1001 };
	g_autoptr(GArray) fine = steps_in(counts, 6, 0);
	g_autoptr(GArray) coarse = steps_in(counts, 6, 0.002);
	assert_int_equal(fine->len, 1);
	assert_int_equal(coarse->len, 0);
}

static void flat_and_empty_series_have_no_step(G_GNUC_UNUSED void **state)
{
	const double zeros[6] = { 0 };
	for (size_t count = 0; count <= 6; count++) {
		g_autoptr(GArray) steps = steps_in(zeros, count, 0);
		assert_int_equal(steps->len, 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(noise_has_no_step),
		cmocka_unit_test(an_outlier_is_no_step_wherever_it_is),
		cmocka_unit_test(a_clear_step_in_a_short_series_is_found),
		cmocka_unit_test(an_outlier_hides_no_step),
		cmocka_unit_test(the_niles_flow_steps_where_it_is_known_to),
		cmocka_unit_test(a_regression_and_its_fix_are_two_steps),
		cmocka_unit_test(a_step_in_exact_counts_needs_only_to_pass_the_threshold),
		cmocka_unit_test(flat_and_empty_series_have_no_step),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
