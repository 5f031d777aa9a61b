#include "bench/matrix/case_selection.h"

#include "runtime/runtime.h"

// RUNTIME_COUNT if the case can run.
static enum runtime absent_runtime(const struct selected_case *selected)
{
	enum runtime absent = RUNTIME_COUNT;
	for (size_t i = 0; i < G_N_ELEMENTS(selected->programs); i++) {
		if (!selected->programs[i])
			continue;
		SCOPED(error) struct error *missing = runtime_check(selected->programs[i]);
		if (!missing)
			return RUNTIME_COUNT;
		absent = selected->programs[i]->runtime;
	}
	return absent;
}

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

static char **skip_absent(GArray *selection)
{
	struct selected_case *all = (struct selected_case *)selection->data;
	unsigned absentees[RUNTIME_COUNT] = { 0 };
	guint kept = 0;
	for (guint i = 0; i < selection->len; i++) {
		enum runtime absent = absent_runtime(&all[i]);
		if (absent == RUNTIME_COUNT)
			all[kept++] = all[i];
		else
			absentees[absent]++;
	}
	if (!kept)
		return NULL;
	g_array_set_size(selection, kept);
	return describe(absentees);
}

void case_selection_choose(GArray *selection, struct shard *shard, char ***skipped)
{
	if (skipped)
		*skipped = skip_absent(selection);
	struct selected_case *all = (struct selected_case *)selection->data;
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < selection->len; i++)
		g_ptr_array_add(names, case_name(all[i].operation, all[i].scenario));
	g_autoptr(GHashTable) ours = shard_take(shard, names);
	guint kept = 0;
	for (guint i = 0; i < selection->len; i++)
		if (g_hash_table_contains(ours, names->pdata[i]))
			all[kept++] = all[i];
	g_array_set_size(selection, kept);
}
