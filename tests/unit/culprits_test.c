#include "noise.h"
#include "support.h"

#include "stats/culprits.h"

#include <string.h>

#define SAMPLES 5000
#define TRIALS 100

// Frames are outermost first. One that starts with ~ is inlined, with ! in the kernel, and with
// "lib+" unnamed. One with a capital is JIT-compiled, and is a library's if it starts with "Lib".
struct stack {
	const char *frames;
	double ns[SIDES];
};

struct program_costs {
	const struct stack *stacks; // ends with a zeroed one
	double luck;		    // by which HEAD's sampled process ran slower
	double sleep_ns;	    // that HEAD adds, which sampling does not see
};

#define STACKS(...)                                                                                \
	.stacks = (const struct stack[])                                                           \
	{                                                                                          \
		__VA_ARGS__,                                                                       \
		{                                                                                  \
			0                                                                          \
		}                                                                                  \
	}

static uint32_t add_stack(struct profile *profile, const char *frames)
{
	g_auto(GStrv) names = g_strsplit(frames, ";", -1);
	uint32_t node = PROFILE_ROOT;
	for (char **name = names; *name; name++) {
		struct function function = { .name = *name + strspn(*name, "~!"),
					     .module = **name == '!' ? "[kernel]" : "lib",
					     .unnamed = g_str_has_prefix(*name, "lib+") };
		function.origin =
			g_ascii_isupper(*function.name) ? ORIGIN_GENERATED : ORIGIN_NATIVE;
		if (g_str_has_prefix(function.name, "Py"))
			function.origin = ORIGIN_INTERPRETED;
		function.is_foreign = g_str_has_prefix(function.name, "Lib");
		struct frame frame = { .function = profile_add_function(profile, function),
				       .inlined = **name == '~' };
		node = profile_add_node(profile, node, profile_add_frame(profile, frame));
	}
	return node;
}

static void sample_side(struct case_change *change, enum side side, const struct stack *stacks,
			GRand *random)
{
	double total = 0;
	size_t count = 0;
	for (; stacks[count].frames; count++)
		total += stacks[count].ns[side];
	g_autofree uint64_t *hits = g_new0(uint64_t, count + 1);
	for (int sample = 0; sample < SAMPLES; sample++) {
		double left = g_rand_double(random) * total;
		size_t at = 0;
		for (; at + 1 < count && left >= stacks[at].ns[side]; at++)
			left -= stacks[at].ns[side];
		hits[at]++;
	}
	struct profile *profile = change->profiles[side] = profile_new();
	for (size_t i = 0; i < count; i++)
		if (hits[i])
			profile_add_tally(
				profile,
				(struct tally){ .node = add_stack(profile, stacks[i].frames),
						.samples = hits[i],
						.weight = hits[i] * 1000 });
	change->sampled_ns_per_op[side] = total;
}

static void rank(struct case_change *change)
{
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct line_cost));
	culprits_rank(change, METRIC_TIME, &(struct code_facts){ 0 }, lines);
}

// Nearly every trial must name this function alone, with this gain on average; or, for NULL, none.
static void assert_culprit(struct program_costs costs, const char *function, double ns)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	int right = 0;
	double sum_ns = 0;
	for (int trial = 0; trial < TRIALS; trial++) {
		struct case_change *change = case_change_new("operation", "scenario");
		sample_side(change, BASE, costs.stacks, random);
		sample_side(change, HEAD, costs.stacks, random);
		double *sampled = change->sampled_ns_per_op;
		change->change.value = (sampled[HEAD] + costs.sleep_ns) / sampled[BASE] - 1;
		sampled[HEAD] *= 1 + costs.luck;
		rank(change);

		const struct culprit *first = (const void *)change->culprits->data;
		if (!function) {
			right += !change->culprits->len;
		} else if (change->culprits->len == 1 && !strcmp(first->function, function)) {
			right++;
			sum_ns += first->gain;
		}
		case_change_free(change);
	}
	assert_in_range(right, 95, TRIALS);
	assert_near(sum_ns / right, ns, fabs(ns) / 10);
}

static void one_function_of_five_is_named_alone(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "a", { 20, 20 } }, { "b", { 20, 25 } },
					      { "c", { 20, 20 } }, { "d", { 20, 20 } },
					      { "e", { 20, 20 } }) };
	assert_culprit(costs, "b", 5);
}

static void a_saving_is_negative_and_no_larger_than_the_change(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "a", { 40, 20 } }, { "b", { 20, 28 } },
					      { "c", { 40, 40 } }) };
	assert_culprit(costs, "a", -12);
}

static void a_programs_only_function_is_named_for_a_small_change(G_GNUC_UNUSED void **state)
{
	assert_culprit((struct program_costs){ STACKS({ "main;a", { 100, 101 } }) }, "a", 1);
}

static void an_added_sleep_names_none_of_many_functions(G_GNUC_UNUSED void **state)
{
	struct stack stacks[101] = { 0 };
	char names[100][16];
	for (int i = 0; i < 100; i++) {
		g_snprintf(names[i], sizeof names[i], "f%d", i);
		stacks[i] = (struct stack){ names[i], { 100.0 / (i + 1), 100.0 / (i + 1) } };
	}
	assert_culprit((struct program_costs){ stacks, .sleep_ns = 25 }, NULL, 0);
}

static void an_unlucky_process_does_not_name_the_largest_function(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "a", { 98, 98 } }, { "b", { 2, 5 } }),
				       .luck = 0.03 };
	assert_culprit(costs, "b", 3);
}

static void a_change_of_inlining_is_no_culprit(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "a;~b", { 50, 0 } }, { "a;b", { 0, 50 } },
					      { "c", { 50, 60 } }) };
	assert_culprit(costs, "c", 10);
}

static void
an_inlined_helper_passes_its_gain_to_the_one_caller_that_gained(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS(
		{ "main;a;~spin;~mix", { 20, 20 } }, { "main;b;~spin;~mix", { 20, 25 } },
		{ "main;c;~spin;~mix", { 20, 20 } }, { "main;d;~spin;~mix", { 20, 20 } },
		{ "main;e;~spin;~mix", { 20, 20 } }) };
	assert_culprit(costs, "b", 5);
}

static void an_inlined_helper_that_gained_everywhere_stays_the_culprit(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "a;~spin", { 45, 54 } }, { "b;~spin", { 5, 6 } },
					      { "c", { 50, 50 } }) };
	assert_culprit(costs, "spin", 10);
}

static void unnamed_code_that_moved_is_no_culprit(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "lib+0x100", { 30, 0 } },
					      { "lib+0x140", { 10, 30 } },
					      { "lib+0x180", { 0, 10 } }, { "a", { 60, 70 } }) };
	assert_culprit(costs, "a", 10);
}

static void unnamed_code_is_named_by_offset_only_where_it_lines_up(G_GNUC_UNUSED void **state)
{
	struct program_costs still = { STACKS({ "lib+0x100", { 30, 40 } },
					      { "lib+0x140", { 70, 70 } }) };
	assert_culprit(still, "lib+0x100", 10);
	struct program_costs moved = { STACKS({ "lib+0x100", { 30, 0 } },
					      { "lib+0x140", { 0, 40 } }, { "a", { 70, 70 } }) };
	assert_culprit(moved, "unnamed code in lib", 10);
}

static void a_library_function_that_one_process_inlined_is_no_culprit(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS(
		{ "Run;Count;~LibMatch", { 20, 0 } }, { "Run;Count;LibMatch", { 0, 20 } },
		{ "Run;Count;LibMerge", { 40, 0 } }, { "Run;Count;~LibMerge", { 0, 40 } },
		// An inlined function may leave no trace.
		{ "Run;Count", { 40, 20 } }, { "Run;Count;LibFind", { 0, 20 } },
		{ "Run;~Sum", { 0, 5 } }) };
	assert_culprit(costs, "Sum", 5);
}

static void
a_library_function_that_both_processes_call_can_be_the_culprit(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "Run;LibMerge", { 40, 50 } },
					      { "Run", { 60, 60 } }) };
	assert_culprit(costs, "LibMerge", 10);
}

static void a_jit_compilers_luck_does_not_hide_a_new_cost(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "Run;Count", { 45, 53 } },
					      { "Run;Merge", { 55, 47 } },
					      { "Run;Sum", { 0, 5 } }) };
	assert_culprit(costs, "Sum", 5);
}

static void an_interpreter_has_no_such_luck(G_GNUC_UNUSED void **state)
{
	const struct stack stacks[] = { { "PyCount", { 80, 90 } }, { "PySum", { 20, 40 } }, { 0 } };
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	struct case_change *change = case_change_new("operation", "scenario");
	for (enum side side = BASE; side < SIDES; side++)
		sample_side(change, side, stacks, random);
	change->change.value = 0.3;
	rank(change);
	assert_int_equal(change->culprits->len, 2);
	case_change_free(change);
}

static void a_function_that_was_only_renumbered_is_no_culprit(G_GNUC_UNUSED void **state)
{
	const char *const names[][SIDES] = {
		{ "Codec+f@1069-23::Invoke(int)", "Codec+f@1078-23::Invoke(int)" },
		{ "Program+<>c::<Main>b__0_1(int)", "Program+<>c::<Main>b__0_2(int)" },
		{ "Program+<>c__DisplayClass3_0::Run()", "Program+<>c__DisplayClass4_0::Run()" },
		{ "Main.lambda$run$0(int)", "Main.lambda$run$1(int)" },
		{ "Main$$Lambda$14/0x00007f3a04001234.apply",
		  "Main$$Lambda$15/0x00007f11c4001800.apply" },
		{ "parse.constprop.0", "parse.constprop.1.isra.0" },
		{ "parse", "parse.part.0" },
		{ "main::{lambda(int)#1}::operator()", "main::{lambda(int)#2}::operator()" },
		{ "main.run.func1", "main.run.func2" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		struct program_costs costs = { STACKS({ names[i][BASE], { 40, 0 } },
						      { names[i][HEAD], { 0, 40 } },
						      { "a", { 60, 70 } }) };
		assert_culprit(costs, "a", 10);
	}
}

static void a_renumbered_function_that_slowed_has_its_new_name(G_GNUC_UNUSED void **state)
{
	struct program_costs one = { STACKS({ "f@10", { 30, 0 } }, { "f@12", { 0, 40 } },
					    { "a", { 70, 70 } }) };
	assert_culprit(one, "f@12", 10);
	struct program_costs two = { STACKS({ "f@10", { 20, 0 } }, { "f@12", { 10, 30 } },
					    { "f@14", { 0, 10 } }, { "a", { 70, 70 } }) };
	assert_culprit(two, "f@*", 10);
	struct program_costs still = { STACKS({ "f@10", { 20, 30 } }, { "f@12", { 80, 80 } }) };
	assert_culprit(still, "f@10", 10);
}

static void the_kernels_time_goes_to_the_function_that_entered_it(G_GNUC_UNUSED void **state)
{
	struct program_costs costs = { STACKS({ "main;write;!entry;!copy", { 10, 15 } },
					      { "main;write;!entry", { 10, 15 } },
					      { "main", { 80, 80 } }) };
	assert_culprit(costs, "write", 10);
}

static void a_case_that_was_not_sampled_has_no_culprits(G_GNUC_UNUSED void **state)
{
	struct case_change *change = case_change_new("operation", "scenario");
	change->change.value = 0.1;
	change->profiles[BASE] = profile_new();
	rank(change);
	assert_int_equal(change->culprits->len, 0);
	case_change_free(change);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(one_function_of_five_is_named_alone),
		cmocka_unit_test(a_saving_is_negative_and_no_larger_than_the_change),
		cmocka_unit_test(a_programs_only_function_is_named_for_a_small_change),
		cmocka_unit_test(an_added_sleep_names_none_of_many_functions),
		cmocka_unit_test(an_unlucky_process_does_not_name_the_largest_function),
		cmocka_unit_test(a_change_of_inlining_is_no_culprit),
		cmocka_unit_test(an_inlined_helper_passes_its_gain_to_the_one_caller_that_gained),
		cmocka_unit_test(an_inlined_helper_that_gained_everywhere_stays_the_culprit),
		cmocka_unit_test(a_library_function_that_one_process_inlined_is_no_culprit),
		cmocka_unit_test(a_library_function_that_both_processes_call_can_be_the_culprit),
		cmocka_unit_test(a_jit_compilers_luck_does_not_hide_a_new_cost),
		cmocka_unit_test(an_interpreter_has_no_such_luck),
		cmocka_unit_test(a_function_that_was_only_renumbered_is_no_culprit),
		cmocka_unit_test(a_renumbered_function_that_slowed_has_its_new_name),
		cmocka_unit_test(unnamed_code_that_moved_is_no_culprit),
		cmocka_unit_test(unnamed_code_is_named_by_offset_only_where_it_lines_up),
		cmocka_unit_test(the_kernels_time_goes_to_the_function_that_entered_it),
		cmocka_unit_test(a_case_that_was_not_sampled_has_no_culprits),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
