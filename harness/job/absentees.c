#include "job/absentees.h"

#include "run/runtime.h"

bool absentees_is_absent(const struct program *program)
{
	SCOPED(error) struct error *missing = runtime_check(program);
	return missing != NULL;
}

char **absentees_describe(const struct absentees *absentees)
{
	g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		unsigned cases = absentees->cases[runtime];
		if (!cases)
			continue;
		g_autofree char *sentence = g_strdup_printf(
			"skipped %u case%s, because %s is not installed; install it with: %s",
			cases, cases == 1 ? "" : "s", runtime_specs[runtime].title,
			runtime_specs[runtime].install);
		g_strv_builder_add(sentences, sentence);
	}
	return g_strv_builder_end(sentences);
}
