#include "trace/generated.h"

#include "base/file.h"
#include "base/text.h"
#include "trace/span.h"

#include <stdbool.h>
#include <string.h>

#define LARGEST_MAP (1 << 30)

struct code {
	struct span span;
	const char *name;
	guint order;
};

struct generated {
	char *map; // the names point into it
	GArray *codes;
};

static bool take_hex(char **at, uint64_t *value)
{
	char *start = *at;
	*value = strtoull(start, at, 16);
	size_t gap = strspn(*at, " \t");
	bool found = *at != start && gap;
	*at += gap;
	return found;
}

// Each line is "START SIZE name". A last line with no newline is still being written.
static void parse_map(struct generated *generated)
{
	for (char *rest = generated->map, *at; (at = strsep(&rest, "\n")) && rest;) {
		uint64_t start, size;
		if (!take_hex(&at, &start) || !take_hex(&at, &size) || !*g_strchomp(at))
			continue;
		struct code code = { { start, start + size, 0 }, at, generated->codes->len };
		g_array_append_val(generated->codes, code);
	}
}

struct error *generated_load(const char *folder, pid_t pid, struct generated **out)
{
	g_autofree char *path = g_strdup_printf("%s/perf-%d.map", folder, pid);
	char *map = NULL;
	if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
		TRY(file_read(path, LARGEST_MAP, &map, NULL));
	*out = g_new(struct generated, 1);
	**out = (struct generated){ map, g_array_new(FALSE, FALSE, sizeof(struct code)) };
	parse_map(*out);
	span_sort((*out)->codes);
	return NULL;
}

void generated_free(struct generated *generated)
{
	g_array_unref(generated->codes);
	g_free(generated->map);
	g_free(generated);
}

const char *generated_find(const struct generated *generated, uint64_t address)
{
	const struct code *latest = NULL;
	for (const struct code *code = NULL; (code = span_find(generated->codes, address, code));)
		if (!latest || code->order > latest->order)
			latest = code;
	return latest ? text_intern(latest->name) : NULL;
}
