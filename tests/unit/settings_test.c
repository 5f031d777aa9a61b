#include "support.h"

#include "base/clock.h"
#include "base/file.h"
#include "config/settings.h"

static struct settings settings;

static struct error *load(const char *text)
{
	const char *root = support_folder();
	support_write(root, "hot-path.ini", text);
	return settings_load(root, &settings);
}

static void no_file_gives_the_defaults(G_GNUC_UNUSED void **state)
{
	assert_ok(settings_load(NULL, &settings));
	assert_null(settings.project.default_scenario);
	assert_int_equal(settings.project.lua_timeout_ns, 10 * NS_PER_S);
	assert_int_equal(settings.run.timeout_ns, 60 * NS_PER_S);
	assert_int_equal(settings.profile.frequency_hz, 0);
	assert_int_equal(settings.profile.stack_size, 32768);
	assert_null(settings.profile.events);
	assert_near(settings.compare.threshold, 0.02, 1e-12);
	assert_int_equal(settings.compare.budget_ns, 0);
	assert_ok(load(""));
}

static void a_file_reads_the_same_however_it_was_saved(G_GNUC_UNUSED void **state)
{
	static const char *const files[] = {
		"[project]\ndefault_scenario = a b\n[compare]\nbudget = 1s\nthreshold = 3%\n",
		"[project]\r\ndefault_scenario=a b\r\n[compare]\r\nbudget=1s\r\nthreshold=3 %",
		"[project]\rdefault_scenario=\u00a0a b\r[compare]\rbudget=1s\rthreshold=3%\r",
		"\xef\xbb\xbf[Project]\nDefault-Scenario: a b\n[ COMPARE ]\nbudget=1\nTHRESHOLD=3%",
		" [project]\n\tdefault_scenario='a b'\n[compare]\n budget=1s\n  threshold=\"3%\"",
		("[project]\ndefault_scenario=\u201ca b\u201d\n"
		 "[compare]\nbudget=\u20181\u2009s\u2019\nthreshold\u00a0=3\u202f%"),
		"#\n[project] ;\ndefault_scenario=a b # c\n[compare]\nbudget=1s ; d\nthreshold=3%",
	};
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		assert_ok(load(files[i]));
		assert_string_equal(settings.project.default_scenario, "a b");
		assert_int_equal(settings.compare.budget_ns, NS_PER_S);
		assert_near(settings.compare.threshold, 0.03, 1e-12);
	}
}

static void long_lines_and_quoted_semicolons_stay_whole(G_GNUC_UNUSED void **state)
{
	g_autofree char *word = g_strnfill(5000, 'x');
	g_autofree char *gap = g_strnfill(5000, ' ');
	g_autofree char *text = g_strdup_printf("; %s\n[profile]\nevents%s= %s\n"
						"[project]\ndefault_scenario = \"a ; b\" ; c\n",
						word, gap, word);
	assert_ok(load(text));
	assert_string_equal(settings.profile.events, word);
	assert_string_equal(settings.project.default_scenario, "a ; b");
}

static void mistakes_give_the_line_and_a_remedy(G_GNUC_UNUSED void **state)
{
	static const char *const mistakes[][2] = {
		{ "\n[profil]\n", "hot-path.ini:2: unknown section [profil]" },
		{ "[profil]\n", "did you mean \"profile\"?" },
		{ "[run]\n\ntimout = 1s", "hot-path.ini:3: unknown key \"timout\" in [run]" },
		{ "[run]\ntimout = 1s", "did you mean \"timeout\"?" },
		{ "[run]\nbudget = 1s", "it belongs under [bench] or [compare]" },
		{ "budget = 1s", "outside any section" },
		{ "[run]\ntimeout=1\n[run]\nTimeout=2", ":4: timeout is already set on line 2" },
		{ "[run]\ntimeout 1s", "hot-path.ini:2: expected [section] or key = value" },
		{ "[run\ntimeout=1s", "hot-path.ini:1: expected" },
		{ "[run] timeout=1s", "hot-path.ini:1: expected" },
		{ "[run]\ntimeout =", "hot-path.ini:2: timeout: the value is empty" },
		{ "[run]\ntimeout = \"1s", "hot-path.ini:2: quotes" },
		{ "[compare]\nthreshold = 2,5%", "\"2,5%\" is not a percentage" },
		{ "[profile]\nstack_size = 65K", "not between 1K and 64K" },
		{ "[profile]\nfrequency = 0", "write auto" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++)
		assert_error(load(mistakes[i][0]), mistakes[i][1]);
}

static void utf16_is_named(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	assert_ok(file_write(support_write(root, "hot-path.ini", ""), "\xff\xfe[\0r\0", 6));
	assert_error(settings_load(root, &settings), "UTF-16");
}

static void the_stack_size_is_one_that_the_kernel_takes(G_GNUC_UNUSED void **state)
{
	assert_ok(settings_set(&settings, "profile.stack_size", "64K"));
	assert_int_equal(settings.profile.stack_size, 65528);
	assert_ok(settings_set(&settings, "profile.stack_size", "1029"));
	assert_int_equal(settings.profile.stack_size, 1024);
}

static void the_environment_beats_the_file_and_is_checked(G_GNUC_UNUSED void **state)
{
	g_setenv("HOT_PATH_PROFILE_STACK_SIZE", "8K", TRUE);
	g_setenv("HOT_PATH_RUN_TIMEOUT", "", TRUE);
	g_setenv("HOT_PATH_CFLAGS", "-g", TRUE);
	assert_ok(load("[profile]\nstack_size = 4K\n[run]\ntimeout = 2s"));
	assert_int_equal(settings.profile.stack_size, 8192);
	assert_int_equal(settings.run.timeout_ns, 2 * NS_PER_S);

	g_setenv("HOT_PATH_COMPARE_TRESHOLD", "1%", TRUE);
	assert_error(load(""), "HOT_PATH_COMPARE_TRESHOLD in the environment");
	assert_error(load(""), "did you mean \"threshold\"?");
	g_unsetenv("HOT_PATH_COMPARE_TRESHOLD");
	g_unsetenv("HOT_PATH_PROFILE_STACK_SIZE");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_file_gives_the_defaults),
		cmocka_unit_test(a_file_reads_the_same_however_it_was_saved),
		cmocka_unit_test(long_lines_and_quoted_semicolons_stay_whole),
		cmocka_unit_test(mistakes_give_the_line_and_a_remedy),
		cmocka_unit_test(utf16_is_named),
		cmocka_unit_test(the_stack_size_is_one_that_the_kernel_takes),
		cmocka_unit_test(the_environment_beats_the_file_and_is_checked),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
