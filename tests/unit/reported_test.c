#include "support.h"

#include "base/text.h"
#include "report/text/reported_text.h"

#define RUNS(...) ((const double[REPORTED_RUNS]){ __VA_ARGS__ })
#define STRETCHED RUNS(100, 400, 200, 100, 110)
#define ALWAYS(number) RUNS(number, number, number, number, number)
#define ABSENT (-1)

static struct reported runs_of(const double *iterations, const double *numbers, size_t count)
{
	struct reported reported = { 0 };
	for (size_t i = 0; i < count; i++) {
		struct reported_value value = { text_intern("n"), NULL, numbers[i] };
		reported_add(&reported, (struct reported_run){
						iterations[i],
						reported_intern(&value, numbers[i] != ABSENT) });
	}
	return reported;
}

static struct reported stretched(const double *numbers)
{
	return runs_of(STRETCHED, numbers, REPORTED_RUNS);
}

static void assert_change(struct reported base, struct reported head, const char *method,
			  const char *expected)
{
	struct measurement sides[SIDES] = { { .reported = base }, { .reported = head } };
	g_autoptr(GString) text = g_string_new(NULL);
	reported_text_changes(text, &(struct case_change){ .sides = { &sides[BASE], &sides[HEAD] },
							   .method = method });
	assert_string_equal(text->str, expected);
}

static void assert_in_turns(const double *base, const double *head, const char *expected)
{
	assert_change(stretched(base), stretched(head), "turns", expected);
}

static void assert_shown(const double *numbers, const char *expected)
{
	struct reported reported = stretched(numbers);
	g_autoptr(GString) text = g_string_new(NULL);
	reported_text_values(text, &reported);
	assert_string_equal(text->str, expected);
}

static void steady_sides_that_differ_have_changed(G_GNUC_UNUSED void **state)
{
	assert_in_turns(ALWAYS(4e12), ALWAYS(4e12 + 1),
			"Its counter n was 4,000,000,000,000, and is now 4,000,000,000,001.\n");
	assert_in_turns(ALWAYS(0.5), ALWAYS(0.5000001),
			"Its counter n was 0.5, and is now 0.5000001.\n");
	assert_in_turns(ALWAYS(3), ALWAYS(NAN), "Its counter n was 3, and is now not a number.\n");
	assert_in_turns(ALWAYS(0.3), ALWAYS(0.1 + 0.2), "");
	assert_in_turns(ALWAYS(NAN), ALWAYS(NAN), "");
}

static void a_total_is_compared_for_one_iteration(G_GNUC_UNUSED void **state)
{
	const double *fewer = RUNS(50, 200, 100, 50, 55);
	assert_change(stretched(STRETCHED), runs_of(fewer, fewer, REPORTED_RUNS), "turns", "");
	assert_change(stretched(STRETCHED), runs_of(fewer, STRETCHED, REPORTED_RUNS), "turns",
		      "Its counter n was 1 an iteration, and is now 2 an iteration.\n");
	assert_change(runs_of(ALWAYS(1), ALWAYS(1), REPORTED_RUNS), stretched(STRETCHED), "turns",
		      "");
	assert_change(runs_of(ALWAYS(1), ALWAYS(7), REPORTED_RUNS),
		      runs_of(ALWAYS(2), ALWAYS(14), REPORTED_RUNS), "turns", "");
}

static void a_figure_that_moves_must_be_far_from_its_noise(G_GNUC_UNUSED void **state)
{
	const double *near_90 = RUNS(90.1, 90.4, 90.2, 90.3, 90.2);
	assert_in_turns(near_90, RUNS(91.1, 91.4, 91.2, 91.3, 91.2), "");
	assert_in_turns(near_90, RUNS(40, 50, 45, 42, 48), "");
	assert_in_turns(near_90, ALWAYS(50), "Its counter n was 90.1 to 90.4, and is now 50.\n");
	// It may be a rate, and the machine may have changed.
	assert_change(stretched(near_90), stretched(ALWAYS(50)), "stored", "");
}

static void a_counter_comes_or_goes_only_in_every_run(G_GNUC_UNUSED void **state)
{
	assert_in_turns(ALWAYS(ABSENT), ALWAYS(2), "Its counter n is new: 2.\n");
	assert_in_turns(ALWAYS(2), ALWAYS(ABSENT), "Its counter n is gone. It was 2.\n");
	assert_in_turns(ALWAYS(ABSENT), RUNS(2, 2, ABSENT, 2, 2), "");
	assert_change((struct reported){ 0 }, stretched(ALWAYS(2)), "stored", "");
}

static void too_few_runs_ask_for_more_and_claim_nothing(G_GNUC_UNUSED void **state)
{
	struct reported base = runs_of(STRETCHED, ALWAYS(1), 2),
			head = runs_of(STRETCHED, ALWAYS(2), 2),
			noisy = runs_of(STRETCHED, RUNS(2, 3), 2);
	assert_change(base, head, "turns", "");
	assert_true(reported_may_change(&base, &head));
	assert_false(reported_may_change(&base, &base));
	assert_false(reported_may_change(&base, &noisy));
}

static void only_measured_digits_are_shown(G_GNUC_UNUSED void **state)
{
	assert_shown(ALWAYS(-1234567), "reports n: -1,234,567\n");
	assert_shown(ALWAYS(1.0 / 3), "reports n: 0.333333\n");
	assert_shown(RUNS(300, 1200, 600, 300, 330), "reports n: 3 an iteration\n");
	assert_shown(RUNS(1234567, 1391234, 1300000, 1300000, 1300000),
		     "reports n: 1,200,000 to 1,400,000 (depends on the run)\n");
	assert_shown(RUNS(0, 0.3, 0.1, 0.1, 0.1), "reports n: 0 to 0.3 (depends on the run)\n");
	assert_shown(ALWAYS(ABSENT), "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(steady_sides_that_differ_have_changed),
		cmocka_unit_test(a_total_is_compared_for_one_iteration),
		cmocka_unit_test(a_figure_that_moves_must_be_far_from_its_noise),
		cmocka_unit_test(a_counter_comes_or_goes_only_in_every_run),
		cmocka_unit_test(too_few_runs_ask_for_more_and_claim_nothing),
		cmocka_unit_test(only_measured_digits_are_shown),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
