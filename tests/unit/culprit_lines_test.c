// Culprits from real sources and made-up profiles.
#include "support.h"

#include "bench/explain/culprit_lines.h"
#include "bench/explain/source_outline.h"

#include <glib/gstdio.h>
#include <string.h>

#define SAMPLES_A_NS 100

// Frames are outermost first, as NAME or NAME@TEXT. The text finds the frame's line on each side,
// and BASE|HEAD gives one for each. With an empty text it has a file and no line.
struct stack {
	const char *frames;
	double ns[SIDES];
};

// In a source, «BASE¦HEAD» is an edit.
struct example {
	const char *file, *source;
	struct stack stacks[6];
	const char *header; // limits.h
};

static char *side_of(const char *source, enum side side)
{
	g_autoptr(GRegex) edit = g_regex_new("«(.*?)¦(.*?)»", G_REGEX_DOTALL, 0, NULL);
	return g_regex_replace(edit, source, -1, 0, side == BASE ? "\\1" : "\\2", 0, NULL);
}

static uint32_t line_of(const char *source, const char *text)
{
	const char *found = strstr(source, text);
	assert_non_null(found);
	uint32_t line = 1;
	for (; source < found; source++)
		line += *source == '\n';
	return line;
}

static struct profile *profile_of(const struct example *example, enum side side, const char *path,
				  const char *source, double *ns)
{
	struct profile *profile = profile_new();
	profile_add_thread(profile, (struct thread){ .name = "loop" });
	for (const struct stack *stack = example->stacks; stack->frames; stack++) {
		g_auto(GStrv) frames = g_strsplit(stack->frames, ";", -1);
		uint32_t node = PROFILE_ROOT;
		for (char **name = frames; *name && stack->ns[side]; name++) {
			g_auto(GStrv) parts = g_strsplit_set(*name, "@|", 3);
			const char *text =
				parts[1] && side == HEAD && parts[2] ? parts[2] : parts[1];
			struct function function = { .name = parts[0], .module = "program" };
			struct frame frame = { .function = profile_add_function(profile, function),
					       .file = text ? path : NULL,
					       .line = text && *text ? line_of(source, text) : 0 };
			node = profile_add_node(profile, node, profile_add_frame(profile, frame));
		}
		uint64_t samples = (uint64_t)(stack->ns[side] * SAMPLES_A_NS);
		if (samples)
			profile_add_tally(profile, (struct tally){ .node = node,
								   .samples = samples,
								   .weight = samples });
		*ns += stack->ns[side];
	}
	return profile;
}

// "FUNCTION GAIN changed 'LINE' through A B", for each culprit.
static char *describe(const struct case_change *change, const char *source)
{
	g_auto(GStrv) lines = g_strsplit(source, "\n", -1);
	GString *out = g_string_new(NULL);
	for (guint i = 0; i < change->culprits->len; i++) {
		const struct culprit *one = &g_array_index(change->culprits, struct culprit, i);
		g_string_append_printf(out, "%s%s %.0f%s", i ? ", " : "", one->function, one->gain,
				       one->in_diff == KNOWN_YES ? " changed" : "");
		if (one->line)
			g_string_append_printf(out, " '%s'", g_strstrip(lines[one->line - 1]));
		if (one->definition_file)
			g_string_append_printf(out, " uses %s:%d", one->definition_file,
					       one->definition_line);
		for (const char *const *name = one->through; *name; name++)
			g_string_append_printf(out, "%s %s", name == one->through ? " through" : "",
					       *name);
	}
	return g_string_free(out, FALSE);
}

static void assert_culprits(struct example example, const char *expected)
{
	struct case_change *change = case_change_new("operation", "scenario");
	char *roots[SIDES], *paths[SIDES][2], *sources[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		roots[side] = g_dir_make_tmp(NULL, NULL);
		paths[side][0] = g_build_filename(roots[side], example.file, NULL);
		paths[side][1] = g_build_filename(roots[side], "limits.h", NULL);
		sources[side] = side_of(example.source, side);
		g_autofree char *header = side_of(example.header ?: "", side);
		assert_true(g_file_set_contents(paths[side][0], sources[side], -1, NULL));
		assert_true(g_file_set_contents(paths[side][1], header, -1, NULL));
		change->sampled_ns_per_op[side] = 0;
		change->profiles[side] = profile_of(&example, side, paths[side][0], sources[side],
						    &change->sampled_ns_per_op[side]);
	}
	change->change.value =
		change->sampled_ns_per_op[HEAD] / change->sampled_ns_per_op[BASE] - 1;
	culprit_lines_rank(change, METRIC_TIME, (const char *const *)roots);
	g_autofree char *found = describe(change, sources[HEAD]);
	for (enum side side = BASE; side < SIDES; side++) {
		g_remove(paths[side][0]);
		g_remove(paths[side][1]);
		g_rmdir(roots[side]);
		g_free(paths[side][0]);
		g_free(paths[side][1]);
		g_free(roots[side]);
		g_free(sources[side]);
	}
	case_change_free(change);
	assert_string_equal(found, expected);
}

static void the_deepest_changed_function_comes_before_its_leaves(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){
			"a.c",
			"void outer(void)\n{\n\tinner(«1¦2 - 1»);\n}\n"
			"void inner(int n)\n{\n\tscan(n);\n«¦\tsort(all);\n»}\n",
			.stacks = { { "outer@inner(;inner@scan(;scan", { 50, 50 } },
				    { "outer@inner(;inner@sort(;sort;compare", { 0, 30 } },
				    { "outer@inner(;inner@sort(;sort", { 0, 10 } } } },
		"inner 40 changed 'sort(all);' through compare sort");
}

static void a_loop_that_calls_more_often_is_named_at_its_head(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){ "a.go",
				  "func (t *Tree) Walk(n int) {\n\tfor i := 0; i < «n¦2*n»; i++ "
				  "{\n\t\tvisit()\n\t}\n}\n"
				  "func visit() {\n«¦\tseen := true\n»\tspin() // «old¦new»\n}\n",
				  .stacks = { { "a/b.(*Tree).Walk@\tvisit();a/b.visit@spin",
						{ 50, 100 } } } },
		"a/b.(*Tree).Walk 50 changed 'for i := 0; i < 2*n; i++ {' through a/b.visit");
}

static void of_several_edits_the_one_that_costs_is_named(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){
			"a.c",
			"void a(void)\n{\n\tuse(«x¦y»);\n}\n"
			"void b(void)\n{\n\tint n = «1¦9»;\n\tlog(«0¦1»);\n\trepeat(n);\n}\n",
			.stacks = { { "a@use(;use", { 70, 70 } },
				    { "b@repeat(;repeat", { 10, 40 } } } },
		"b 30 changed 'int n = 9;' through repeat");
}

static void a_renamed_function_gains_nothing_beside_a_new_one(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){ "a.c",
				  "void «old¦fresh»(void)\n{\n\tspin(1);\n}\n"
				  "void run(void)\n{\n\t«old¦fresh»();\n«¦\tadded();\n»}\n"
				  "«¦void added(void)\n{\n\tspin(2);\n}\n»",
				  .stacks = { { "run@old();old@spin(1)", { 60, 0 } },
					      { "run@fresh();fresh@spin(1)", { 0, 60 } },
					      { "run@added();added@spin(2)", { 0, 20 } } } },
		"added 20 changed 'spin(2);'");
}

static void work_that_only_moved_to_another_caller_is_no_gain(G_GNUC_UNUSED void **state)
{
	assert_culprits((struct example){ "a.c",
					  "void a(void)\n{\n«\thash(1);\n¦»\trest();\n}\n"
					  "void b(void)\n{\n«¦\thash(2);\n»}\n"
					  "void c(void)\n{\n\tcopy(«1¦2»);\n}\n",
					  .stacks = { { "a@hash(1);hash", { 60, 0 } },
						      { "b@hash(2);hash", { 0, 60 } },
						      { "c@copy(;copy", { 20, 40 } } } },
			"c 20 changed 'copy(2);' through copy");
}

static void a_function_that_left_the_stack_by_a_tail_call_is_named(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){ "a.c",
				  "static int pick(int n)\n{\n\treturn «guess¦search»(n);\n}\n"
				  "void run(void)\n{\n\tkeep(pick(7));\n}\n",
				  .stacks = { { "run@keep(;guess", { 10, 0 } },
					      { "run@keep(;search", { 0, 50 } } } },
		"pick 40 changed 'return search(n);' through search");
}

static void a_recursion_counts_once(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){
			"a.go",
			"func walk(n *Node) {\n\tvisit(n)\n\twalk(n.left)\n«¦\twalk(n.right)\n»}\n",
			.stacks = { { "a.walk@walk(n.left;a.walk@visit(;a.visit", { 50, 50 } },
				    { "a.walk@walk(n.right;a.walk@walk(n.left;a.walk@visit(;a."
				      "visit",
				      { 0, 50 } } } },
		"a.walk 50 changed 'walk(n.right)' through a.visit");
}

static void an_edited_benchmark_is_not_blamed_for_what_it_cannot_reach(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){
			"a.go",
			"func BenchmarkA(b *testing.B) {\n«¦\tb.ReportAllocs()\n»\tfor "
			"b.Loop() {\n\t\twork()\n\t}\n}\n"
			"func work() {\n\tspin() // «slow¦fast»\n}\n",
			.stacks = { { "a.BenchmarkA@\twork();a.work@spin(", { 50, 100 } } } },
		"a.work 50 'spin() // fast'");
}

static void an_edited_constant_leads_to_the_function_that_uses_it(G_GNUC_UNUSED void **state)
{
	assert_culprits((struct example){ "a.c",
					  "void run(void)\n{\n\tstretch(«key¦secret»);\n}\n"
					  "void stretch(int k)\n{\n\tfor (int i = 0; i < ROUNDS; "
					  "i++)\n\t\thash(k);\n}\n",
					  .stacks = { { "run@\tstretch(;stretch@hash(;hash",
							{ 50, 100 } } },
					  "#pragma once\n#define ROUNDS «10¦20»\n" },
			"stretch 50 'hash(k);' uses limits.h:2 through hash");
}

static void python_gets_its_lines_from_the_diff(G_GNUC_UNUSED void **state)
{
	const char *source =
		"class A:\n    def get(self):\n        \"\"\"«Old¦New».\"\"\"\n        return 1\n\n"
		"class B:\n    def get(self):\n        «x¦y» = 1\n        return "
		"«self.all¦copy.deepcopy(self.all)»\n\n"
		"def run(text):\n    if parse(«text¦text[:]»):\n        pass\n\n"
		"«@functools.cache\n¦»def parse(text):\n    return split(text)\n";
	assert_culprits((struct example){ "a.py", source,
					  .stacks = { { "B.get@", { 10, 10 } },
						      { "B.get@;deepcopy", { 0, 30 } } } },
			"B.get 30 changed 'return copy.deepcopy(self.all)' through deepcopy");
	assert_culprits((struct example){ "a.py", source, .stacks = { { "A.get@", { 10, 30 } } } },
			"A.get 20");
	assert_culprits((struct example){ "a.py", source,
					  .stacks = { { "A.get@", { 10, 10 } },
						      { "parse@;split", { 0, 30 } } } },
			"parse 30 changed 'def parse(text):' through split");
}

static void an_inlined_method_with_no_line_is_found_by_its_name(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){ "a.cs",
				  "class A\n{\n    int All() => Sum(One)«¦ + 1»;\n"
				  "    int One(string s)\n    {\n        return "
				  "s.«Length¦Split().Length»;\n    }\n}\n",
				  .stacks = { { "A::All()@Sum(;A::One(string)@", { 10, 10 } },
					      { "A::All()@Sum(;A::One(string)@;String::Split()",
						{ 0, 50 } } } },
		"A::One(string) 50 changed 'return s.Split().Length;' through String::Split()");
}

static void an_edited_helper_is_cleared_if_only_one_edited_caller_gained(G_GNUC_UNUSED void **state)
{
	const char *source =
		"int hash(int k)\n{\n\treturn k * «31¦33»;\n}\n"
		"void a(void)\n{\n\tfor (int i = 0; i < «1¦3»; i++)\n\t\thash(i);\n}\n";
	assert_culprits((struct example){ "a.c", source,
					  .stacks = { { "a@hash(i);hash@return", { 20, 60 } },
						      { "b;hash@return", { 20, 20 } } } },
			"a 40 changed 'for (int i = 0; i < 3; i++)' through hash");
	// Stacks that were cut short are no other caller.
	assert_culprits((struct example){ "a.c", source,
					  .stacks = { { "a@hash(i);hash@return", { 20, 60 } },
						      { "hash@return", { 1, 1 } } } },
			"hash 40 changed 'return k * 33;'");
}

static void a_collectors_threads_count_for_the_new_allocation(G_GNUC_UNUSED void **state)
{
	assert_culprits(
		(struct example){
			"a.go",
			"func old() {\n\tkeep(new(A))\n}\nfunc fresh() "
			"{\n\tkeep(«pooled¦new(B)»)\n}\n",
			.stacks = { { "a.old@new(A);runtime.mallocgc", { 20, 20 } },
				    { "a.fresh@new(B);runtime.mallocgc", { 0, 10 } },
				    { "runtime.gcBgMarkWorker;runtime.scanobject", { 10, 50 } } } },
		"a.fresh 50 changed 'keep(new(B))' through [garbage collector] runtime.mallocgc");
}

static void a_function_is_found_by_the_word_that_its_source_has(G_GNUC_UNUSED void **state)
{
	const char *const names[][2] = {
		{ "example.com/a/v3.(*Printer).Print", "Print" },
		{ "a.Map[go.shape.int]", "Map" },
		{ "(anonymous namespace)::Table<std::pair<int, int> >::find(int) const", "find" },
		{ "Ns.Cache[System.__Canon]::Get(int32[])", "Get" },
		{ "Ns.Cache::.ctor(int32)", "Cache" },
		{ "Ns.Cache::get_Count()", "Count" },
		{ "Ns.Cache+<Items>d__4::MoveNext()", "Items" },
		{ "outer.<locals>.inner", "inner" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		assert_string_equal(source_outline_word(names[i][0]), names[i][1]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_deepest_changed_function_comes_before_its_leaves),
		cmocka_unit_test(a_loop_that_calls_more_often_is_named_at_its_head),
		cmocka_unit_test(of_several_edits_the_one_that_costs_is_named),
		cmocka_unit_test(a_renamed_function_gains_nothing_beside_a_new_one),
		cmocka_unit_test(work_that_only_moved_to_another_caller_is_no_gain),
		cmocka_unit_test(a_function_that_left_the_stack_by_a_tail_call_is_named),
		cmocka_unit_test(a_recursion_counts_once),
		cmocka_unit_test(an_edited_benchmark_is_not_blamed_for_what_it_cannot_reach),
		cmocka_unit_test(an_edited_constant_leads_to_the_function_that_uses_it),
		cmocka_unit_test(python_gets_its_lines_from_the_diff),
		cmocka_unit_test(an_inlined_method_with_no_line_is_found_by_its_name),
		cmocka_unit_test(an_edited_helper_is_cleared_if_only_one_edited_caller_gained),
		cmocka_unit_test(a_collectors_threads_count_for_the_new_allocation),
		cmocka_unit_test(a_function_is_found_by_the_word_that_its_source_has),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
