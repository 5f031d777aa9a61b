#include "noise.h"
#include "support.h"

#include "stats/sequence.h"

#define MOST_PAIRS 100

struct gate {
	enum noise_kind kind;
	double deviation; // of a pair
	double change, threshold;
	size_t pairs, cases;
};

struct outcomes {
	int verdicts[VERDICT_COUNT];
	int missed; // trials in which any interval lacked the truth
	int early;  // trials decided within 20 pairs
};

static void run_gate(const struct gate *gate, struct noise *noise, struct outcomes *outcomes)
{
	double log_ratios[MOST_PAIRS];
	enum verdict verdict = VERDICT_INCONCLUSIVE;
	enum first_look look =
		gate->pairs < FIRST_LOOK_USUAL ? FIRST_LOOK_SLOW_START : FIRST_LOOK_USUAL;
	bool missed = false;
	size_t pairs = 0;
	while (verdict == VERDICT_INCONCLUSIVE && pairs < gate->pairs) {
		double first = noise_next(noise), second = noise_next(noise);
		double lead = g_rand_boolean(noise->random) ? first - second : second - first;
		log_ratios[pairs++] = log1p(gate->change) + gate->deviation * lead / M_SQRT2;
		if (pairs < gate->pairs && !sequence_is_look(look, pairs))
			continue;
		struct interval change = sequence_interval(look, log_ratios, pairs, gate->cases,
							   pairs == gate->pairs);
		missed |= !(change.low <= gate->change && gate->change <= change.high);
		verdict = sequence_verdict(change, gate->threshold);
	}
	outcomes->verdicts[verdict]++;
	outcomes->missed += missed;
	outcomes->early += pairs <= 20;
}

static struct outcomes simulate(struct gate gate, int trials)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct outcomes outcomes = { 0 };
	for (int trial = 0; trial < trials; trial++)
		run_gate(&gate, &(struct noise){ .random = random, .kind = gate.kind }, &outcomes);
	return outcomes;
}

static void looks_start_at_twelve_pairs_and_thin_out(G_GNUC_UNUSED void **state)
{
	g_autoptr(GString) looks = g_string_new(NULL);
	for (size_t pairs = 0; pairs <= 200; pairs++)
		if (sequence_is_look(FIRST_LOOK_USUAL, pairs))
			g_string_append_printf(looks, " %zu", pairs);
	assert_string_equal(looks->str, " 12 17 24 34 48 67 94 132 185");
}

static void intervals_hold_the_truth_over_every_look(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++)
		assert_in_range(simulate((struct gate){ kind, 0.01, 0, 0, 100, 1 }, 600).missed, 1,
				30);
}

static void a_matrix_shares_the_chance_of_error(G_GNUC_UNUSED void **state)
{
	struct gate gate = { NOISE_SKEWED, 0.01, 0, 0, 30, 20 };
	assert_in_range(simulate(gate, 200 * 20).missed, 0, 10);
}

static void the_same_code_is_soon_called_the_same(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++) {
		struct outcomes seen = simulate((struct gate){ kind, 0.012, 0, 0.02, 100, 1 }, 200);
		assert_int_equal(seen.verdicts[VERDICT_SAME], 200);
		assert_in_range(seen.early, 150, 200);
	}
}

static void one_percent_is_found_in_a_hundred_pairs(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++) {
		struct gate gate = { kind, 0.011, 0.01, 0.005, 100, 1 };
		assert_in_range(simulate(gate, 200).verdicts[VERDICT_SLOWER], 180, 200);
	}
}

static void five_pairs_find_a_large_change(G_GNUC_UNUSED void **state)
{
	struct outcomes seen =
		simulate((struct gate){ NOISE_SKEWED, 0.012, -0.1, 0.02, 5, 1 }, 500);
	assert_in_range(seen.verdicts[VERDICT_FASTER], 495, 500);
	assert_in_range(seen.missed, 0, 25);
}

static void thousands_of_pairs_give_a_narrow_interval(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	double log_ratios[5000];
	for (size_t i = 0; i < G_N_ELEMENTS(log_ratios); i++)
		log_ratios[i] = log(1.04) + 0.01 * noise_normal(random);
	struct interval change = sequence_interval(FIRST_LOOK_USUAL, log_ratios, 5000, 1, true);
	assert_near(change.value, 0.04, 0.0005);
	assert_near(change.high - change.low, 0.00067, 0.00005);
}

static void there_are_no_bounds_between_looks(G_GNUC_UNUSED void **state)
{
	double log_ratios[13] = { 0 };
	assert_true(isnan(sequence_interval(FIRST_LOOK_USUAL, log_ratios, 13, 1, false).low));
	assert_int_equal(
		sequence_verdict(sequence_interval(FIRST_LOOK_USUAL, log_ratios, 12, 1, false), 0),
		VERDICT_SAME);
}

static void a_verdict_needs_the_whole_interval(G_GNUC_UNUSED void **state)
{
	const struct {
		struct interval change;
		enum verdict verdict;
	} rows[] = {
		{ { 0.03, 0.021, 0.04 }, VERDICT_SLOWER },
		{ { -0.03, -0.04, -0.021 }, VERDICT_FASTER },
		{ { 0, -0.02, 0.02 }, VERDICT_SAME },
		{ { 0.03, 0.02, 0.04 }, VERDICT_INCONCLUSIVE },
		{ { 0.5, NAN, NAN }, VERDICT_INCONCLUSIVE },
		{ { INFINITY, INFINITY, INFINITY }, VERDICT_SLOWER },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		assert_int_equal(sequence_verdict(rows[i].change, 0.02), rows[i].verdict);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(looks_start_at_twelve_pairs_and_thin_out),
		cmocka_unit_test(intervals_hold_the_truth_over_every_look),
		cmocka_unit_test(a_matrix_shares_the_chance_of_error),
		cmocka_unit_test(the_same_code_is_soon_called_the_same),
		cmocka_unit_test(one_percent_is_found_in_a_hundred_pairs),
		cmocka_unit_test(five_pairs_find_a_large_change),
		cmocka_unit_test(thousands_of_pairs_give_a_narrow_interval),
		cmocka_unit_test(there_are_no_bounds_between_looks),
		cmocka_unit_test(a_verdict_needs_the_whole_interval),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
