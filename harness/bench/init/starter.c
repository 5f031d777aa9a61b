#include "bench/init/starter.h"

#include <stdbool.h>
#include <string.h>

static const struct starter starters[] = {
	{ "c", "", "c-count-words", "c.lua", { "worker.c" }, "c" },
	{ "c++", "cpp cxx", "cpp-count-words", "cpp.lua", { "worker.cpp" }, "cc cpp cxx hh hpp" },
	{ "dotnet",
	  ".net c# csharp",
	  "dotnet-count-words",
	  "dotnet.lua",
	  { "HotPathWorker.cs", "HotPathWorker.csproj" },
	  "cs csproj" },
	{ "fsharp",
	  "f# fs",
	  "fsharp-count-words",
	  "fsharp.lua",
	  { "HotPathFSharp.fs", "HotPathFSharp.fsproj", "HotPathBinding.csproj" },
	  "fs fsproj" },
	{ "node",
	  "nodejs js javascript",
	  "node-count-words",
	  "node.lua",
	  { "worker.cjs" },
	  "js cjs mjs ts" },
	{ "jvm", "java", "jvm-count-words", "jvm.lua", { "HotPathWorker.java" }, "java kt scala" },
	{ "python", "py python3", "python-count-words", "python.lua", { "worker.py" }, "py" },
};

static const struct {
	const char *name, *text;
} templates[] = {
#include "templates.h"
};

static bool is_among(const char *word, const char *words)
{
	g_auto(GStrv) list = g_strsplit(words, " ", 0);
	return g_strv_contains((const char *const *)list, word);
}

const struct starter *starter_at(size_t index)
{
	return index < G_N_ELEMENTS(starters) ? &starters[index] : NULL;
}

struct error *starter_find(const char *language, const struct starter **out)
{
	g_autofree char *lower = g_ascii_strdown(language, -1);
	for (*out = starters; *out < starters + G_N_ELEMENTS(starters); ++*out)
		if (!strcmp(lower, (*out)->language) || is_among(lower, (*out)->nicknames))
			return NULL;
	return error_hint(error_new(FAULT_INPUT, "there is no starter for \"%s\"", language),
			  "use c, c++, dotnet, fsharp, node, jvm or python; a command { } in a "
			  "scenario file measures a program in any language");
}

const struct starter *starter_guess(const GPtrArray *paths, unsigned *files)
{
	unsigned counts[G_N_ELEMENTS(starters)] = { 0 };
	for (guint i = 0; i < paths->len; i++) {
		const char *dot = strrchr(basename(paths->pdata[i]), '.');
		for (size_t j = 0; dot && j < G_N_ELEMENTS(starters); j++)
			counts[j] += is_among(dot + 1, starters[j].endings);
	}
	size_t best = 0;
	for (size_t i = 1; i < G_N_ELEMENTS(starters); i++)
		if (counts[i] > counts[best])
			best = i;
	*files = counts[best];
	return &starters[best];
}

const char *starter_template(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(templates); i++)
		if (!strcmp(templates[i].name, name))
			return templates[i].text;
	g_assert_not_reached();
}

char *starter_cases_text(const struct starter *starter)
{
	GString *text = g_string_new(starter_template(starter->cases));
	g_string_append_printf(text, "\n%s", starter_template("scenario.lua"));
	g_string_replace(text, "@OPERATION@", starter->operation, 0);
	return g_string_free(text, FALSE);
}
