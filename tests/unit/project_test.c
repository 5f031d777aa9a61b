#include "project_support.h"

#include <math.h>

static const char matrix[] =
	"scenario { name = 'm-{size}-{kind}', operations = { 'a', 'old' },\n"
	"  vary = { size = { 1, 25 }, kind = { 'x', 'y' } }, fixed = { rate = 0.1, on = true },\n"
	"  skip = { { operation = 'a', size = 1 }, { size = 25, kind = 'y' } },\n"
	"  iterations = '120k', threshold = '3%',\n"
	"  input = function(p) return ('%d %s %s %s'):format(p.size, p.kind, p.rate, p.on) end }\n"
	"alias { old = 'b' }\n"
	"command { operation = 'c', run = { 'head', '-c', '{size}', '{input}' }, cpus = 2 }\n"
	"extend { scenario = 'm-25-*', operations = { 'c' } }\n"
	"scenario { name = '../é [1]', operations = { 'a' } }\n";

static void assert_selects(struct project *project, const char *const *patterns,
			   const char *expected)
{
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	g_autoptr(GString) names = g_string_new(NULL);
	assert_ok(project_select(project, patterns, NULL, cases));
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *each = cases->pdata[i];
		g_string_append_printf(names, "%s%s/%s", i ? " " : "", each->operation,
				       each->scenario);
	}
	assert_string_equal(names->str, expected);
}

static void a_matrix_expands_in_declared_order(G_GNUC_UNUSED void **state)
{
	SCOPED(project) struct project *project = open_root(write_project(matrix));
	assert_selects(project, NULL, "b/m-1-x b/m-1-y a/m-25-x b/m-25-x c/m-25-x a/../é [1]");
}

static void a_case_carries_what_was_declared(G_GNUC_UNUSED void **state)
{
	SCOPED(project) struct project *project = open_root(write_project(matrix));
	const struct bench_case *found = NULL;
	assert_ok(project_find_case(project, "c", NULL, NULL, &found));
	assert_int_equal(found->iterations, 120000);
	assert_near(found->threshold, 0.03, 1e-12);
	assert_string_equal(found->origin, "scenarios/main.lua:1");
	assert_string_equal(found->params[0].name, "kind");
	assert_string_equal(case_param(found, "rate")->text, "0.1");
	assert_int_equal(case_param(found, "on")->type, PARAM_BOOLEAN);
	assert_true(found->program->is_command);
	assert_int_equal(found->program->cpus, 2);
	assert_string_equal(found->program->run[3], "{input}");
	assert_null(found->program->run[4]);

	assert_ok(project_find_case(project, "a", "../é [1]", NULL, &found));
	assert_true(isnan(found->threshold) && !found->has_input && !found->program->build);
	assert_ptr_equal(project_program(project, "old"), found->program);
}

static void patterns_are_globs_operations_aliases_or_names(G_GNUC_UNUSED void **state)
{
	SCOPED(project) struct project *project = open_root(write_project(matrix));
	assert_selects(project, LIST("c", "*-y", "[c]/*"), "b/m-1-y c/m-25-x");
	assert_selects(project, LIST("old/*-x"), "b/m-1-x b/m-25-x");
	assert_selects(project, LIST("old"), "b/m-1-x b/m-1-y b/m-25-x");
	assert_selects(project, LIST("a/../é [1]"), "a/../é [1]");
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	assert_error(project_select(project, LIST("a", "zz*"), NULL, cases), "matches \"zz*\"");
	assert_error(project_select(project, LIST("m-1-x"), NULL, cases), "\"*/m-1-x\"");
	assert_error(project_select(project, NULL, LIST("size=1"), cases), "has no parameter");
	assert_int_equal(cases->len, 0);
}

static void a_name_that_is_not_found_gets_help(G_GNUC_UNUSED void **state)
{
	SCOPED(project) struct project *project = open_root(write_project(matrix));
	const struct bench_case *found = NULL;
	assert_error(project_find_case(project, "odl", NULL, NULL, &found), "mean \"old\"?");
	assert_error(project_find_case(project, "a", "m-52-x", NULL, &found), "mean \"m-25-x\"?");
	assert_error(project_find_case(project, "a", "m-1-x", NULL, &found), "are: m-25-x, ../é");
	assert_error(project_find_case(project, "b", NULL, NULL, &found), "m-1-x, m-1-y, m-25-x");
	assert_ok(settings_set(project_settings(project), "project.default_scenario", "m-1-y"));
	assert_ok(project_find_case(project, "old", NULL, NULL, &found));
	assert_string_equal(found->operation, "b");
	assert_string_equal(found->scenario, "m-1-y");
}

static void an_override_takes_the_declared_type(G_GNUC_UNUSED void **state)
{
	SCOPED(project) struct project *project = open_root(write_project(matrix));
	g_autofree char *changed = input_text(
		project, "m-25-x", LIST("size=0", "size=-1_000", "kind=7", "rate=.25", "on=False"));
	assert_string_equal(changed, "-1000 7 0.25 false");
	g_autofree char *usual = input_text(project, "m-25-x", NULL);
	assert_string_equal(usual, "25 x 0.1 true");

	static const char *const mistakes[][2] = {
		{ "size=1.5", "must be a whole number" }, { "rate=1,500", "must be a number" },
		{ "rate=nan", "must be a number" },	  { "on=1", "true or false" },
		{ "szie=1", "did you mean \"size\"?" },	  { "size", "name=value" },
	};
	const struct bench_case *found = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
		assert_error(project_find_case(project, "c", NULL, LIST(mistakes[i][0]), &found),
			     mistakes[i][1]);
}

#define SCENARIO(keys) "scenario { name = 's', operations = { 'a' }, " keys " }\n"

static void mistakes_give_the_line_and_a_remedy(G_GNUC_UNUSED void **state)
{
	static const char *const mistakes[][2] = {
		{ "\nx = = 1", "scenarios/main.lua:2: unexpected symbol" },
		{ "\n" SCENARIO("\nitreations = 1"), "main.lua:2: unknown key \"itreations\"" },
		{ SCENARIO("itreations = 1"), "did you mean \"iterations\"?" },
		{ "\nscenaro {}", "main.lua:2: unknown global \"scenaro\"" },
		{ "scenaro {}", "did you mean \"scenario\"?" },
		{ SCENARIO("") SCENARIO(""), ":2: the case \"a/s\" is already declared at" },
		{ "worker { operations = {'a'}, run = {'x'} }", "declared at scenarios/0.lua:1" },
		{ "worker { operations = {'x/y'}, run = {'x'} }", "free of \"/\"" },
		{ "worker { operations = {'x'}, run = 'x y' }", "a list of arguments" },
		{ "worker { operations = {'x'}, run = {'x'}, runtime = 'nod' }", "\"node\"?" },
		{ "worker { operations = {'x'}, run = {'x'}, cpus = 0 }", "cpus must be" },
		{ "worker { operations = {'x'}, run = {'x', '{n}'} }", "placeholder {n}" },
		{ "scenario { name = 's', operations = {'zzz'} }", "the operation \"zzz\"" },
		{ "scenario { name = 's', operations = {'a', nil, 'b'} }", "no nil" },
		{ "scenario { name = 's{n}', operations = {'a'} }", "unknown placeholder {n}" },
		{ "scenario { name = 'a\\nb', operations = {'a'} }", "control characters" },
		{ "scenario { name = '\\xff', operations = {'a'} }", "valid UTF-8" },
		{ SCENARIO("vary = { n = { 1, 2 } }"), "write name = \"s-{n}\"" },
		{ SCENARIO("vary = { n = {} }"), "vary.n must be a list" },
		{ SCENARIO("fixed = { n = { 1 } }"), "belongs directly in vary" },
		{ SCENARIO("skip = { { operation = 'b' } }"), "item 1 of skip matches no case" },
		{ SCENARIO("iterations = 0"), "main.lua:1: iterations" },
		{ SCENARIO("threshold = 2"), "main.lua:1: threshold" },
		{ SCENARIO("") "extend { scenario = 't*', operations = {'b'} }", ":2: extend" },
		{ "command { operation = 'c', run = { '{n}' } }\n"
		  "scenario { name = 's', operations = {'c'} }",
		  "main.lua:1: unknown placeholder {n} in run" },
		{ "command { operation = 'c', run = { '{input}' } }\n"
		  "scenario { name = 's', operations = {'c'} }",
		  "has no input" },
		{ "scenario = { name = 's', operations = {'a'} }", "remove the \"=\"" },
		{ SCENARIO("fixed = { rate = 0,5 }"), "with a point and no comma" },
		{ SCENARIO("Vary = {}"), "did you mean \"vary\"?" },
		{ SCENARIO("skip = { { operatoin = 'a' } }"), "\"operatoin\" in an item of skip" },
		{ "extend { scenario = 's', operations = {'b'}, skip = {} }",
		  "\"skip\" in extend" },
		{ SCENARIO("") "scenario { name = 't', operations = { 'a', x = 'a' } }",
		  "no named key" },
		{ SCENARIO("fixed = { n = false }, vary = { n = { 1 } }"),
		  "in both vary and fixed" },
		{ "x = \u201cs\u201d", "curly quote" },
		{ "alias { a = 'b' }", "the name \"a\" is already declared" },
		{ "\nrequire 'absent'", "main.lua:2: cannot find the module \"absent\"" },
		{ "require 'main'", "requires itself" },
		{ "\nos.exit(0)", "main.lua:2: a scenario file cannot call os.exit" },
		{ "local function f() return f() + 1 end f()", "main.lua:1: stack overflow" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
		assert_error(try_open(write_project(mistakes[i][0])), mistakes[i][1]);
}

static void files_run_once_each_in_byte_order(G_GNUC_UNUSED void **state)
{
	const char *root = write_project("\xef\xbb\xbfrequire 'z'\r\nrequire 'scenarios.z'\r\n"
					 "scenario { name = require 'name', operations = {'a'} }");
	support_write(root, "scenarios/z.lua", "scenario { name = 'z', operations = {'a'} }");
	support_write(root, "scenarios/Z.lua", "scenario { name = 'Z', operations = {'a'} }");
	support_write(root, "scenarios/lib/name.lua", "return 'main'");
	support_write(root, "scenarios/.#main.lua", "an editor's lock");
	SCOPED(project) struct project *project = open_root(root);
	assert_selects(project, NULL, "a/Z a/z a/main");

	g_autofree char *inner = g_build_filename(root, "scenarios/lib", NULL);
	g_autofree char *found = project_find_root(inner), *real = realpath(root, NULL);
	assert_string_equal(found, real);
}

static void a_module_that_failed_can_be_tried_again(G_GNUC_UNUSED void **state)
{
	const char *root = write_project("pcall(require, 'optional')\nrequire 'optional'");
	support_write(root, "optional.lua", "error 'not here'");
	assert_error(try_open(root), "optional.lua:1: not here");
}

static void an_input_may_be_a_file(G_GNUC_UNUSED void **state)
{
	const char *root = write_project(SCENARIO("fixed = { n = 1 }, input = 'data/{n}.txt'"));
	support_write(root, "data/1.txt", "one\r\n");
	assert_int_equal(truncate(support_write(root, "data/3.txt", ""), 1L << 30), 0);
	SCOPED(project) struct project *project = open_root(root);
	g_autofree char *text = input_text(project, "s", NULL);
	assert_string_equal(text, "one\r\n");
	g_autoptr(GBytes) input = NULL;
	assert_error(try_input(project, "s", LIST("n=2"), &input), "main.lua:1: cannot open");
	assert_error(try_input(project, "s", LIST("n=3"), &input), "larger than the limit");
}

static void an_open_project_ignores_later_edits(G_GNUC_UNUSED void **state)
{
	const char *root = write_project(SCENARIO("input = function() return 'old' end"));
	SCOPED(project) struct project *before = open_root(root);
	support_write(root, "scenarios/main.lua", SCENARIO("input = function() return 'new' end"));
	SCOPED(project) struct project *after = open_root(root);
	g_autofree char *old = input_text(before, "s", NULL), *new = input_text(after, "s", NULL);
	assert_string_equal(old, "old");
	assert_string_equal(new, "new");
}

static void a_large_matrix_loads_and_a_huge_one_is_refused(G_GNUC_UNUSED void **state)
{
#define SQUARE(side)                                                                               \
	"local list = {} for i = 1, " side " do list[i] = i end\n"                                 \
	"scenario { name = '{x}-{y}', operations = {'a', 'b'}, vary = { x = list, y = list } }"
	SCOPED(project) struct project *project = open_root(write_project(SQUARE("100")));
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	assert_ok(project_select(project, NULL, NULL, cases));
	assert_int_equal(cases->len, 20000);
	assert_error(try_open(write_project(SQUARE("10000"))), "the limit is 250000");
}

static void the_bundled_suite_is_copied_only_when_it_must_run(G_GNUC_UNUSED void **state)
{
	const char *root = write_project("require 'hot_path.suite'\n"
					 "extend { scenario = 'person-*', operations = { 'a' } }");
	support_write(root, "json/shapes.lua", "error 'the suite has its own'");
	SCOPED(project) struct project *extended = open_root(root);
	SCOPED(project) struct project *bundled = open_root(NULL);
	const struct program *program = project_program(bundled, "serialize");
	assert_string_equal(program->root, project_program(extended, "serialize")->root);
	assert_true(g_str_has_prefix(program->root, g_get_user_cache_dir()));

	g_autofree char *text = input_text(extended, NULL, LIST("records=1"));
	assert_contains(text, "\"Home\":{\"Street\":");
	assert_ok(project_prepare_root(extended, project_program(extended, "a")));
	assert_false(g_file_test(program->root, G_FILE_TEST_EXISTS));
	assert_ok(project_prepare_root(bundled, program));
	assert_ok(project_prepare_root(bundled, program));
	g_autofree char *copied = g_build_filename(program->root, "scenarios/json.lua", NULL);
	assert_true(g_file_test(copied, G_FILE_TEST_IS_REGULAR));
}

int main(void)
{
	g_setenv("XDG_CACHE_HOME", support_folder(), TRUE);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_matrix_expands_in_declared_order),
		cmocka_unit_test(a_case_carries_what_was_declared),
		cmocka_unit_test(patterns_are_globs_operations_aliases_or_names),
		cmocka_unit_test(a_name_that_is_not_found_gets_help),
		cmocka_unit_test(an_override_takes_the_declared_type),
		cmocka_unit_test(mistakes_give_the_line_and_a_remedy),
		cmocka_unit_test(files_run_once_each_in_byte_order),
		cmocka_unit_test(a_module_that_failed_can_be_tried_again),
		cmocka_unit_test(an_input_may_be_a_file),
		cmocka_unit_test(an_open_project_ignores_later_edits),
		cmocka_unit_test(a_large_matrix_loads_and_a_huge_one_is_refused),
		cmocka_unit_test(the_bundled_suite_is_copied_only_when_it_must_run),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
