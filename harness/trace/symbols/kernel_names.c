#include "trace/symbols/kernel_names.h"

#include "base/scoped.h"
#include "base/span.h"

#include <stdbool.h>
#include <string.h>

// The list gives no sizes, and has gaps, as before a module.
#define LONGEST_FUNCTION (256 << 10)

struct kernel_function {
	struct span span;
	const char *name;
};

struct kernel_names {
	GArray *functions;
	GStringChunk *text;
};

// Reads on to the next function. False at the end, and where addresses are hidden as 0.
static bool next_function(FILE *list, char *line, int room, struct kernel_function *function)
{
	while (list && fgets(line, room, list)) {
		char *at;
		function->span.start = strtoull(line, &at, 16);
		if (strlen(at) < 4 || !strchr("tTwW", at[1]))
			continue;
		at[3 + strcspn(at + 3, "\t\n")] = '\0';
		function->name = at + 3;
		function->span.end = function->span.start + LONGEST_FUNCTION;
		return function->span.start != 0;
	}
	return false;
}

struct kernel_names *kernel_names_read(void)
{
	struct kernel_names *names = g_new(struct kernel_names, 1);
	names->functions = g_array_new(FALSE, FALSE, sizeof(struct kernel_function));
	names->text = g_string_chunk_new(1 << 16);
	SCOPED(file) FILE *list = fopen("/proc/kallsyms", "re");
	char line[1024];
	for (struct kernel_function function; next_function(list, line, sizeof line, &function);) {
		function.name = g_string_chunk_insert(names->text, function.name);
		g_array_append_val(names->functions, function);
	}
	span_sort(names->functions);
	return names;
}

void kernel_names_free(struct kernel_names *names)
{
	if (!names)
		return;
	g_array_unref(names->functions);
	g_string_chunk_free(names->text);
	g_free(names);
}

const char *kernel_names_find(const struct kernel_names *names, uint64_t address)
{
	const struct kernel_function *function = span_find(names->functions, address, NULL);
	return function ? function->name : NULL;
}

uint64_t kernel_text_address(void)
{
	SCOPED(file) FILE *list = fopen("/proc/kallsyms", "re");
	char line[1024];
	for (struct kernel_function function; next_function(list, line, sizeof line, &function);)
		if (!strcmp(function.name, "_text"))
			return function.span.start;
	return 0;
}
