#include "sketch.h"

#include "report/text/stat_text.h"

static const char *written(struct sketch *sketch)
{
	g_string_truncate(sketch->out, 0);
	stat_text_write(sketch->out, sketch->measurement);
	return sketch_words(sketch);
}

static void counters_have_totals_figures_per_iteration_and_ratios(void **state)
{
	sketch_count(*state, "cycles", 3e9);
	sketch_count(*state, "instructions", 6e9);
	const char *text = written(*state);
	assert_contains(text, "iterations 1,000,000\n elapsed time 1.000 s\n");
	assert_contains(text, "cycles 3,000,000,000 3,000\n");
	assert_contains(text, "cycles per instruction 0.500\n");
}

static void an_absent_counter_is_never_zero_and_gives_no_ratio(void **state)
{
	sketch_count(*state, "cycles", NAN);
	sketch_count(*state, "instructions", 6e9);
	const char *text = written(*state);
	assert_contains(text, "cycles not supported\n");
	assert_lacks(text, "per instruction");
	assert_lacks(text, "warm-up");
}

static void scaled_and_partial_counts_are_marked(void **state)
{
	sketch_count(*state, "branches", 1e6);
	sketch_count(*state, "branch-misses", 1e3);
	sketch_counter(*state, 1)->running = 0.5;
	sketch_counter(*state, 1)->user_only = true;
	const char *text = written(*state);
	assert_contains(text, "scaled: counted 50.0% of the time; user space only\n");
	assert_lacks(text, "branches missed");
}

static void the_handover_is_noted_only_when_it_matters(void **state)
{
	struct sketch *sketch = *state;
	sketch->measurement->handover_ns = 9e6;
	assert_lacks(written(sketch), "context switch");
	sketch->measurement->handover_ns = 2e7;
	assert_contains(written(sketch), "20.00 ms of CPU time, and one context switch");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sketch_test(counters_have_totals_figures_per_iteration_and_ratios),
		sketch_test(an_absent_counter_is_never_zero_and_gives_no_ratio),
		sketch_test(scaled_and_partial_counts_are_marked),
		sketch_test(the_handover_is_noted_only_when_it_matters),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
