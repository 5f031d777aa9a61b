#include "support.h"

#include "store/comparison_json.h"
#include "store/json.h"
#include "store/result.h"

static void shards_are_even_and_ignore_the_order_of_names(void **state)
{
	(void)state;
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) reversed = g_ptr_array_new();
	for (int i = 0; i < 63; i++) {
		g_ptr_array_add(names, g_strdup_printf("parse/size-%d", i));
		g_ptr_array_insert(reversed, 0, names->pdata[i]);
	}
	for (int count = 1; count < 70; count++) {
		g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
		for (int index = 1; index <= count; index++) {
			struct shard one = { .index = index, .count = count }, other = one;
			g_autoptr(GHashTable) taken = shard_take(&one, names);
			g_autoptr(GHashTable) again = shard_take(&other, reversed);
			assert_string_equal(one.matrix, other.matrix);
			assert_int_equal(g_hash_table_size(taken), shard_size(&one));
			assert_in_range(shard_size(&one), 63 / count, 63 / count + 1);
			for (guint i = 0; i < names->len; i++) {
				bool is_taken = g_hash_table_contains(taken, names->pdata[i]);
				assert_true(is_taken ==
					    g_hash_table_contains(again, names->pdata[i]));
				assert_true(!is_taken || g_hash_table_add(seen, names->pdata[i]));
			}
		}
		assert_int_equal(g_hash_table_size(seen), 63);
	}
}

static void a_shard_is_typed_as_i_of_n_from_one(void **state)
{
	(void)state;
	struct shard shard;
	assert_ok(shard_parse(" 2 / 08", &shard));
	assert_true(shard.index == 2 && shard.count == 8);
	assert_error(shard_parse("0/8", &shard), "count from 1");
	assert_error(shard_parse("9/8", &shard), "no shard 9 of 8");
	const char *const bad[] = { "", "2", "/8", "-1/8", "1/2/3", "1/99999999999", "1.5/8" };
	for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
		assert_error(shard_parse(bad[i], &shard), "is not a shard");
}

static void a_mixed_host_differs_even_from_itself(void **state)
{
	(void)state;
	struct host one = host_unknown(), other = host_unknown();
	one.governor = other.governor = "performance";
	other.kernel = "6.1";
	host_join(&one, &other);
	assert_null(host_difference(&one, &other));
	other.governor = "powersave";
	host_join(&one, &other);
	assert_contains(host_difference(&one, &one), "governor performance against powersave");
}

static struct case_change *add_case(struct comparison *comparison, const char *scenario,
				    enum verdict verdict, double base_ns, double head_ns)
{
	struct case_change *change = case_change_new("parse", scenario);
	g_ptr_array_add(comparison->cases, change);
	change->verdict = verdict;
	for (enum side side = BASE; side < SIDES; side++) {
		double ns = side == BASE ? base_ns : head_ns;
		if (isnan(ns))
			continue;
		change->sides[side] = measurement_new(NULL);
		change->sides[side]->operation = change->operation;
		change->sides[side]->scenario = change->scenario;
		change->sides[side]->ns_per_op = ns;
	}
	return change;
}

static struct comparison *varied_comparison(void)
{
	struct comparison *comparison = comparison_new();
	comparison->sides[BASE].commit = "b";
	comparison->sides[HEAD].commit = "a";
	comparison->metric = METRIC_BYTES;
	comparison->shard = (struct shard){ 2, 3, 12, "m" };
	struct case_change *slower = add_case(comparison, "slower", VERDICT_SLOWER, 100, 104);
	slower->change = (struct interval){ INFINITY, INFINITY, INFINITY };
	struct culprit culprit = { .function = "parse_string",
				   .gain = -3.5,
				   .file = "reader.c",
				   .line = 88,
				   .in_diff = KNOWN_YES };
	g_array_append_val(slower->culprits, culprit);
	add_case(comparison, "removed", VERDICT_REMOVED, 100, NAN);
	add_case(comparison, "added", VERDICT_ADDED, NAN, 50);
	case_change_explain(add_case(comparison, "failed", VERDICT_FAILED, 100, NAN), "it crashed");
	return comparison;
}

static void a_comparison_reads_back_as_it_was_written(void **state)
{
	(void)state;
	SCOPED(comparison) struct comparison *written = varied_comparison();
	json_auto_t *document = comparison_to_json(written);
	SCOPED(comparison) struct comparison *loaded = NULL;
	assert_ok(comparison_from_json(document, &loaded));
	json_auto_t *again = comparison_to_json(loaded);
	assert_true(json_equal(document, again));
	struct case_change **cases = (struct case_change **)loaded->cases->pdata;
	assert_true(isinf(cases[0]->change.value));
	assert_true(cases[1]->sides[BASE] && !cases[1]->sides[HEAD]);
	assert_true(!cases[2]->sides[BASE] && cases[2]->sides[HEAD]);
}

static void a_comparison_loads_as_the_result_of_its_head(void **state)
{
	(void)state;
	SCOPED(comparison) struct comparison *comparison = varied_comparison();
	json_auto_t *document = comparison_to_json(comparison);
	g_autoptr(GString) text = json_document(document);
	SCOPED(result) struct result *result = NULL;
	assert_ok(result_load(support_write(support_folder(), "a.json", text->str), &result));
	assert_string_equal(result->commit, "a");
	assert_int_equal(result->cases->len, 3);
	struct measurement **cases = (struct measurement **)result->cases->pdata;
	assert_near(cases[0]->ns_per_op, 104, 0);
	assert_string_equal(cases[1]->scenario, "added");
	assert_string_equal(cases[2]->failure, "it crashed");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(shards_are_even_and_ignore_the_order_of_names),
		cmocka_unit_test(a_shard_is_typed_as_i_of_n_from_one),
		cmocka_unit_test(a_mixed_host_differs_even_from_itself),
		cmocka_unit_test(a_comparison_reads_back_as_it_was_written),
		cmocka_unit_test(a_comparison_loads_as_the_result_of_its_head),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
