#include "runtime/method_name.h"

#include "base/pattern.h"
#include "base/text.h"
#include "runtime/runtime.h"

#include <string.h>

#define LONGEST_NAME 8192 // a longer one is kept as it is

static const char *part(const GMatchInfo *match, const char *name)
{
	g_autofree char *text = g_match_info_fetch_named(match, name);
	return text && *text ? text_intern(text) : NULL;
}

bool method_name_match(const char *pattern, const char *raw, struct method *method)
{
	g_autoptr(GMatchInfo) match = NULL;
	if (!g_regex_match(pattern_compiled(pattern), raw, 0, &match))
		return false;
	const char *file = part(match, "file"), *line = part(match, "line");
	g_autofree char *file_name = file ? g_path_get_basename(file) : NULL;
	*method = (struct method){ .name = part(match, "name") ?: text_intern("(anonymous)"),
				   .result = part(match, "result"),
				   .module = part(match, "module") ?: text_intern(file_name),
				   .file = file,
				   .origin = ORIGIN_GENERATED,
				   .line = line ? (uint32_t)strtoul(line, NULL, 10) : 0 };
	return true;
}

void method_name_replace(struct method *method, const char *pattern, const char *with)
{
	g_autofree char *name = g_regex_replace_literal(pattern_compiled(pattern), method->name, -1,
							0, with, 0, NULL);
	if (name)
		method->name = text_intern(name);
}

struct method method_name_parse(const char *raw)
{
	struct method method;
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		const struct runtime_spec *spec = runtime_specs[runtime];
		if (spec->parse_name && strlen(raw) <= LONGEST_NAME &&
		    spec->parse_name(raw, &method))
			return method;
	}
	return (struct method){ .name = text_intern(raw), .origin = ORIGIN_GENERATED };
}
