#include "support.h"

#include "../../scenarios/json/codec.h"
#include "../../scenarios/json/jansson_peer.h"
#include "../../scenarios/json/reference.h"
#include "../../scenarios/json/typed.h"

#include <float.h>
#include <glib.h>
#include <jansson.h>
#include <locale.h>
#include <math.h>

// Has the members of every shape, so that each decoder reads some and skips the others.
static const char sample[] =
	"[{\"Id\":-7,\"Name\":\"Zo\\u00eb \\ud83d\\ude42\",\"Kind\":\"a\\\\\",\"Success\":true,"
	"\"Home\":{\"Street\":\"1 \\\"Long\\\" Road\",\"City\":\"京都\",\"X\":[null,{}]},"
	"\"TraceId\":\"\",\"SensorId\":3,\"Timestamp\":-1700000000000,\"Temperature\":-1.25,"
	"\"Humidity\":4e1,\"Voltage\":0.30000000000000004,\"RetryCount\":2,\"Healthy\":true,"
	"\"Sequence\":9007199254740993,\"Slug\":\"s\",\"Title\":\"t\\n\",\"Body\":\"é\\t\","
	"\"Tags\":[\"a\",\"b\",\"c\",\"d\",\"e\"],\"Author\":{\"Id\":1,\"Home\":{\"City\":\"c\"}},"
	"\"Code\":\"c\",\"Enabled\":true,\"Score\":5} , {\"Score\":1,\"\\u0049d\":2,\"Id\":3},{}]";

union value {
	int64_t int64;
	uint64_t uint64;
	double real;
	struct string string;
	struct list list;
};

static struct arena arena;
static struct buffer out;

static struct string whole(const char *text)
{
	return (struct string){ text, strlen(text) };
}

// From a block of the exact size, freed at once, so that ASan sees a read past it or a kept
// pointer.
static const char *decode(const struct schema *schema, void *value, struct string json)
{
	char *copy = memcpy(g_malloc(MAX(json.size, 1)), json.bytes, json.size);
	const char *error = codec_decode(schema, value, (struct string){ copy, json.size }, &arena);
	g_free(copy);
	return error;
}

static const char *scan(struct string json)
{
	struct tokens tokens;
	g_autofree char *copy = memcpy(g_malloc(MAX(json.size, 1)), json.bytes, json.size);
	return codec_scan(&tokens, (struct string){ copy, json.size }, &arena);
}

static const char *encode(const struct schema *schema, const void *value)
{
	assert_null(codec_encode(schema, value, &out));
	assert_true(buffer_reserve(&out, 1));
	out.bytes[out.size] = '\0';
	return out.bytes;
}

// Both refuse the text, or both read the same value, which jansson reads back from our output.
static bool agrees_with_jansson(const struct schema *schema, struct string json)
{
	union value ours, theirs;
	arena_reset(&arena);
	const char *error = decode(schema, &ours, json);
	if (!error != !jansson_peer_decode(schema, &theirs, json, &arena))
		fail_msg("only one side accepts %.*s", (int)json.size, json.bytes);
	if (error)
		return false;
	uint64_t checksum = reference_checksum(schema, &ours);
	assert_int_equal(reference_checksum(schema, &theirs), checksum);
	assert_null(jansson_peer_decode(schema, &theirs, whole(encode(schema, &ours)), &arena));
	assert_int_equal(reference_checksum(schema, &theirs), checksum);
	return true;
}

static void assert_all_accepted(const struct schema *schema, const char *const *texts)
{
	for (; *texts; texts++)
		if (!agrees_with_jansson(schema, whole(*texts)) || scan(whole(*texts)))
			fail_msg("refused %s", *texts);
}

static void assert_all_malformed(const struct schema *schema, const char *const *texts)
{
	for (; *texts; texts++)
		if (agrees_with_jansson(schema, whole(*texts)) || !scan(whole(*texts)))
			fail_msg("accepted %s", *texts);
}

#define TEXTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void assert_typed_decoder_agrees(enum shape shape, struct string json)
{
	const struct schema *schema = &shape_lists[shape];
	struct list general, typed;
	const char *error = decode(schema, &general, json);
	assert_int_equal(!typed_decode_list(shape, &typed, json, &arena), !error);
	if (!error)
		assert_int_equal(reference_checksum(schema, &typed),
				 reference_checksum(schema, &general));
}

static void escapes_and_surrogate_pairs_are_read(G_GNUC_UNUSED void **state)
{
	assert_all_accepted(&schema_string,
			    TEXTS("\"\"", "\"\\\"\\\\\\/\\b\\f\\n\\r\\t\"", "\"a\\u0000b\"",
				  "\"\\u007f\\u0080\\u07FF\\u0800\\ud7ff\\ue000\\uFFFF\"",
				  "\"\\ud800\\udc00\\uDBFF\\uDFFF\""));
	assert_all_malformed(&schema_string,
			     TEXTS("\"\\x\"", "\"\\\"", "\"\\u12\"", "\"\\u12g4\"", "\"\\U0041\"",
				   "\"\\é\"", "\"\\ud800\"", "\"\\udc00\"", "\"\\ud800\\u0041\"",
				   "\"\\ud800\\n\"", "\"\\udc00\\udc00\"", "\"\\ud800\\ud800\"",
				   "'a'"));
}

static void every_ascii_byte_is_handled_at_every_offset(G_GNUC_UNUSED void **state)
{
	for (int byte = 0; byte < 0x80; byte++) {
		for (int offset = 1; offset <= 19; offset++) {
			char json[] = "\"0123456789012345678\"";
			json[offset] = (char)byte;
			assert_int_equal(
				agrees_with_jansson(&schema_string, (struct string){ json, 21 }),
				byte >= ' ' && byte != '"' && byte != '\\');
			struct string raw = { json + 1, 19 };
			g_autofree char *ours = g_strdup(encode(&schema_string, &raw));
			assert_null(jansson_peer_encode(&schema_string, &raw, &out));
			assert_int_equal(out.size, strlen(ours));
			assert_memory_equal(out.bytes, ours, out.size);
		}
	}
}

static void only_well_formed_utf8_is_read_or_written(G_GNUC_UNUSED void **state)
{
	const char *tails[] = { "", "\x80", "\xbf\xbf", "a", "\x80\xc0" };
	for (int pair = 0x8000; pair <= 0xffff; pair++) {
		for (size_t i = 0; i < G_N_ELEMENTS(tails) && (pair & 0xff) >= 0x7f; i++) {
			char json[8];
			size_t size = snprintf(json, sizeof json, "\"%c%c%s\"", pair >> 8,
					       pair & 0xff, tails[i]);
			bool valid = agrees_with_jansson(&schema_string, whole(json));
			struct string raw = { json + 1, size - 2 };
			assert_int_equal(!codec_encode(&schema_string, &raw, &out), valid);
		}
	}
}

static void numbers_follow_the_grammar(G_GNUC_UNUSED void **state)
{
	assert_all_accepted(&schema_double,
			    TEXTS("0", "-0.0", " 12\r\n\t", "1E+2", "1e-02", "1e22", "1e23",
				  "9007199254740993.0", "4.9e-324", "1e-999",
				  "0e99999999999999999999", "1e-99999999999999999999",
				  "0.1234567890123456789012345678901234567890",
				  "1.7976931348623157e308"));
	assert_all_malformed(&schema_double,
			     TEXTS("", "-", "+1", "01", "-01", "1.", ".5", "1.e1", "1e", "1e+",
				   "1e+-1", "0x10", "1,5", "1 2", "- 1", "NaN", "Infinity", "\f1"));
	assert_false(agrees_with_jansson(&schema_double, whole("1.8e308")));
	assert_false(agrees_with_jansson(&schema_double, whole("-1e99999999999999999999")));
	assert_false(agrees_with_jansson(&schema_int64, whole("1.0")));
	assert_false(agrees_with_jansson(&schema_int64, whole("1e2")));
}

static void assert_round_trip(double value)
{
	double back;
	g_autofree char *json = g_strdup(encode(&schema_double, &value));
	assert_null(decode(&schema_double, &back, whole(json)));
	assert_memory_equal(&back, &value, sizeof value);
	assert_true(agrees_with_jansson(&schema_double, whole(json)));
}

static void doubles_come_back_bit_for_bit(G_GNUC_UNUSED void **state)
{
	const double edges[] = { 0, -0.0, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 1e14, 1e15, 1e-9, 1e-10 };
	for (size_t i = 0; i < G_N_ELEMENTS(edges); i++)
		assert_round_trip(edges[i]);
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	for (int i = 0; i < 10000; i++) {
		assert_round_trip(ldexp(g_rand_double_range(random, -1, 1),
					g_rand_int_range(random, -1074, 1024)));
		assert_round_trip(g_rand_int(random) / pow(10, i % 12));
	}
	assert_string_equal(encode(&schema_double, &(double){ -0.05 }), "-0.05");
	assert_non_null(codec_encode(&schema_double, &(double){ NAN }, &out));
	assert_non_null(codec_encode(&schema_double, &(double){ -INFINITY }, &out));
}

static void integers_reach_their_limits_and_no_further(G_GNUC_UNUSED void **state)
{
	const struct {
		const struct schema *schema;
		const char *limit, *beyond;
	} limits[] = {
		{ &schema_int32, "2147483647", "2147483648" },
		{ &schema_int32, "-2147483648", "-2147483649" },
		{ &schema_int64, "9223372036854775807", "9223372036854775808" },
		{ &schema_int64, "-9223372036854775808", "-9223372036854775809" },
		{ &schema_uint64, "0", "-1" },
		{ &schema_uint64, "18446744073709551615", "18446744073709551616" },
		{ &schema_uint64, "10000000000000000000", "184467440737095516150" },
	};
	union value value;
	for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
		assert_null(decode(limits[i].schema, &value, whole(limits[i].limit)));
		assert_string_equal(encode(limits[i].schema, &value), limits[i].limit);
		assert_contains(decode(limits[i].schema, &value, whole(limits[i].beyond)),
				"out of range");
	}
	assert_all_accepted(&schema_int64, TEXTS("9223372036854775807", "-9223372036854775808"));
	assert_string_equal(encode(&schema_uint64, &(uint64_t){ UINT64_MAX }),
			    "18446744073709551615");
}

static void numbers_ignore_the_locale(G_GNUC_UNUSED void **state)
{
	g_autofree char *path = g_build_filename(support_folder(), "de_DE", NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	char *command[] = { "localedef", "-i", "de_DE", "-f", "ISO-8859-1", path, NULL };
	assert_true(g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
				 NULL, NULL));
	g_setenv("LOCPATH", folder, true);
	assert_non_null(setlocale(LC_NUMERIC, "de_DE"));
	assert_string_equal(localeconv()->decimal_point, ",");

	double value;
	assert_null(decode(&schema_double, &value, whole("-1.2345678901234567e-100")));
	assert_true(value == -1.2345678901234567e-100);
	assert_contains(encode(&schema_double, &value), "-1.23456789012345");
	assert_string_equal(encode(&schema_double, &(double){ 2.5 }), "2.5");
	setlocale(LC_NUMERIC, "C");
}

static void nesting_stops_at_the_limit(G_GNUC_UNUSED void **state)
{
	const size_t depths[] = { CODEC_MAX_DEPTH, CODEC_MAX_DEPTH + 1, 1000000 };
	for (size_t i = 0; i < G_N_ELEMENTS(depths); i++) {
		g_autofree char *open = g_strnfill(depths[i] - 2, '[');
		g_autofree char *close = g_strnfill(depths[i] - 2, ']');
		g_autofree char *json = g_strconcat("[{\"X\":", open, close, "}]", NULL);
		struct list list;
		const char *error = decode(&shape_lists[SHAPE_PERSON], &list, whole(json));
		assert_string_equal(error ? error : "", i ? "nested too deeply" : "");
		assert_int_equal(!scan(whole(json)), !error);
	}
}

static void a_document_is_read_and_every_truncation_refused(G_GNUC_UNUSED void **state)
{
	for (size_t size = 0; size <= strlen(sample); size++) {
		struct string json = { sample, size };
		bool complete = size == strlen(sample);
		assert_int_equal(!scan(json), complete);
		for (enum shape shape = 0; shape < SHAPE_COUNT; shape++) {
			assert_int_equal(agrees_with_jansson(&shape_lists[shape], json),
					 complete && shape != SHAPE_STRING);
			assert_typed_decoder_agrees(shape, json);
		}
	}
}

static void mutated_documents_get_janssons_verdict(G_GNUC_UNUSED void **state)
{
	static const char bytes[] = "{}[]\",:\\/ \n-+.019eEutfnd\x01\x7f\x80\xc3\xed\xff";
	g_autoptr(GRand) random = g_rand_new_with_seed(2);
	int accepted = 0;
	for (int i = 0; i < 10000; i++) {
		g_autoptr(GString) text = g_string_new(sample);
		for (int edits = 1 + i % 2; edits; edits--) {
			int at = g_rand_int_range(random, 0, (int)text->len);
			g_string_erase(text, at, g_rand_boolean(random));
			if (g_rand_boolean(random))
				g_string_insert_c(
					text, at,
					bytes[g_rand_int_range(random, 0, sizeof bytes - 1)]);
		}
		struct string json = { text->str, text->len };
		json_error_t error;
		json_t *tree = json_loadb(json.bytes, json.size, JSON_ALLOW_NUL, &error);
		// jansson converts the numbers that we only skip.
		bool valid = tree;
		bool comparable = valid || json_error_code(&error) != json_error_numeric_overflow;
		json_decref(tree);
		enum shape shape = g_rand_int_range(random, 0, SHAPE_COUNT);
		assert_typed_decoder_agrees(shape, json);
		if (comparable) {
			accepted += agrees_with_jansson(&shape_lists[shape], json);
			assert_int_equal(!scan(json), valid);
		}
	}
	assert_in_range(accepted, 1000, 9000);
}

static json_t *random_node(GRand *random, const struct schema *schema)
{
	json_t *node;
	switch (schema->kind) {
	case SCHEMA_BOOL:
		return json_boolean(g_rand_boolean(random));
	case SCHEMA_INT32:
	case SCHEMA_INT64:
		return json_integer((int32_t)g_rand_int(random));
	case SCHEMA_UINT64:
		return json_integer((json_int_t)g_rand_int(random) << 31 | 1);
	case SCHEMA_DOUBLE:
		return json_real(g_rand_double_range(random, -1e6, 1e6));
	case SCHEMA_STRING: {
		const int ends[] = { 0x80, 0x80, 0x800, 0x80, 0x10000, 0x110000 };
		g_autoptr(GString) text = g_string_new("");
		for (int left = g_rand_int_range(random, 0, 30); left; left--) {
			gunichar point =
				g_rand_int_range(random, 0, ends[left % G_N_ELEMENTS(ends)]);
			g_string_append_unichar(text, g_unichar_validate(point) ? point : '"');
		}
		return json_stringn(text->str, text->len);
	}
	case SCHEMA_LIST:
		node = json_array();
		for (int left = g_rand_int_range(random, 0, 20); left; left--)
			json_array_append_new(node, random_node(random, schema->item));
		return node;
	default:
		node = json_object();
		for (size_t i = 0; i < schema->field_count; i++) {
			const struct schema_field *field =
				&schema->fields[g_rand_int(random) % schema->field_count];
			const char *name = g_rand_int(random) % 8 ? field->name.bytes : "Unknown";
			json_object_set_new(node, name, random_node(random, field->schema));
		}
		return node;
	}
}

static void random_documents_are_read_as_jansson_reads_them(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(3);
	for (int i = 0; i < 1200; i++) {
		enum shape shape = i % SHAPE_COUNT;
		json_t *tree = random_node(random, &shape_lists[shape]);
		char *json = json_dumps(tree, g_rand_boolean(random)
						      ? JSON_COMPACT
						      : JSON_INDENT(1) | JSON_ENSURE_ASCII);
		assert_all_accepted(&shape_lists[shape], TEXTS(json));
		assert_typed_decoder_agrees(shape, whole(json));
		free(json);
		json_decref(tree);
	}
}

static void the_reference_notices_a_wrong_answer(G_GNUC_UNUSED void **state)
{
	const struct schema *schema = &shape_lists[SHAPE_STRING];
	struct string items[] = { whole("a\n"), whole("b") };
	uint64_t checksum = reference_checksum(schema, &(struct list){ items, 2 });
	assert_int_equal(reference_read(schema, whole("[\"a\\n\",\"b\"]")).checksum, checksum);
	const char *const *wrong =
		TEXTS("[\"b\",\"a\\n\"]", "[\"an\",\"b\"]", "[\"a\\n\"]", "[\"a\\n\",\"b\",\"\"]",
		      "[\"a\n\",\"b\"]", "[\"a\\n\"\"b\"]", "[\"a\\n\",\"b\",]", "[\"a\\n\",\"b\"");
	for (; *wrong; wrong++) {
		struct reference found = reference_read(schema, whole(*wrong));
		assert_true(!found.valid || found.checksum != checksum);
	}
}

static void a_reset_arena_hands_out_the_same_memory(G_GNUC_UNUSED void **state)
{
	void *taken[24];
	arena_free(&arena);
	for (int round = 0; round < 3; round++) {
		arena_reset(&arena);
		for (size_t i = 0; i < G_N_ELEMENTS(taken); i++) {
			void *block = arena_take(&arena, i % 3 * 200001);
			assert_non_null(block);
			memset(block, 1, i % 3 * 200001);
			assert_true(round == 0 || block == taken[i]);
			taken[i] = block;
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(escapes_and_surrogate_pairs_are_read),
		cmocka_unit_test(every_ascii_byte_is_handled_at_every_offset),
		cmocka_unit_test(only_well_formed_utf8_is_read_or_written),
		cmocka_unit_test(numbers_follow_the_grammar),
		cmocka_unit_test(doubles_come_back_bit_for_bit),
		cmocka_unit_test(integers_reach_their_limits_and_no_further),
		cmocka_unit_test(numbers_ignore_the_locale),
		cmocka_unit_test(nesting_stops_at_the_limit),
		cmocka_unit_test(a_document_is_read_and_every_truncation_refused),
		cmocka_unit_test(mutated_documents_get_janssons_verdict),
		cmocka_unit_test(random_documents_are_read_as_jansson_reads_them),
		cmocka_unit_test(the_reference_notices_a_wrong_answer),
		cmocka_unit_test(a_reset_arena_hands_out_the_same_memory),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
