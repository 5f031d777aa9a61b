#include "noise.h"
#include "support.h"

#include "base/scoped.h"
#include "stats/sequence.h"

#define WINDOWS 36 // in a long pair
#define SHORT_PAIR_NS 35e6
#define LONG_PAIR_NS 900e6
#define USUAL_BUDGET_NS 20e9

struct gate {
	enum noise_kind kind;
	double luck;   // the deviation of a pair, for its whole life
	double jitter; // and that of each window
	double change, threshold;
	double late_change; // more of it, all paid in the horizon's last window
	double late_luck;   // the deviation of that
	double budget_ns;   // 0 for the usual one
	size_t cases;
	bool has_only_long_pairs;
};

struct outcomes {
	int verdicts[VERDICT_COUNT];
	int missed;	    // runs whose interval lacked the truth
	int quick;	    // runs that ended within 2.5 s
	int start_misleads; // runs that said so
};

static double paired_noise(struct noise *noise)
{
	double lead = noise_next(noise) - noise_next(noise);
	return (g_rand_boolean(noise->random) ? lead : -lead) / M_SQRT2;
}

static struct pair_figures simulate_pair(const struct gate *gate, enum pair_kind kind,
					 struct noise *noise)
{
	struct round_times rounds[WINDOWS];
	size_t count = kind == PAIR_LONG ? WINDOWS : 1;
	double level = (1 + gate->change) * exp(gate->luck * paired_noise(noise));
	for (size_t i = 0; i < count; i++)
		rounds[i] = (struct round_times){
			{ 1, level * (1 + gate->jitter * noise_normal(noise->random)) }
		};
	if (kind == PAIR_LONG)
		rounds[count - 1].ns_per_op[HEAD] +=
			WINDOWS *
			(gate->late_change + gate->late_luck * noise_normal(noise->random));
	return pair_figures_of(rounds, count, 1);
}

static void run_gate(const struct gate *gate, struct noise *noise, struct outcomes *outcomes)
{
	SCOPED(sequence)
	struct sequence sequence = sequence_begin((struct sequence_goal){
		.threshold = gate->threshold,
		.cases = gate->cases,
		.budget_ns = gate->budget_ns ? gate->budget_ns : USUAL_BUDGET_NS,
		.has_short_pairs = !gate->has_only_long_pairs,
	});
	for (enum pair_kind kind; (kind = sequence_next(&sequence)) != PAIR_NONE;)
		sequence_add(&sequence, kind, simulate_pair(gate, kind, noise),
			     kind == PAIR_LONG ? LONG_PAIR_NS : SHORT_PAIR_NS);
	double truth = gate->change + gate->late_change;
	outcomes->verdicts[sequence.verdict]++;
	outcomes->missed += !(sequence.change.low <= truth && truth <= sequence.change.high);
	outcomes->quick += sequence.spent_ns <= 2.5e9;
	outcomes->start_misleads += sequence.start_misleads;
}

static struct outcomes simulate(struct gate gate, int runs)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct outcomes outcomes = { 0 };
	for (int run = 0; run < runs; run++)
		run_gate(&gate, &(struct noise){ .random = random, .kind = gate.kind }, &outcomes);
	return outcomes;
}

static void intervals_hold_the_truth_whenever_a_run_stops(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++) {
		struct gate gate = { kind, .luck = 0.01, .jitter = 0.005, .budget_ns = 8e9 };
		assert_in_range(simulate(gate, 600).missed, 1, 30);
		gate.has_only_long_pairs = true;
		assert_in_range(simulate(gate, 600).missed, 1, 30);
	}
}

static void a_matrix_shares_the_chance_of_error(G_GNUC_UNUSED void **state)
{
	struct gate gate = { NOISE_SKEWED, .luck = 0.01, .jitter = 0.005, .budget_ns = 4e9,
			     .cases = 20 };
	// 5% of 100 matrices, and two deviations of that count. Unshared, it would be near 100.
	assert_in_range(simulate(gate, 100 * 20).missed, 0, 9);
}

static void the_same_code_is_soon_called_the_same(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++) {
		struct gate gate = { kind, .luck = 0.012, .jitter = 0.005, .threshold = 0.02 };
		struct outcomes seen = simulate(gate, 200);
		assert_in_range(seen.verdicts[VERDICT_SAME], 196, 200);
		assert_int_equal(seen.verdicts[VERDICT_SLOWER] + seen.verdicts[VERDICT_FASTER], 0);
		assert_in_range(seen.quick, 100, 200);
	}
}

static void four_percent_is_found_at_a_threshold_of_two(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++) {
		struct gate gate = { kind, .luck = 0.012, .jitter = 0.005, .change = 0.04,
				     .threshold = 0.02 };
		assert_in_range(simulate(gate, 200).verdicts[VERDICT_SLOWER], 196, 200);
	}
}

static void one_percent_is_found_at_a_threshold_of_a_half(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++) {
		struct gate gate = { kind, .luck = 0.005, .jitter = 0.005, .change = 0.01,
				     .threshold = 0.005 };
		assert_in_range(simulate(gate, 200).verdicts[VERDICT_SLOWER], 180, 200);
	}
}

static void the_horizon_is_believed_when_the_start_disagrees(G_GNUC_UNUSED void **state)
{
	for (int kind = 0; kind < NOISE_KINDS; kind++) {
		struct gate gate = { kind,
				     .luck = 0.01,
				     .jitter = 0.005,
				     .change = -0.1,
				     .threshold = 0.02,
				     .late_change = 0.3,
				     .late_luck = 0.02 };
		struct outcomes seen = simulate(gate, 200);
		assert_in_range(seen.verdicts[VERDICT_SLOWER], 198, 200);
		assert_int_equal(seen.verdicts[VERDICT_FASTER] + seen.verdicts[VERDICT_SAME], 0);
		assert_in_range(seen.start_misleads, 180, 200);
		assert_in_range(seen.missed, 0, 10);
	}
}

static void a_small_late_cost_is_never_called_the_same(G_GNUC_UNUSED void **state)
{
	struct gate gate = { NOISE_NORMAL, .luck = 0.01, .jitter = 0.005, .threshold = 0.02,
			     .late_change = 0.04 };
	struct outcomes seen = simulate(gate, 400);
	assert_int_equal(seen.verdicts[VERDICT_SAME], 0);
	assert_in_range(seen.verdicts[VERDICT_SLOWER], 380, 400);
}

static void a_larger_budget_decides_more(G_GNUC_UNUSED void **state)
{
	struct gate gate = { NOISE_NORMAL, .luck = 0.03, .threshold = 0.02, .budget_ns = 5e9,
			     .has_only_long_pairs = true };
	assert_in_range(simulate(gate, 100).verdicts[VERDICT_SAME], 0, 10);
	gate.budget_ns = 90e9;
	assert_in_range(simulate(gate, 100).verdicts[VERDICT_SAME], 95, 100);
}

static void three_pairs_outlast_any_budget(G_GNUC_UNUSED void **state)
{
	struct gate gate = { NOISE_SKEWED,	.luck = 0.012,	.change = -0.2,
			     .threshold = 0.02, .budget_ns = 1, .has_only_long_pairs = true };
	assert_in_range(simulate(gate, 500).verdicts[VERDICT_FASTER], 495, 500);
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
		cmocka_unit_test(intervals_hold_the_truth_whenever_a_run_stops),
		cmocka_unit_test(a_matrix_shares_the_chance_of_error),
		cmocka_unit_test(the_same_code_is_soon_called_the_same),
		cmocka_unit_test(four_percent_is_found_at_a_threshold_of_two),
		cmocka_unit_test(one_percent_is_found_at_a_threshold_of_a_half),
		cmocka_unit_test(the_horizon_is_believed_when_the_start_disagrees),
		cmocka_unit_test(a_small_late_cost_is_never_called_the_same),
		cmocka_unit_test(a_larger_budget_decides_more),
		cmocka_unit_test(three_pairs_outlast_any_budget),
		cmocka_unit_test(a_verdict_needs_the_whole_interval),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
