#include "support.h"

#include "probe/host.h"
#include "store/json.h"
#include "store/result.h"

#include <math.h>
#include <string.h>

#define WITH_CASE(keys)                                                                            \
	"{\"format\":1,\"cases\":[{\"operation\":\"o\",\"scenario\":\"s\"" keys "}]}"

static struct error *load(const char *text, struct result **result)
{
	return result_load(support_write(support_folder(), "result.json", text), result);
}

static char *save(const struct result *result)
{
	json_auto_t *document = result_to_json(result);
	return g_string_free(json_document(document), FALSE);
}

static const struct param params[] = {
	{ "big", PARAM_INTEGER, "9223372036854775807" },
	{ "exact", PARAM_NUMBER, "0.30000000000000004" },
	{ "flag", PARAM_BOOLEAN, "false" },
	{ "text", PARAM_STRING, "25" },
	{ "whole", PARAM_NUMBER, "2.0" },
};

static struct result *example(void)
{
	const struct counter counters[] = {
		{ "task-clock", 1000, NULL, 0.5, true },
		{ "cycles", NAN, "not supported", NAN, false },
	};
	struct measurement *one = measurement_new(NULL);
	one->operation = "serialize";
	one->alias = "old-name";
	one->scenario = "a \"b\"";
	one->runtime = RUNTIME_JVM;
	one->iterations = 3;
	one->ns_per_op = 912.4;
	one->allocations_per_op = 0;
	one->sampling = (struct sampling){ .kind = PROFILE_WALL,
					   .event = "cpu-clock",
					   .frequency_hz = 999,
					   .iterations = 450000,
					   .samples = 2040,
					   .lost = 1,
					   .truncated = 2,
					   .unnamed = 3,
					   .unseen = 0.25,
					   .partial = "cut short",
					   .source = "perf.data",
					   .other_events = "page-faults",
					   .loop_thread = 77,
					   .idle_threads = 4,
					   .allocated_bytes = 4096,
					   .allocation_calls = 16,
					   .unfreed_bytes = 256 };
	g_array_append_vals(one->params, params, G_N_ELEMENTS(params));
	g_array_append_vals(one->counters, counters, G_N_ELEMENTS(counters));
	g_array_append_val(one->process_ns_per_op, one->ns_per_op);
	struct result *result = result_new();
	host_read("", &result->host);
	result->host.cpu_limit = INFINITY;
	result->host.load.steal_ticks = 7;
	g_ptr_array_add(result->cases, one);
	return result;
}

static void a_result_reads_back_without_loss(G_GNUC_UNUSED void **state)
{
	SCOPED(result) struct result *written = example();
	SCOPED(result) struct result *read = NULL;
	g_autofree char *text = save(written);
	assert_ok(load(text, &read));
	g_autofree char *again = save(read);
	assert_string_equal(again, text);
	assert_true(isinf(read->host.cpu_limit));
	const struct measurement *one = read->cases->pdata[0];
	assert_near(g_array_index(one->counters, struct counter, 0).total, 1000, 0);
	assert_string_equal(g_array_index(one->counters, struct counter, 1).absence,
			    "not supported");
	for (size_t i = 0; i < G_N_ELEMENTS(params); i++) {
		assert_int_equal(g_array_index(one->params, struct param, i).type, params[i].type);
		assert_string_equal(g_array_index(one->params, struct param, i).text,
				    params[i].text);
	}
}

static void figures_are_short_and_absent_ones_are_null(G_GNUC_UNUSED void **state)
{
	SCOPED(result) struct result *result = example();
	g_autofree char *text = save(result);
	assert_contains(text, "\"ns_per_op\": 912.4,");
	assert_contains(text, "\"task-clock\": 333.333333333,");
	assert_contains(text, "\"cycles\": null");
	assert_contains(text, "\"allocations_per_op\": 0,");
	assert_contains(text, "\"bytes_per_op\": null,");
	assert_contains(text, "\"alias\": \"old-name\",");
	assert_true(g_str_has_suffix(text, "}\n"));
}

static void text_that_looks_like_a_number_stays_text(G_GNUC_UNUSED void **state)
{
	json_auto_t *list = json_pack("[ssofo]", "1.50", "\"1.50\"", json_text("a\xff"), 0.1,
				      json_figure(INFINITY));
	g_autoptr(GString) text = json_document(list);
	assert_string_equal(text->str, "[\n  \"1.50\",\n  \"\\\"1.50\\\"\",\n  \"a\xef\xbf\xbd\",\n"
				       "  0.1,\n  null\n]\n");
}

static void few_keys_unknown_keys_and_a_byte_order_mark_are_accepted(G_GNUC_UNUSED void **state)
{
	SCOPED(result) struct result *result = NULL;
	assert_ok(load(
		"\xef\xbb\xbf" WITH_CASE(",\r\n\"counters\":{\"task-clock\":9.5,\"cycles\":null},"
					 "\"iterations\":10,\"later\":[],"
					 "\"profile\":{\"samples\":20.0}"),
		&result));
	const struct measurement *one = result->cases->pdata[0];
	assert_near(measurement_per_op(one, "task-clock"), 9.5, 0);
	assert_true(isnan(measurement_per_op(one, "cycles")));
	assert_true(isnan(one->ns_per_op) && isnan(result->host.memory_bytes));
	assert_non_null(one->sampling.event);
	assert_int_equal(one->sampling.samples, 20);
	assert_null(result->date);
}

static void a_case_that_was_not_sampled_has_a_null_profile(G_GNUC_UNUSED void **state)
{
	SCOPED(result) struct result *result = NULL;
	assert_ok(load(WITH_CASE(""), &result));
	g_autofree char *text = save(result);
	assert_contains(text, "\"profile\": null");
	assert_contains(text, "\"cpus_online\": null");
}

static void a_bad_file_is_refused_with_its_cause(G_GNUC_UNUSED void **state)
{
	const char *files[][2] = {
		{ "", "is empty" },
		{ "\xff\xfe{", "UTF-16" },
		{ "{\"format\":1,\n\"cas", "result.json:2: damaged" },
		{ "[1]", "not a result" },
		{ "{\"benchmarks\":[]}", "not a result" },
		{ "{\"format\":2}", "newer" },
		{ "{\"format\":1,\"cases\":[{\"operation\":\"o\"}]}", "\"scenario\" is missing" },
		{ "{\"format\":1,\"cases\":[null]}", "case 1: expected an object" },
		{ WITH_CASE(",\"ns_per_op\":\"9\""), "ns_per_op: expected a number, found \"9\"" },
		{ WITH_CASE(",\"process_ns_per_op\":[-1]"), "expected zero or more" },
		{ WITH_CASE(",\"profile\":{\"lost\":0.5}"), "profile: lost: expected a count" },
		{ WITH_CASE(",\"params\":{\"x\":[]}"), "params: x: expected" },
		{ WITH_CASE("},{\"operation\":\"o\",\"scenario\":\"s\""), "o/s is there twice" },
	};
	struct result *result = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
		assert_error(load(files[i][0], &result), files[i][1]);
	const char *huge = support_write(support_folder(), "huge.json", "");
	assert_int_equal(truncate(huge, RESULT_MOST_BYTES + 1), 0);
	assert_error(result_load(huge, &result), "larger than the limit");
	assert_null(result);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_result_reads_back_without_loss),
		cmocka_unit_test(figures_are_short_and_absent_ones_are_null),
		cmocka_unit_test(text_that_looks_like_a_number_stays_text),
		cmocka_unit_test(few_keys_unknown_keys_and_a_byte_order_mark_are_accepted),
		cmocka_unit_test(a_case_that_was_not_sampled_has_a_null_profile),
		cmocka_unit_test(a_bad_file_is_refused_with_its_cause),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
