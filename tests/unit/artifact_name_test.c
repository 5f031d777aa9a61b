#include "support.h"

#include "store/artifact.h"

#include <string.h>

#define HOME "base/.artifacts/profiling/"

static void assert_named(struct artifact_name name, const char *pattern)
{
	g_autofree char *path = artifact_default_path("base", &name);
	if (!g_str_has_prefix(path, HOME) || !g_pattern_match_simple(pattern, path + strlen(HOME)))
		fail_msg("%s is not like %s", path, pattern);
}

static void plain_names_have_no_mark(G_GNUC_UNUSED void **state)
{
	const char *none[] = { NULL };
	assert_named((struct artifact_name){ "serialize", "batch-2.5", .iterations = 120000 },
		     "serialize-batch-2.5-120000iters");
	assert_named((struct artifact_name){ "serialize", "250", true, .iterations = 1000 },
		     "serialize-250-1000iters");
	assert_named((struct artifact_name){ "a", "b", .overrides = none }, "a-b-autoiters");
}

static void escaped_and_ambiguous_names_are_marked_and_readable(G_GNUC_UNUSED void **state)
{
	assert_named((struct artifact_name){ "a", "café au/lait", .iterations = 5 },
		     "a-café_au_lait~*-5iters");
	assert_named((struct artifact_name){ "a", "250", .iterations = 5 }, "a-250~*-5iters");
	assert_named((struct artifact_name){ "a", "b", .is_ambiguous = true }, "a-b~*-autoiters");
}

static void any_name_gets_a_folder_of_its_own(G_GNUC_UNUSED void **state)
{
	g_autofree char *longest = g_strnfill(5000, 'x');
	const char *names[] = { "a b",	"a/b", "a_b", "a\nb",  "..",	   "../..",
				".a",	"-a",  "_a",  "",      "é",	   "\xff",
				"\xfe", "a",   "a-a", longest, longest + 1 };
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		for (size_t j = 0; j < G_N_ELEMENTS(names); j++) {
			struct artifact_name name = { names[i], names[j],
						      .iterations = 1000000000000 };
			name.is_ambiguous = !strcmp(names[j], "a-a");
			char *path = artifact_default_path("base", &name);
			const char *leaf = path + strlen(HOME);
			assert_null(strpbrk(leaf, "/ \n"));
			assert_true(*leaf != '.' && g_utf8_validate(leaf, -1, NULL));
			assert_true(*leaf != '-');
			assert_in_range(strlen(leaf), 1, 235);
			assert_true(g_hash_table_add(seen, path));
		}
	}
}

static char *path_with(const char *first, const char *second)
{
	const char *overrides[] = { first, second, NULL };
	return artifact_default_path("",
				     &(struct artifact_name){ "a", "b", .overrides = overrides });
}

static void the_mark_follows_the_overrides_that_take_effect(G_GNUC_UNUSED void **state)
{
	g_autofree char *one_way = path_with("x=1", "xy=2");
	g_autofree char *other_way = path_with("xy=2", "x=1");
	g_autofree char *ends_as_2 = path_with("x=1", "x=2");
	g_autofree char *ends_as_1 = path_with("x=2", "x=1");
	assert_string_equal(one_way, other_way);
	assert_string_not_equal(one_way, ends_as_1);
	assert_string_not_equal(ends_as_1, ends_as_2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_names_have_no_mark),
		cmocka_unit_test(escaped_and_ambiguous_names_are_marked_and_readable),
		cmocka_unit_test(any_name_gets_a_folder_of_its_own),
		cmocka_unit_test(the_mark_follows_the_overrides_that_take_effect),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
