// What Lua code in a scenario file can rely on: the helpers, repeatability and the limits.
#include "project_support.h"

#include "base/interrupt.h"

#include <fcntl.h>

// `body` is line 2 of the file, and the body of the input function of a/s.
static const char *write_input(const char *body)
{
	g_autofree char *source = g_strdup_printf(
		"local hp = require 'hot_path' local json = hp.json local function input()\n%s\n"
		"end scenario { name = 's', operations = { 'a' }, input = input }",
		body);
	return write_project(source);
}

static void assert_returns(const char *body, const char *expected)
{
	SCOPED(project) struct project *project = open_root(write_input(body));
	g_autofree char *text = input_text(project, "s", NULL);
	assert_string_equal(text, expected);
}

static struct error *try_body(const char *body, const char *timeout)
{
	SCOPED(project) struct project *project = open_root(write_input(body));
	assert_ok(settings_set(project_settings(project), "project.lua_timeout", timeout));
	g_autoptr(GBytes) input = NULL;
	return try_input(project, "s", NULL, &input);
}

static void json_is_compact_and_ordered(G_GNUC_UNUSED void **state)
{
	assert_returns("return json.encode { b = { 1, true }, a = {}, C = json.array {} }",
		       "{\"C\":[],\"a\":{},\"b\":[1,true]}");
	assert_returns("return json.encode(json.object { {'z', false}, {'a', json.null},"
		       "{'n', json.raw '18446744073709551615'} })",
		       "{\"z\":false,\"a\":null,\"n\":18446744073709551615}");
	assert_returns("return json.encode 'é\"\\\\\\n\\0/'", "\"é\\\"\\\\\\n\\u0000/\"");
	assert_returns("return json.encode { 0.1, 0.1 + 0.2, 2.0, 1e300, 5e-324, math.mininteger }",
		       "[0.1,0.30000000000000004,2,1e+300,5e-324,-9223372036854775808]");
}

static void what_a_helper_refuses_is_reported_at_its_caller(G_GNUC_UNUSED void **state)
{
	static const char *const mistakes[][2] = {
		{ "json.encode(0/0)", "main.lua:2: json: cannot encode a number" },
		{ "json.encode '\\xff'", "main.lua:2: json: byte 1" },
		{ "json.encode { 1, nil, 3 }", "main.lua:2: json: a list has a gap" },
		{ "json.encode(json.object { a = 1 })", "main.lua:2: json: a list has a gap" },
		{ "local t = {} t[1] = t json.encode(t)", "main.lua:2: json: a table contains" },
		{ "hp.random(1).int(1, 2)", "main.lua:2: call a generator's methods with a colon" },
		{ "hp.random(1):int(2, 1)", "main.lua:2: the range from 2 to 1 is empty" },
		{ "hp.random()", "main.lua:2: a seed must be a whole number" },
		{ "pairs { [{}] = 1, [{}] = 2 }", "main.lua:2: keys that are tables" },
		{ "return {}", "main.lua:3: what input returns must be a string" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
		assert_error(try_body(mistakes[i][0], "1m"), mistakes[i][1]);
}

static void the_generator_is_splitmix64_and_covers_its_range(G_GNUC_UNUSED void **state)
{
	// SplitMix64's first value from a zero seed, offset by the low end of the range.
	assert_returns("local n = hp.random(0):int(math.mininteger, math.maxinteger)"
		       "return ('%x'):format(n - math.mininteger)",
		       "e220a8397b1dcdaf");
	assert_returns("local r, seen = hp.random(7), {} for _ = 1, 200 do "
		       "seen['i' .. r:int(-1, 1)], seen['w' .. #r:word(2, 3)] = 1, 1 "
		       "seen[tostring(r:boolean())], seen[r:pick { 'p', 'q' }] = 1, 1 "
		       "seen['n' .. math.floor(r:number() * 2)] = 1 end "
		       "local all = '' for key in pairs(seen) do all = all .. key .. ' ' end "
		       "return all",
		       "false i-1 i0 i1 n0 n1 p q true w2 w3 ");
}

static void keys_come_in_order_even_while_they_are_removed(G_GNUC_UNUSED void **state)
{
#define WALK(iterator)                                                                             \
	"local t, all = { 1, 1, z = 1, a = 1, m = 1, [true] = 1, [false] = 1, [-.5] = 1 }, ''"     \
	"for key in " iterator " do all = all .. tostring(key) .. ' ' t[key], t.m = nil end "      \
	"return all .. tostring(next(t))"
	assert_returns(WALK("pairs(t)"), "-0.5 1 2 a z false true nil");
	assert_returns(WALK("next, t"), "-0.5 1 2 a z false true nil");
}

static void sorting_keeps_equal_items_in_order(G_GNUC_UNUSED void **state)
{
	assert_returns("local t = { 'bb', 'c', 'aa', 'a', 'cc', 'b' }"
		       "table.sort(t, function(x, y) return #x < #y end) return table.concat(t)",
		       "cabbbaacc");
}

static void an_input_does_not_depend_on_those_made_before(G_GNUC_UNUSED void **state)
{
	const char *root = write_project(
		"local shared = require('hot_path').random(1)\n"
		"scenario { name = '{n}', operations = { 'a' }, vary = { n = { 1, 2 } },\n"
		"input = function() return math.random(1 << 40) .. shared:word(9, 9) end }");
	SCOPED(project) struct project *one = open_root(root);
	SCOPED(project) struct project *other = open_root(root);
	g_free(input_text(one, "1", NULL));
	g_autofree char *second = input_text(one, "2", NULL), *alone = input_text(other, "2", NULL);
	assert_string_equal(second, alone);
}

static void nothing_reaches_stdout(G_GNUC_UNUSED void **state)
{
	const char *root = write_project("print() io.stdout:write '\\n' os.execute 'echo'");
	const char *path = support_write(root, "stdout", "");
	fflush(stdout);
	SCOPED(fd) int usual = dup(STDOUT_FILENO);
	SCOPED(fd) int capture = open(path, O_WRONLY);
	dup2(capture, STDOUT_FILENO);
	struct error *err = try_open(root);
	dup2(usual, STDOUT_FILENO);
	assert_ok(err);
	assert_int_equal(lseek(capture, 0, SEEK_END), 0);
}

static void a_script_that_never_ends_is_stopped(G_GNUC_UNUSED void **state)
{
	static const char *const endless[] = {
		"while true do end",
		"while true do pcall(function() while true do end end) end",
		"coroutine.wrap(function() while true do end end)()",
		"string.find(('a'):rep(99), ('a*'):rep(30) .. 'b')",
		"string.rep('', math.maxinteger)",
		"os.execute 'sleep 600'",
	};
	// Which line was running depends on how far a busy machine got.
	for (size_t i = 0; i < G_N_ELEMENTS(endless); i++)
		assert_error(try_body(endless[i], "100ms"), "the limit of 100.0 ms");

	const char *root = write_project("\nwhile true do end");
	support_write(root, "hot-path.ini", "[project]\nlua_timeout = 1s");
	assert_error(try_open(root), "scenarios/main.lua:2: still running");
}

static void running_out_of_memory_cannot_be_caught(G_GNUC_UNUSED void **state)
{
	assert_error(try_body("pcall(string.rep, 'x', 2000000000) return ''", "1m"),
		     "main.lua:2: Lua needs more than its limit of 1.0 GiB");
}

// Last, because an interrupt is never forgotten.
static void an_interrupt_stops_a_script(G_GNUC_UNUSED void **state)
{
	interrupt_install();
	g_autofree char *body =
		g_strdup_printf("os.execute 'kill -INT %d' while true do end", getpid());
	assert_error(try_body(body, "1h"), "interrupted by SIGINT");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_is_compact_and_ordered),
		cmocka_unit_test(what_a_helper_refuses_is_reported_at_its_caller),
		cmocka_unit_test(the_generator_is_splitmix64_and_covers_its_range),
		cmocka_unit_test(keys_come_in_order_even_while_they_are_removed),
		cmocka_unit_test(sorting_keeps_equal_items_in_order),
		cmocka_unit_test(an_input_does_not_depend_on_those_made_before),
		cmocka_unit_test(nothing_reaches_stdout),
		cmocka_unit_test(a_script_that_never_ends_is_stopped),
		cmocka_unit_test(running_out_of_memory_cannot_be_caught),
		cmocka_unit_test(an_interrupt_stops_a_script),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
