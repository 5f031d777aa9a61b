#include "trace/symbols/method_name.h"

#include "base/text.h"

#include <string.h>

// A name is kept as it is if it is longer than this, or if a pattern needs more steps than that.
// Real names take a few steps a byte, but one that almost fits could take billions.
#define LONGEST_NAME 8192
#define STEP_LIMIT "(*LIMIT_MATCH=100000)"

enum pattern {
	PATTERN_PYTHON,
	PATTERN_V8,
	PATTERN_V8_BARE_FILE,
	PATTERN_DOTNET,
	PATTERN_JVM,
	PATTERN_DOTNET_NOISE,
	PATTERN_DOTNET_COMMA,
	PATTERN_JVM_NOISE,
	PATTERNS,
};

#define V8_KIND "^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):[~^+*]?'?"
#define V8_PLACE ":(?<line>\\d{1,9})(?::\\d+)?$"

static const char *const sources[PATTERNS] = {
	// py::Parser.feed:/src/parser.py
	[PATTERN_PYTHON] = "^py::(?<name>[^:]+):(?<file>.*)$",
	// JS:*get size /src/my list.js:12:3
	[PATTERN_V8] = V8_KIND "(?<name>.*?) (?:file://(?=/)|(?=/|node:))(?<file>.*?)" V8_PLACE,
	[PATTERN_V8_BARE_FILE] = V8_KIND "(?<name>.*) (?<file>\\S*?)" V8_PLACE,
	// instance void [Asm] Ns.Type::Method(int32)[OptimizedTier1]
	[PATTERN_DOTNET] = ("^(?:instance )?(?<result>.*?) \\[(?<module>[^][]+)\\] "
			    "(?<name>.*::.*\\))(?:\\[[\\w -]+\\])*$"),
	// int pkg.Type.method(java.lang.String, int)
	[PATTERN_JVM] = "^[^\\s(:]+ (?<name>[^\\s(:]+\\.[^\\s(:]+\\(.*\\))$",
	[PATTERN_DOTNET_NOISE] = "\\b(?:class|valuetype) (?:\\[[^][]+\\])?|`\\d+",
	[PATTERN_DOTNET_COMMA] = ",(?! )",
	[PATTERN_JVM_NOISE] = "(?<=[( ])java\\.lang\\.(?=[A-Z])",
};

static const GRegex *regex(enum pattern pattern)
{
	static GRegex *compiled[PATTERNS];
	if (!compiled[pattern]) {
		g_autofree char *source = g_strconcat(STEP_LIMIT, sources[pattern], NULL);
		compiled[pattern] = g_regex_new(source, G_REGEX_RAW, 0, NULL);
	}
	return compiled[pattern];
}

static const char *part(const GMatchInfo *match, const char *name)
{
	g_autofree char *text = g_match_info_fetch_named(match, name);
	return text && *text ? text_intern(text) : NULL;
}

static const char *replaced(const char *text, enum pattern pattern, const char *with)
{
	g_autofree char *result =
		g_regex_replace_literal(regex(pattern), text, -1, 0, with, 0, NULL);
	return result ? text_intern(result) : text;
}

static const char *dotnet_name(const GMatchInfo *match)
{
	const char *name = part(match, "name"), *result = part(match, "result");
	// Conversions are the only overloads that differ in their result alone.
	bool converts = strstr(name, "::op_Implicit(") || strstr(name, "::op_Explicit(");
	g_autofree char *whole = g_strjoin(" to ", name, converts ? result : NULL, NULL);
	return replaced(replaced(text_intern(whole), PATTERN_DOTNET_NOISE, ""),
			PATTERN_DOTNET_COMMA, ", ");
}

static struct method in_file(const GMatchInfo *match)
{
	const char *name = part(match, "name"), *file = part(match, "file");
	const char *line = part(match, "line");
	g_autofree char *module = file ? g_path_get_basename(file) : NULL;
	return (struct method){ .name = name ? name : text_intern("(anonymous)"),
				.module = text_intern(module),
				.file = file,
				.line = line ? (uint32_t)strtoul(line, NULL, 10) : 0 };
}

struct method method_name_parse(const char *raw)
{
	for (enum pattern form = 0; form <= PATTERN_JVM && strlen(raw) <= LONGEST_NAME; form++) {
		g_autoptr(GMatchInfo) match = NULL;
		if (!g_regex_match(regex(form), raw, 0, &match))
			continue;
		if (form == PATTERN_DOTNET)
			return (struct method){ .name = dotnet_name(match),
						.module = part(match, "module") };
		if (form == PATTERN_JVM)
			return (struct method){ .name = replaced(part(match, "name"),
								 PATTERN_JVM_NOISE, "") };
		struct method method = in_file(match);
		method.is_interpreted = form == PATTERN_PYTHON;
		return method;
	}
	return (struct method){ .name = text_intern(raw) };
}
