// The suite's codec, against its typed decoders, jansson and the reference reader.
#include "support.h"

#include "../../scenarios/json/codec.h"
#include "../../scenarios/json/jansson_peer.h"
#include "../../scenarios/json/reference.h"
#include "../../scenarios/json/typed.h"

static struct arena arena;
static struct buffer out;

// Where the two may differ: jansson has no NUL in a key, no integer beyond 63 bits and no -0, and
// forgets the first of two members unread.
static bool is_common_ground(struct string json)
{
	json_error_t cause;
	json_auto_t *tree =
		json_loadb(json.bytes, json.size,
			   JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &cause);
	// It also takes a NUL byte for the end of a number or a word.
	if (tree)
		return !memchr(json.bytes, '\0', json.size);
	enum json_error_code code = json_error_code(&cause);
	return code != json_error_null_byte_in_key && code != json_error_numeric_overflow &&
	       code != json_error_duplicate_key;
}

static bool has_integer_minus_zero(struct string json)
{
	for (size_t i = 0; i + 2 < json.size; i++)
		if (!memcmp(json.bytes + i, "-0", 2) && !strchr(".eE", json.bytes[i + 2]))
			return true;
	return false;
}

static void check_round_trip(const struct schema *schema, const struct list *list, uint64_t sum)
{
	fuzz_require(!codec_encode(schema, list, &out) && buffer_reserve(&out, 1));
	out.bytes[out.size] = '\0';
	struct string text = { out.bytes, out.size };
	struct list again;
	struct tokens tokens;
	struct reference reference = reference_read(schema, text);
	fuzz_require(reference.valid && reference.checksum == sum && !reference.unknown_members);
	fuzz_require(!codec_decode(schema, &again, text, &arena));
	fuzz_require(reference_checksum(schema, &again) == sum);
	fuzz_require(!codec_scan(&tokens, text, &arena));
	fuzz_require(!memcmp(&tokens, &reference.tokens, sizeof tokens));
}

static void check_shape(enum shape shape, struct string json, bool asks_jansson)
{
	const struct schema *schema = &shape_lists[shape];
	struct list ours, typed, theirs;
	const char *error = codec_decode(schema, &ours, json, &arena);
	fuzz_require(!g_strcmp0(error, typed_decode_list(shape, &typed, json, &arena)));
	if (asks_jansson)
		fuzz_require(!error == !jansson_peer_decode(schema, &theirs, json, &arena));
	if (error)
		return;
	uint64_t sum = reference_checksum(schema, &ours);
	fuzz_require(reference_checksum(schema, &typed) == sum);
	if (asks_jansson && !has_integer_minus_zero(json))
		fuzz_require(reference_checksum(schema, &theirs) == sum);
	check_round_trip(schema, &ours, sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct string json = { (const char *)data, size };
	struct tokens tokens;
	arena_reset(&arena);
	const char *error = codec_scan(&tokens, json, &arena);
	bool asks_jansson = is_common_ground(json) && g_strcmp0(error, "nested too deeply") != 0;
	json_auto_t *tree = json_loadb(json.bytes, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
	fuzz_require(!asks_jansson || !error == (tree != NULL));
	for (enum shape shape = 0; shape < SHAPE_COUNT; shape++)
		check_shape(shape, json, asks_jansson);
	return 0;
}
