#include "base/pattern.h"

// Real names take a few steps a byte, but one that almost fits could take billions.
#define STEP_LIMIT "(*LIMIT_MATCH=100000)"

const GRegex *pattern_compiled(const char *pattern)
{
	static GHashTable *compiled; // by the address of the pattern
	if (!compiled)
		compiled = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_contains(compiled, pattern)) {
		g_autofree char *source = g_strconcat(STEP_LIMIT, pattern, NULL);
		g_hash_table_insert(compiled, (char *)pattern,
				    g_regex_new(source, G_REGEX_RAW, 0, NULL));
	}
	return g_hash_table_lookup(compiled, pattern);
}

bool pattern_fits(const char *pattern, const char *text)
{
	return g_regex_match(pattern_compiled(pattern), text, 0, NULL);
}
