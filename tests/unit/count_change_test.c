#include "support.h"

#include "stats/count_change.h"

#define MIB (1 << 20)
#define COUNTS(...)                                                                                \
	((struct repeats){ { __VA_ARGS__ }, sizeof((double[]){ __VA_ARGS__ }) / sizeof(double) })

DEFINE_SCOPED(case_change, case_change_free)

static struct case_change *counted(enum metric metric, struct repeats base, struct repeats head)
{
	struct case_change *change = case_change_new("a", "b");
	change->threshold = 0.02;
	for (enum side side = BASE; side < SIDES; side++) {
		struct measurement *one = change->sides[side] = measurement_new(NULL);
		one->repeats[metric] = side == BASE ? base : head;
		*(metric == METRIC_MEMORY ? &one->peak_rss_bytes : &one->allocations_per_op) =
			one->repeats[metric].figures[0];
	}
	return change;
}

static enum verdict verdict_of(enum metric metric, struct repeats base, struct repeats head)
{
	SCOPED(case_change) struct case_change *change = counted(metric, base, head);
	count_change_judge(metric, 1, change);
	return change->verdict;
}

static void counts_of_zero_get_a_verdict(G_GNUC_UNUSED void **state)
{
	struct repeats rare = COUNTS(0, 0, 0.001, 0, 0, 0),
		       many = COUNTS(100, 100, 100, 100, 100, 100);
	assert_int_equal(verdict_of(METRIC_ALLOCATIONS, rare, many), VERDICT_SLOWER);
	assert_int_equal(verdict_of(METRIC_ALLOCATIONS, many, rare), VERDICT_FASTER);
	assert_int_equal(verdict_of(METRIC_ALLOCATIONS, rare, rare), VERDICT_INCONCLUSIVE);
	assert_int_equal(verdict_of(METRIC_ALLOCATIONS, COUNTS(0, 0), COUNTS(0, 0)), VERDICT_SAME);
	assert_int_equal(verdict_of(METRIC_ALLOCATIONS, COUNTS(0, 0), COUNTS(1, 1)),
			 VERDICT_SLOWER);
}

static void memory_must_change_by_a_mebibyte(G_GNUC_UNUSED void **state)
{
	struct repeats small = COUNTS(1.5 * MIB, 1.52 * MIB, 1.49 * MIB);
	assert_int_equal(
		verdict_of(METRIC_MEMORY, small, COUNTS(1.8 * MIB, 1.82 * MIB, 1.79 * MIB)),
		VERDICT_SAME);
	assert_int_equal(verdict_of(METRIC_MEMORY, small, COUNTS(4 * MIB, 4.02 * MIB, 3.99 * MIB)),
			 VERDICT_SLOWER);
}

static void only_a_plain_change_is_told_of_unasked(G_GNUC_UNUSED void **state)
{
	struct repeats base = COUNTS(100 * MIB, 110 * MIB);
	SCOPED(case_change)
	struct case_change *near = counted(METRIC_MEMORY, base, COUNTS(115 * MIB, 125 * MIB));
	count_change_note_others(METRIC_BIT(METRIC_TIME), near);
	assert_null(near->reason);
	SCOPED(case_change)
	struct case_change *far = counted(METRIC_MEMORY, base, COUNTS(200 * MIB, 210 * MIB));
	count_change_note_others(METRIC_BIT(METRIC_TIME), far);
	assert_contains(far->reason, "from 100.0 MiB to 200.0 MiB");
}

static void a_runtimes_own_fraction_of_an_allocation_is_not_told_of(G_GNUC_UNUSED void **state)
{
	struct repeats heads[] = { COUNTS(0.024, 0.024), COUNTS(1.02, 1.02) };
	for (size_t i = 0; i < G_N_ELEMENTS(heads); i++) {
		SCOPED(case_change)
		struct case_change *change =
			counted(METRIC_ALLOCATIONS, COUNTS(0.02, 0.02), heads[i]);
		change->sides[HEAD]->runtime = RUNTIME_GO;
		count_change_note_others(METRIC_BIT(METRIC_TIME), change);
		assert_int_equal(change->reason != NULL, i);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_of_zero_get_a_verdict),
		cmocka_unit_test(memory_must_change_by_a_mebibyte),
		cmocka_unit_test(only_a_plain_change_is_told_of_unasked),
		cmocka_unit_test(a_runtimes_own_fraction_of_an_allocation_is_not_told_of),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
