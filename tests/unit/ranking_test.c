#include "sketch.h"

#include "model/ranking.h"

static const struct ranked_function *assert_row(struct sketch *sketch, const GArray *rows,
						guint index, const char *name, uint64_t self,
						uint64_t total)
{
	assert_true(index < rows->len);
	const struct ranked_function *row = &g_array_index(rows, struct ranked_function, index);
	assert_string_equal(profile_function(sketch->profile, row->function)->name, name);
	assert_int_equal(row->self, self);
	assert_int_equal(row->total, total);
	return row;
}

static void inlined_code_belongs_to_its_host_and_keeps_its_own_share(void **state)
{
	sketch_add(*state, 60, "loop|~a");
	sketch_add(*state, 30, "loop|~a|~b");
	sketch_add(*state, 7, "loop|~a|copy|~b");
	sketch_add(*state, 3, "loop");
	g_autoptr(GArray) rows = ranking_functions(((struct sketch *)*state)->profile);
	assert_int_equal(rows->len, 2);
	const GArray *parts = assert_row(*state, rows, 0, "loop", 93, 100)->inlined;
	assert_row(*state, parts, 0, "a", 60, 97);
	assert_row(*state, parts, 1, "b", 30, 30);
	assert_row(*state, assert_row(*state, rows, 1, "copy", 7, 7)->inlined, 0, "b", 7, 7);
}

static void recursion_counts_once_in_a_total(void **state)
{
	sketch_add(*state, 5, "top|value|array|value|array|value");
	sketch_add(*state, 3, "top|value|array");
	sketch_add(*state, 2, "top|other|value");
	g_autoptr(GArray) rows = ranking_functions(((struct sketch *)*state)->profile);
	assert_row(*state, rows, 0, "value", 7, 10);
	assert_row(*state, rows, 1, "array", 3, 8);
	assert_row(*state, rows, 2, "top", 0, 10);
}

static void shares_follow_weight_and_not_the_number_of_samples(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 1, "rare");
	sketch_add(sketch, 9, "common");
	profile_add_tally(
		sketch->profile,
		(struct tally){ .thread = sketch->thread, .node = 1, .samples = 1, .weight = 99 });
	g_autoptr(GArray) rows = ranking_functions(sketch->profile);
	assert_row(sketch, rows, 0, "rare", 100, 100);
}

static void a_line_is_summed_over_its_callers(void **state)
{
	sketch_add(*state, 4, "a#1|leaf#20");
	sketch_add(*state, 4, "b#2|~leaf#20");
	sketch_add(*state, 5, "a#1|leaf#21");
	sketch_add(*state, 50, "a#1|no_lines");
	g_autoptr(GArray) lines = ranking_lines(((struct sketch *)*state)->profile);
	assert_int_equal(lines->len, 2);
	assert_int_equal(g_array_index(lines, struct ranked_line, 0).line, 20);
	assert_int_equal(g_array_index(lines, struct ranked_line, 0).self, 8);
}

static void brief_paths_merge_start_up_lines_and_direct_recursion(void **state)
{
	sketch_add(*state, 4, "_start|libc.so.6+0x271d0@libc.so.6|main|~hp_main|run#1|walk");
	sketch_add(*state, 3, "run#2|walk|~step|walk|walk");
	sketch_add(*state, 1, "_start|main");
	SCOPED(call_tree)
	struct call_tree *tree = call_tree_new(((struct sketch *)*state)->profile, CALL_TREE_BRIEF);
	g_autoptr(GArray) paths = ranking_paths(tree);
	assert_int_equal(paths->len, 2);
	const struct call *walk = &tree->calls[g_array_index(paths, uint32_t, 0)];
	assert_int_equal(walk->self, 7);
	assert_int_equal(walk->depth, 2);
	assert_true(walk->recursive);
	assert_int_equal(tree->calls[PROFILE_ROOT].total, 8);
}

static void a_very_deep_stack_needs_no_deep_recursion(void **state)
{
	sketch_add_many(*state, 100000, 2);
	g_autoptr(GArray) rows = ranking_functions(((struct sketch *)*state)->profile);
	assert_int_equal(rows->len, 100002);
	assert_int_equal(g_array_index(rows, struct ranked_function, 2).total, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sketch_test(inlined_code_belongs_to_its_host_and_keeps_its_own_share),
		sketch_test(recursion_counts_once_in_a_total),
		sketch_test(shares_follow_weight_and_not_the_number_of_samples),
		sketch_test(a_line_is_summed_over_its_callers),
		sketch_test(brief_paths_merge_start_up_lines_and_direct_recursion),
		sketch_test(a_very_deep_stack_needs_no_deep_recursion),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
