#include "reference.h"

#include <stdlib.h>
#include <string.h>

struct walk {
	const char *at;
	struct reference found;
};

// Changing either argument alone always changes the result.
static uint64_t mix(uint64_t sum, uint64_t value)
{
	sum = (sum + value + 1) * 0x9e3779b97f4a7c15;
	return sum ^ sum >> 32;
}

static uint64_t string_checksum(struct string string)
{
	uint64_t sum = 0;
	for (size_t i = 0; i < string.size; i++)
		sum = mix(sum, (unsigned char)string.bytes[i]);
	return sum;
}

static uint64_t double_checksum(double value)
{
	uint64_t bits;
	memcpy(&bits, &value, sizeof bits);
	return bits;
}

uint64_t reference_checksum(const struct schema *schema, const void *value)
{
	const struct list *list = value;
	uint64_t sum = 0;
	switch (schema->kind) {
	case SCHEMA_BOOL:
		return *(const bool *)value;
	case SCHEMA_INT32:
		return *(const int32_t *)value;
	case SCHEMA_INT64:
	case SCHEMA_UINT64:
		return *(const uint64_t *)value;
	case SCHEMA_DOUBLE:
		return double_checksum(*(const double *)value);
	case SCHEMA_STRING:
		return string_checksum(*(const struct string *)value);
	case SCHEMA_LIST:
		for (size_t i = 0; i < list->count; i++) {
			const char *item = (const char *)list->items + i * schema->item->size;
			sum = mix(sum, reference_checksum(schema->item, item));
		}
		break;
	case SCHEMA_RECORD:
		// Added, so that the order of members does not matter.
		for (size_t i = 0; i < schema->field_count; i++) {
			const struct schema_field *field = &schema->fields[i];
			const char *member = (const char *)value + field->offset;
			sum += mix(string_checksum(field->name),
				   reference_checksum(field->schema, member));
		}
		break;
	}
	return sum;
}

static bool take(struct walk *walk, const char *text)
{
	bool there = walk->found.valid && !strncmp(walk->at, text, strlen(text));
	if (there)
		walk->at += strlen(text);
	return there;
}

static void require(struct walk *walk, bool holds)
{
	walk->found.valid &= holds;
}

// The suite's texts spell only ASCII as \u escapes.
static unsigned char walk_escape(struct walk *walk)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = memchr(letters, *walk->at, sizeof letters - 1);
	if (letter) {
		walk->at++;
		return meanings[letter - letters];
	}
	require(walk, take(walk, "u00") && strspn(walk->at, "0123456789abcdefABCDEF") >= 2);
	if (!walk->found.valid)
		return 0;
	char digits[] = { walk->at[0], walk->at[1], 0 };
	walk->at += 2;
	return strtoul(digits, NULL, 16);
}

static uint64_t walk_string(struct walk *walk)
{
	uint64_t sum = 0;
	require(walk, take(walk, "\""));
	while (walk->found.valid && (unsigned char)*walk->at >= ' ' && *walk->at != '"') {
		unsigned char byte = *walk->at++;
		sum = mix(sum, byte == '\\' ? walk_escape(walk) : byte);
		walk->found.tokens.text_bytes++;
	}
	require(walk, take(walk, "\""));
	return sum;
}

static uint64_t walk_number(struct walk *walk, const struct schema *schema)
{
	char *end;
	uint64_t sum = !schema || schema->kind == SCHEMA_DOUBLE
			       ? double_checksum(strtod(walk->at, &end))
			       : strtoull(walk->at, &end, 10);
	require(walk, end > walk->at);
	walk->found.tokens.numbers++;
	walk->found.tokens.text_bytes += end - walk->at;
	walk->at = end;
	return sum;
}

static uint64_t walk_value(struct walk *walk, const struct schema *schema);

static uint64_t walk_member(struct walk *walk, const struct schema *record)
{
	uint64_t name = walk_string(walk);
	walk->found.tokens.keys++;
	require(walk, take(walk, ":"));
	for (size_t i = 0; record && i < record->field_count; i++)
		if (string_checksum(record->fields[i].name) == name)
			return mix(name, walk_value(walk, record->fields[i].schema));
	walk->found.unknown_members++;
	walk_value(walk, NULL);
	return 0;
}

// The schema is NULL inside an unknown member.
static uint64_t walk_value(struct walk *walk, const struct schema *schema)
{
	struct tokens *tokens = &walk->found.tokens;
	uint64_t sum = 0;
	if (take(walk, "{")) {
		tokens->objects++;
		for (bool first = true; walk->found.valid && !take(walk, "}"); first = false) {
			require(walk, first || take(walk, ","));
			sum += walk_member(walk, schema);
		}
	} else if (take(walk, "[")) {
		tokens->arrays++;
		for (bool first = true; walk->found.valid && !take(walk, "]"); first = false) {
			require(walk, first || take(walk, ","));
			sum = mix(sum, walk_value(walk, schema ? schema->item : NULL));
		}
	} else if (*walk->at == '"') {
		tokens->strings++;
		sum = walk_string(walk);
	} else if (*walk->at == 't' || *walk->at == 'f') {
		tokens->booleans++;
		sum = take(walk, "true");
		require(walk, sum || take(walk, "false"));
	} else if (take(walk, "null")) {
		tokens->nulls++;
	} else {
		sum = walk_number(walk, schema);
	}
	return sum;
}

struct reference reference_read(const struct schema *schema, struct string json)
{
	struct walk walk = { .at = json.bytes, .found.valid = true };
	uint64_t checksum = walk_value(&walk, schema);
	require(&walk, walk.at == json.bytes + json.size);
	walk.found.checksum = checksum;
	return walk.found;
}
