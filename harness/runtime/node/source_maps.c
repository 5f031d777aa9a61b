#include "runtime/node/source_maps.h"

#include "base/file.h"
#include "base/text.h"
#include "runtime/jit_dump.h"

#include <string.h>

#define DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
#define DIGIT_BITS 5
#define GOES_ON (1 << DIGIT_BITS)

enum field {
	FIELD_COLUMN,
	FIELD_SOURCE,
	FIELD_SOURCE_LINE,
	FIELDS
};

struct segment {
	uint32_t line, column, source_line;
};

struct source_maps {
	GHashTable *segments; // interned path -> GArray of struct segment, in order
};

// A variable-length quantity, whose lowest bit is its sign. A negative one wraps round.
static uint32_t take_step(const char **at)
{
	uint32_t bits = 0;
	for (int shift = 0, digit = GOES_ON; digit & GOES_ON && **at; shift += DIGIT_BITS) {
		digit = (int)(strchrnul(DIGITS, *(*at)++) - DIGITS);
		bits |= shift < 32 ? (uint32_t)(digit % GOES_ON) << shift : 0;
	}
	return bits & 1 ? -(bits >> 1) : bits >> 1;
}

static GArray *segments_of(const char *at)
{
	GArray *segments = g_array_new(FALSE, FALSE, sizeof(struct segment));
	uint32_t line = 1, values[FIELDS] = { 1, 0, 1 };
	while (*at) {
		size_t count = 0;
		for (; *at && !strchr(",;", *at); count++) {
			uint32_t step = take_step(&at);
			if (count < FIELDS)
				values[count] += step;
		}
		struct segment segment = { line, values[FIELD_COLUMN], values[FIELD_SOURCE_LINE] };
		if (count >= FIELDS)
			g_array_append_val(segments, segment);
		if (*at && *at++ == ';') {
			line++;
			values[FIELD_COLUMN] = 1;
		}
	}
	return segments;
}

struct source_maps *source_maps_load(const char *folder, pid_t pid)
{
	struct source_maps *maps = g_new(struct source_maps, 1);
	maps->segments = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_autofree char *path = g_strdup_printf("%s/jit-%d.lines", folder, pid), *text = NULL;
	error_free(file_read_text(path, JIT_LARGEST_FILE, &text));
	for (char *rest = text, *row; (row = strsep(&rest, "\n"));) {
		const char *mappings = strsep(&row, " ");
		if (row)
			g_hash_table_insert(maps->segments, (void *)text_intern(row),
					    segments_of(mappings));
	}
	return maps;
}

void source_maps_free(struct source_maps *maps)
{
	g_hash_table_unref(maps->segments);
	g_free(maps);
}

uint32_t source_maps_line(const struct source_maps *maps, const char *path, uint32_t line,
			  uint32_t column)
{
	const GArray *segments = g_hash_table_lookup(maps->segments, path);
	if (!segments)
		return line;
	const struct segment *all = (const struct segment *)segments->data;
	guint after = 0;
	for (guint end = segments->len; after < end;) {
		guint middle = after + (end - after) / 2;
		if (all[middle].line < line ||
		    (all[middle].line == line && all[middle].column <= column))
			after = middle + 1;
		else
			end = middle;
	}
	if (after && all[after - 1].line == line)
		return all[after - 1].source_line;
	// Before the line's first segment.
	return after < segments->len && all[after].line == line ? all[after].source_line : 0;
}
