#include "bench/bisect/prober.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/project/selection.h"
#include "bench/worker/build_cache.h"
#include "bench/worker/discovery.h"
#include "stats/finding.h"

#include <string.h>

// The one that all are set against, and enough that the last step seldom builds again.
#define MOST_SIDES 5

static void close_side(void *side)
{
	side_cleanup(side);
	g_free(side);
}

void prober_cleanup(struct prober *prober)
{
	g_queue_clear_full(&prober->sides, close_side);
}

static struct error *open_side(struct prober *prober, const char *commit,
			       struct comparison_side *side)
{
	g_autofree char *label = g_strndup(commit, 12);
	side->label = text_intern(label);
	TRY(side_open_commit(side, prober->folder, commit, prober->overlay));
	return discovery_run_sides((struct project *[SIDES]){ side->project }, prober->patterns,
				   prober->request->settings->run.timeout_ns, &(enum side){ BASE });
}

// The copy borrows from the prober.
static struct error *side_at(struct prober *prober, const char *commit, struct comparison_side *out)
{
	GList *link = prober->sides.head;
	while (link && ((struct comparison_side *)link->data)->commit != commit)
		link = link->next;
	if (link) {
		g_queue_unlink(&prober->sides, link);
		g_queue_push_head_link(&prober->sides, link);
	} else {
		if (prober->sides.length == MOST_SIDES)
			close_side(g_queue_pop_tail(&prober->sides));
		struct comparison_side *side = g_new0(struct comparison_side, 1);
		struct error *err = open_side(prober, commit, side);
		if (err) {
			close_side(side);
			return err;
		}
		g_queue_push_head(&prober->sides, side);
	}
	*out = *(struct comparison_side *)g_queue_peek_head(&prober->sides);
	return NULL;
}

static const char *pattern_of(const struct bench_case *one)
{
	g_autofree char *name = case_name(one->operation, one->scenario);
	g_autoptr(GString) pattern = g_string_new(NULL);
	for (const char *at = name; *at; at++)
		g_string_append_printf(pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
	return text_intern(pattern->str);
}

struct error *prober_choose_case(struct prober *prober, const char *commit, const char *pattern)
{
	prober->patterns[0] = pattern;
	struct comparison_side side;
	TRY(side_at(prober, commit, &side));
	if (!side.project)
		return error_hint(error_new(FAULT_INPUT, "%.12s has no scenarios", commit),
				  "to run today's benchmarks on it, give --current-benchmarks");
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	const struct bench_case *one;
	if (project_program(side.project, pattern)) {
		TRY(project_find_case(side.project, pattern, NULL, NULL, &one));
		g_ptr_array_add(cases, (void *)one);
	} else {
		TRY(project_select(side.project, prober->patterns, NULL, cases));
	}
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < cases->len; i++) {
		one = cases->pdata[i];
		g_ptr_array_add(names, case_name(one->operation, one->scenario));
	}
	g_autofree char *list = selection_list(names);
	if (cases->len != 1)
		return error_hint(
			error_new(FAULT_INPUT, "\"%s\" matches %u cases", pattern, cases->len),
			"name one of them: %s", list);
	prober->patterns[0] = pattern_of(cases->pdata[0]);
	return NULL;
}

static bool is_broken(const struct measurement *side)
{
	return !side || side->failure;
}

static enum step_outcome outcome_of(const struct case_change *change, int direction)
{
	if (is_broken(change->sides[HEAD]) || is_broken(change->sides[BASE]))
		return is_broken(change->sides[BASE]) ? STEP_BASE_BROKEN : STEP_HEAD_BROKEN;
	// Over a long history, an answer may change for good reasons.
	enum verdict verdict = change->verdict == VERDICT_CHANGED_RESULT
				       ? finding_verdict(change->change, change->threshold)
				       : change->verdict;
	if ((verdict == VERDICT_SLOWER && direction >= 0) ||
	    (verdict == VERDICT_FASTER && direction <= 0))
		return STEP_CHANGED;
	if (verdict == VERDICT_FAILED || verdict == VERDICT_SKIPPED)
		return STEP_HEAD_BROKEN;
	return verdict == VERDICT_INCONCLUSIVE ? STEP_IN_DOUBT : STEP_UNCHANGED;
}

static struct error *compare(struct prober *prober, const char *const commits[SIDES],
			     struct probe_goal goal, struct step *step, struct comparison **out)
{
	struct comparison_side sides[SIDES];
	for (enum side side = BASE; side < SIDES; side++) {
		step->outcome = side == BASE ? STEP_BASE_BROKEN : STEP_HEAD_BROKEN;
		TRY(side_at(prober, commits[side], &sides[side]));
	}
	struct compare_request request = *prober->request;
	struct settings settings = *request.settings;
	request.sides = sides;
	request.settings = &settings;
	request.patterns = prober->patterns;
	request.skips_culprits = !goal.wants_culprits;
	if (!isnan(goal.threshold)) {
		settings.compare.threshold = goal.threshold;
		request.is_threshold_typed = true;
	}
	SCOPED(comparison) struct comparison *comparison = comparison_new();
	comparison->metric = prober->metric;
	TRY(compare_job_run(&request, comparison));
	const struct case_change *change = comparison->cases->pdata[0];
	*step = (struct step){ outcome_of(change, goal.direction), change->change,
			       change->threshold };
	*out = g_steal_pointer(&comparison);
	return NULL;
}

struct error *prober_compare(struct prober *prober, const char *const commits[SIDES],
			     struct probe_goal goal, struct step *step, const char **why,
			     struct comparison **comparison)
{
	*step = (struct step){ .change = INTERVAL_UNKNOWN };
	*comparison = NULL;
	struct error *err = compare(prober, commits, goal, step, comparison);
	if (interrupt_signal())
		return err ? err : interrupt_check();
	const struct case_change *change = *comparison ? (*comparison)->cases->pdata[0] : NULL;
	*why = change ? change->reason ?: "it lacks the case" : build_cache_failure_text(err);
	return NULL;
}
