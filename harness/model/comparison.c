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
		.late_high = NAN,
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

static const int gravity[VERDICT_COUNT] = {
	[VERDICT_INCONCLUSIVE] = 1,
	[VERDICT_FAILED] = 2,
	[VERDICT_SLOWER] = 3,
	[VERDICT_CHANGED_RESULT] = 4,
};

enum verdict case_change_worst_verdict(const struct case_change *change)
{
	enum verdict worst = change->verdict;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (change->others[metric].is_compared &&
		    gravity[change->others[metric].verdict] > gravity[worst])
			worst = change->others[metric].verdict;
	return worst;
}

const struct culprit *case_change_first_culprit(const struct case_change *change,
						enum metric metric)
{
	for (guint i = 0; i < change->culprits->len; i++)
		if (g_array_index(change->culprits, struct culprit, i).metric == metric)
			return &g_array_index(change->culprits, struct culprit, i);
	return NULL;
}

double case_change_threshold(const struct case_change *change, enum metric metric)
{
	if (metric != METRIC_MEMORY)
		return change->threshold;
	return fmax(change->threshold,
		    metric_least_change(metric) / metric_of(metric, change->sides[BASE]));
}

bool case_change_is_unmeasured(const struct case_change *change)
{
	return change->verdict == VERDICT_SKIPPED &&
	       !(change->sides[HEAD] && change->sides[HEAD]->is_skipped);
}

bool case_change_is_suspect(const struct case_change *view, enum metric metric)
{
	double threshold = case_change_threshold(view, metric);
	return view->verdict == VERDICT_INCONCLUSIVE && threshold > 0 &&
	       view->change.value >= SUSPECT_THRESHOLDS * threshold;
}

static const char *const other_words[VERDICT_COUNT] = {
	[VERDICT_SLOWER] = "higher",
	[VERDICT_FASTER] = "lower",
	[VERDICT_SKIPPED] = "not measured",
};

const char *case_change_word(const struct case_change *view, enum metric metric)
{
	bool is_other = view->verdict == VERDICT_SKIPPED ? case_change_is_unmeasured(view)
							 : metric != METRIC_TIME;
	return (is_other ? other_words[view->verdict] : NULL) ?: verdict_names[view->verdict];
}

GArray *case_change_reported(const struct case_change *change)
{
	static const struct reported unknown;
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	if (!base || !head || base->operation != head->operation)
		return reported_changes(&unknown, &unknown, false);
	return reported_changes(&base->reported, &head->reported,
				g_strcmp0(change->method, "stored") != 0);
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

double *metric_in(enum metric metric, struct measurement *measurement)
{
	double *const figures[METRIC_COUNT] = {
		[METRIC_TIME] = &measurement->ns_per_op,
		[METRIC_INSTRUCTIONS] = &measurement->instructions_per_op,
		[METRIC_ALLOCATIONS] = &measurement->allocations_per_op,
		[METRIC_BYTES] = &measurement->bytes_per_op,
		[METRIC_MEMORY] = &measurement->peak_rss_bytes,
	};
	return figures[metric];
}

double metric_of(enum metric metric, const struct measurement *measurement)
{
	return measurement ? *metric_in(metric, (struct measurement *)measurement) : NAN;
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

bool comparison_view(const struct comparison *comparison, const struct case_change *change,
		     enum metric metric, struct case_change *view)
{
	*view = metric == comparison->metric ? *change : case_change_view(change, metric);
	return metric == comparison->metric || change->others[metric].is_compared;
}

enum metric comparison_worst_view(const struct comparison *comparison,
				  const struct case_change *change, struct case_change *view)
{
	enum metric worst = comparison->metric;
	*view = *change;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		struct case_change other;
		if (!comparison_view(comparison, change, metric, &other))
			continue;
		int order = comparison_metric_code(comparison, change, metric) -
			    comparison_metric_code(comparison, change, worst);
		if ((order ?: gravity[other.verdict] - gravity[view->verdict]) > 0) {
			worst = metric;
			*view = other;
		}
	}
	return worst;
}

static bool was_compared(const struct case_change *change)
{
	return change->verdict != VERDICT_ADDED && change->verdict != VERDICT_REMOVED &&
	       change->verdict != VERDICT_SKIPPED && change->verdict != VERDICT_FAILED;
}

void comparison_conclude(struct comparison *comparison)
{
	// Another shard, or the rest of a run that was cut short, may compare something.
	bool is_none_compared = !comparison->shard.count && comparison->is_complete;
	bool are_all_skipped = true;
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		is_none_compared &= !was_compared(change);
		are_all_skipped &= change->verdict == VERDICT_SKIPPED && !change->accepted &&
				   !comparison_case_code(comparison, change);
	}
	for (guint i = 0; i < comparison->cases->len; i++) {
		struct case_change *change = comparison->cases->pdata[i];
		change->leaves_nothing |=
			are_all_skipped || (is_none_compared && change->verdict == VERDICT_REMOVED);
	}
}

int comparison_metric_code(const struct comparison *comparison, const struct case_change *change,
			   enum metric metric)
{
	struct case_change view;
	if (!comparison_view(comparison, change, metric, &view))
		return 0;
	enum verdict verdict = view.verdict;
	if (verdict == VERDICT_FAILED)
		return FAULT_MEASURE;
	if (!comparison->is_gate || view.accepted)
		return 0;
	if (verdict == VERDICT_SLOWER || verdict == VERDICT_CHANGED_RESULT)
		return FAULT_CHANGED;
	// A benchmark may skip itself because the change has broken it.
	if (verdict == VERDICT_SKIPPED && view.sides[BASE] && !view.sides[BASE]->is_skipped)
		return FAULT_MEASURE;
	if (case_change_is_unmeasured(&view) || case_change_is_suspect(&view, metric) ||
	    view.leaves_nothing)
		return FAULT_MEASURE;
	if (verdict == VERDICT_INCONCLUSIVE || verdict == VERDICT_REMOVED ||
	    verdict == VERDICT_SKIPPED || view.became_unsteady)
		return comparison->strict ? FAULT_MEASURE : 0;
	return 0;
}

int comparison_case_code(const struct comparison *comparison, const struct case_change *change)
{
	int code = 0;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		int own = comparison_metric_code(comparison, change, metric);
		code = MAX(code, own);
	}
	return code;
}

bool comparison_excuses(const struct comparison *comparison, const struct case_change *change)
{
	struct case_change unaccepted = *change;
	unaccepted.accepted = false;
	return !comparison_case_code(comparison, change) &&
	       comparison_case_code(comparison, &unaccepted);
}

char *comparison_count(const struct comparison *comparison, int least_code)
{
	// Each verdict has up to two words.
	struct word_count {
		const char *word;
		unsigned cases, excused, unsteady;
	} counts[2 * VERDICT_COUNT] = { 0 };
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		if (comparison_case_code(comparison, change) < least_code)
			continue;
		struct case_change view;
		enum metric metric = comparison_worst_view(comparison, change, &view);
		const char *word = case_change_word(&view, metric);
		struct word_count *count =
			&counts[2 * view.verdict + (word != verdict_names[view.verdict])];
		count->word = word;
		count->cases++;
		count->excused += comparison_excuses(comparison, change);
		count->unsteady += least_code &&
				   (view.verdict == VERDICT_SAME || view.verdict == VERDICT_FASTER);
	}
	GString *text = g_string_new(NULL);
	for (const struct word_count *count = counts; count < counts + G_N_ELEMENTS(counts);
	     count++) {
		if (count->cases)
			g_string_append_printf(
				text, "%s%u %s%s", text->len ? ", " : "", count->cases, count->word,
				count->unsteady ? " but with an unsteady answer" : "");
		if (count->excused)
			g_string_append_printf(text, " (%u accepted)", count->excused);
	}
	return g_string_free(text, FALSE);
}

struct error *comparison_gate(const struct comparison *comparison)
{
	int code = 0;
	bool is_one_missing = false;
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		int own = comparison_case_code(comparison, change);
		if (own && change->leaves_nothing && change->verdict == VERDICT_SKIPPED)
			return error_new(FAULT_MEASURE, ALL_SKIPPED);
		code = MAX(code, own);
		is_one_missing |= own && change->leaves_nothing;
	}
	if (!code)
		return NULL;
	g_autofree char *counts = comparison_count(comparison, FAULT_MEASURE);
	struct error *err = error_new(code, "the gate is not passed: %s%s", counts,
				      is_one_missing ? ", and nothing was compared" : "");
	if (code == FAULT_CHANGED || is_one_missing)
		return error_hint(err, "if a change is intended, give compare --accept PATTERN");
	return err;
}

double comparison_resolution(const struct comparison *comparison)
{
	double highest = NAN;
	for (guint i = 0; i < comparison->cases->len && comparison->is_gate; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		if (was_compared(change) && g_strcmp0(change->method, "unchanged") != 0 &&
		    !change->accepted && !comparison_case_code(comparison, change))
			highest = fmax(highest,
				       isnan(change->change.high)
					       ? INFINITY
					       : fmax(change->change.high, change->late_high));
	}
	return highest;
}

double case_change_sampled_per_op(const struct case_change *change, enum metric metric,
				  enum side side)
{
	return metric == METRIC_BYTES || metric == METRIC_ALLOCATIONS
		       ? metric_of(metric, change->sides[side])
		       : change->sampled_ns_per_op[side];
}
