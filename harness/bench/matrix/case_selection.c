#include "bench/matrix/case_selection.h"

#include "runtime/runtime.h"

static char **describe(const unsigned absentees[RUNTIME_COUNT])
{
	g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		unsigned cases = absentees[runtime];
		if (!cases)
			continue;
		g_autofree char *sentence = g_strdup_printf(
			"skipped %u case%s, because %s is not installed; install it with: %s",
			cases, cases == 1 ? "" : "s", runtime_specs[runtime]->title,
			runtime_specs[runtime]->install);
		g_strv_builder_add(sentences, sentence);
	}
	return g_strv_builder_end(sentences);
}

static char **skip_absent(GPtrArray *cases)
{
	unsigned absentees[RUNTIME_COUNT] = { 0 };
	int kept = 0;
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		SCOPED(error) struct error *missing = runtime_check(one->program);
		if (missing)
			absentees[one->program->runtime]++;
		else
			cases->pdata[kept++] = cases->pdata[i];
	}
	if (!kept)
		return NULL;
	g_ptr_array_set_size(cases, kept);
	return describe(absentees);
}

void case_selection_choose(GPtrArray *cases, struct shard *shard, char ***skipped)
{
	if (skipped)
		*skipped = skip_absent(cases);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		g_ptr_array_add(names, case_name(one->operation, one->scenario));
	}
	g_autoptr(GHashTable) ours = shard_take(shard, names);
	int kept = 0;
	for (guint i = 0; i < cases->len; i++)
		if (g_hash_table_contains(ours, names->pdata[i]))
			cases->pdata[kept++] = cases->pdata[i];
	g_ptr_array_set_size(cases, kept);
}
