#include "model/comparison.h"

#include "base/text.h"

#include <string.h>

const char *const verdict_names[VERDICT_COUNT] = {
	[VERDICT_SAME] = "same",
	[VERDICT_SLOWER] = "slower",
	[VERDICT_FASTER] = "faster",
	[VERDICT_INCONCLUSIVE] = "inconclusive",
	[VERDICT_CHANGED_RESULT] = "changed-result",
	[VERDICT_ADDED] = "added",
	[VERDICT_REMOVED] = "removed",
	[VERDICT_FAILED] = "failed",
	[VERDICT_SKIPPED] = "skipped",
};

const char *const side_names[SIDES] = { [BASE] = "base", [HEAD] = "head" };

struct case_change *case_change_new(const char *operation, const char *scenario)
{
	struct case_change *change = g_new(struct case_change, 1);
	*change = (struct case_change){
		.operation = text_intern(operation),
		.scenario = text_intern(scenario),
		.verdict = VERDICT_INCONCLUSIVE,
		.change = INTERVAL_UNKNOWN,
		.threshold = NAN,
		.loosened_from = NAN,
		.culprits = g_array_new(FALSE, FALSE, sizeof(struct culprit)),
		.listing = g_array_new(FALSE, FALSE, sizeof(struct paired_line)),
		.sampled_ns_per_op = { NAN, NAN },
	};
	return change;
}

void case_change_free(struct case_change *change)
{
	if (!change)
		return;
	for (enum side side = BASE; side < SIDES; side++) {
		measurement_free(change->sides[side]);
		profile_free(change->profiles[side]);
	}
	g_array_unref(change->culprits);
	g_array_unref(change->listing);
	g_free(change);
}

bool case_change_had_other_load(const struct case_change *change)
{
	return fmax(change->sides[BASE]->crowded, change->sides[HEAD]->crowded) >
	       NOTABLE_OTHER_LOAD;
}

double case_change_horizon(const struct case_change *change)
{
	if (!change->sides[BASE] || !change->sides[HEAD])
		return NAN;
	return fmin(change->sides[BASE]->horizon_iterations,
		    change->sides[HEAD]->horizon_iterations);
}

struct case_change case_change_view(const struct case_change *change, enum metric metric)
{
	const struct other_metric *other = &change->others[metric];
	struct case_change view = *change;
	view.verdict = other->is_compared ? other->verdict : VERDICT_INCONCLUSIVE;
	view.change = other->is_compared ? other->change : INTERVAL_UNKNOWN;
	view.method = other->method;
	return view;
}

void case_change_keep_view(struct case_change *change, enum metric metric,
			   const struct case_change *view)
{
	change->others[metric] =
		(struct other_metric){ true, view->verdict, view->change, view->method };
	change->reason = view->reason;
}

enum verdict case_change_worst_verdict(const struct case_change *change)
{
	static const int gravity[VERDICT_COUNT] = {
		[VERDICT_INCONCLUSIVE] = 1,
		[VERDICT_FAILED] = 2,
		[VERDICT_SLOWER] = 3,
		[VERDICT_CHANGED_RESULT] = 4,
	};
	enum verdict worst = change->verdict;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (change->others[metric].is_compared &&
		    gravity[change->others[metric].verdict] > gravity[worst])
			worst = change->others[metric].verdict;
	return worst;
}

void case_change_explain(struct case_change *change, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *sentence = g_strdup_vprintf(format, args);
	va_end(args);
	// Several metrics may have the same to say.
	if (change->reason && strstr(change->reason, sentence))
		return;
	g_autofree char *joined =
		change->reason ? g_strconcat(change->reason, "\n", sentence, NULL) : NULL;
	change->reason = text_intern(joined ? joined : sentence);
}

bool case_change_settle_skip(struct case_change *change)
{
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	if (head->is_skipped) {
		change->verdict = VERDICT_SKIPPED;
		case_change_explain(change, "Head %s", head->failure);
		if (base && !base->is_skipped)
			case_change_explain(change,
					    "Base did not skip it. If that is intended, give "
					    "compare --accept PATTERN.");
	} else if (base && base->is_skipped && !head->failure) {
		change->verdict = VERDICT_ADDED;
		case_change_explain(change, "Base %s", base->failure);
	} else {
		return false;
	}
	return true;
}

struct comparison *comparison_new(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
	struct comparison *comparison = g_new(struct comparison, 1);
	*comparison = (struct comparison){
		.sides = { { .host = host_unknown() }, { .host = host_unknown() } },
		.date = text_intern(date),
		.metric = METRIC_TIME,
		.is_gate = true,
		.is_complete = true,
		.cases = g_ptr_array_new_with_free_func((GDestroyNotify)case_change_free),
	};
	return comparison;
}

void comparison_free(struct comparison *comparison)
{
	if (!comparison)
		return;
	g_ptr_array_unref(comparison->cases);
	g_free(comparison);
}

double metric_of(enum metric metric, const struct measurement *measurement)
{
	if (!measurement)
		return NAN;
	const double figures[METRIC_COUNT] = {
		[METRIC_TIME] = measurement->ns_per_op,
		[METRIC_INSTRUCTIONS] = measurement->instructions_per_op,
		[METRIC_ALLOCATIONS] = measurement->allocations_per_op,
		[METRIC_BYTES] = measurement->bytes_per_op,
		[METRIC_MEMORY] = measurement->peak_rss_bytes,
	};
	return figures[metric];
}

bool comparison_is_of_new_cases(const struct comparison *comparison)
{
	unsigned added = 0, removed = 0;
	for (guint i = 0; i < comparison->cases->len; i++) {
		enum verdict verdict =
			((const struct case_change *)comparison->cases->pdata[i])->verdict;
		added += verdict == VERDICT_ADDED;
		removed += verdict == VERDICT_REMOVED;
	}
	return added && added + removed == comparison->cases->len && !comparison->shard.count;
}

int comparison_case_code(const struct comparison *comparison, const struct case_change *change)
{
	enum verdict verdict = case_change_worst_verdict(change);
	if (verdict == VERDICT_FAILED)
		return FAULT_MEASURE;
	if (!comparison->is_gate || change->accepted)
		return 0;
	if (verdict == VERDICT_SLOWER || verdict == VERDICT_CHANGED_RESULT)
		return FAULT_CHANGED;
	// A benchmark may skip itself because the change has broken it.
	if (verdict == VERDICT_SKIPPED && change->sides[BASE] && !change->sides[BASE]->is_skipped)
		return FAULT_MEASURE;
	if (verdict == VERDICT_INCONCLUSIVE || verdict == VERDICT_REMOVED ||
	    verdict == VERDICT_SKIPPED || change->became_unsteady)
		return comparison->strict ? FAULT_MEASURE : 0;
	return 0;
}

struct error *comparison_gate(const struct comparison *comparison)
{
	int code = 0;
	unsigned stoppers[VERDICT_COUNT] = { 0 }, skipped = 0;
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		int own = comparison_case_code(comparison, change);
		code = MAX(code, own);
		stoppers[case_change_worst_verdict(change)] += own != 0;
		skipped += change->verdict == VERDICT_SKIPPED && !change->accepted;
	}
	if (!code && skipped && skipped == comparison->cases->len)
		return error_new(FAULT_MEASURE, ALL_SKIPPED);
	if (!code)
		return NULL;
	g_autoptr(GString) counts = g_string_new(NULL);
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (stoppers[verdict])
			g_string_append_printf(counts, "%s%u %s%s", counts->len ? ", " : "",
					       stoppers[verdict], verdict_names[verdict],
					       verdict == VERDICT_SAME || verdict == VERDICT_FASTER
						       ? " but with an unsteady answer"
						       : "");
	struct error *err = error_new(code, "the gate is not passed: %s", counts->str);
	if (code == FAULT_CHANGED)
		return error_hint(err, "if a change is intended, give compare --accept PATTERN");
	return err;
}

double case_change_sampled_per_op(const struct case_change *change, enum metric metric,
				  enum side side)
{
	return metric == METRIC_BYTES || metric == METRIC_ALLOCATIONS
		       ? metric_of(metric, change->sides[side])
		       : change->sampled_ns_per_op[side];
}
