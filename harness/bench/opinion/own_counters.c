#include "bench/opinion/own_counters.h"

#include "base/interrupt.h"
#include "report/text/progress.h"

// Of each later run, in brief ones. The longest is first, since a total then shows at once.
static const double lengths[REPORTED_RUNS - 1] = { 4, 2, 1, 1 };

void own_counters_add(const GPtrArray *cases, enum side side, GHashTable *results)
{
	for (guint i = 0; i < cases->len && results; i++) {
		struct checked_case *one = cases->pdata[i];
		const struct own_result *result =
			g_hash_table_lookup(results, one->cases[side]->program->own.name);
		if (result && result->reported.values)
			reported_add(&one->reported[side], result->reported);
	}
}

static bool wants_more(const struct checked_case *one)
{
	const struct reported *head = &one->reported[HEAD];
	return one->cases[BASE] ? reported_may_change(&one->reported[BASE], head)
				: head->count && head->runs->values->name;
}

static struct error *run_side(const GPtrArray *cases, enum side side, const struct own_suite *suite,
			      double each_ns)
{
	TRY(interrupt_check());
	progress_show("Checking the benchmarks' own counters");
	g_autoptr(GString) names = g_string_new(NULL);
	for (guint i = 0; i < cases->len; i++) {
		const struct checked_case *one = cases->pdata[i];
		g_string_append_printf(names, "%s\n", one->cases[side]->program->own.name);
	}
	g_autoptr(GHashTable) results = NULL;
	TRY(own_suite_run(suite, names->str, each_ns, NULL, &results));
	own_counters_add(cases, side, results);
	return NULL;
}

struct error *own_counters_repeat(const GPtrArray *cases, const struct own_suite suites[SIDES])
{
	for (size_t run = 0; run < G_N_ELEMENTS(lengths); run++) {
		g_autoptr(GPtrArray) wanted = g_ptr_array_new();
		for (guint i = 0; i < cases->len; i++)
			if (wants_more(cases->pdata[i]))
				g_ptr_array_add(wanted, cases->pdata[i]);
		for (enum side side = BASE; side < SIDES && wanted->len; side++)
			if (suites[side].cases)
				TRY(run_side(wanted, side, &suites[side],
					     lengths[run] * OWN_BRIEF_NS));
	}
	return NULL;
}
