#include "support.h"

#include "base/quantity.h"
#include "base/text.h"

#include <math.h>

static void counts_may_have_separators_and_suffixes(G_GNUC_UNUSED void **state)
{
	const char *forms[] = {
		"120000", "120_000", "120,000", "120k", "120K", "0.12M", " 120 k "
	};
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		uint64_t count = 0;
		assert_ok(quantity_parse_count(forms[i], &count));
		assert_int_equal(count, 120000);
	}
}

static void ambiguous_and_impossible_counts_are_refused(G_GNUC_UNUSED void **state)
{
	const char *forms[] = { "0",   "-5", "",     "1,5", "120.000", "1.5",
				"12x", "_1", "0x10", "k",   "0,500" };
	uint64_t count;
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++)
		assert_error(quantity_parse_count(forms[i], &count), "not a positive whole number");
	assert_error(quantity_parse_count("18446744073709551617", &count), "too large");
}

static void a_percentage_needs_its_sign(G_GNUC_UNUSED void **state)
{
	double share = 1;
	assert_ok(quantity_parse_percent("0.5 %", &share));
	assert_near(share, 0.005, 1e-15);
	assert_ok(quantity_parse_percent("2\u00a0%", &share));
	assert_near(share, 0.02, 1e-15);
	assert_ok(quantity_parse_percent("0", &share));
	assert_near(share, 0, 0);
	assert_error(quantity_parse_percent("2", &share), "percent sign");
	assert_error(quantity_parse_percent("0,5%", &share), "decimal point");
}

static void durations_and_sizes_take_units(G_GNUC_UNUSED void **state)
{
	uint64_t value = 0;
	assert_ok(quantity_parse_duration("250ms", &value));
	assert_int_equal(value, 250000000);
	assert_ok(quantity_parse_duration("1.5", &value));
	assert_int_equal(value, 1500000000);
	assert_ok(quantity_parse_duration("5 \u00b5s", &value));
	assert_int_equal(value, 5000);
	assert_error(quantity_parse_duration("0s", &value), "not a length of time");
	assert_ok(quantity_parse_size("64M", &value));
	assert_int_equal(value, 64 << 20);
}

static void figures_print_with_four_digits_and_a_unit(G_GNUC_UNUSED void **state)
{
	assert_string_equal(quantity_count(1234567).text, "1,234,567");
	assert_string_equal(quantity_count(-123).text, "-123");
	assert_string_equal(quantity_number(0.01234).text, "0.0123");
	assert_string_equal(quantity_duration(912.44).text, "912.4 ns");
	assert_string_equal(quantity_duration(1234567).text, "1.235 ms");
	assert_string_equal(quantity_size(1572864).text, "1.5 MiB");
	assert_string_equal(quantity_duration(NAN).text, "-");
	assert_string_equal(quantity_count(NAN).text, "-");
}

static void the_nearest_name_is_suggested_only_if_close(G_GNUC_UNUSED void **state)
{
	const char *names[] = { "serialize", "deserialize-bytes", "iterations" };
	assert_string_equal(text_nearest("serialise", names, 3), "serialize");
	assert_string_equal(text_nearest("itreations", names, 3), "iterations");
	assert_string_equal(text_nearest("deserialize", names, 3), "deserialize-bytes");
	assert_null(text_nearest("compress", names, 3));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counts_may_have_separators_and_suffixes),
		cmocka_unit_test(ambiguous_and_impossible_counts_are_refused),
		cmocka_unit_test(a_percentage_needs_its_sign),
		cmocka_unit_test(durations_and_sizes_take_units),
		cmocka_unit_test(figures_print_with_four_digits_and_a_unit),
		cmocka_unit_test(the_nearest_name_is_suggested_only_if_close),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
