#include "store/comparison_json.h"

#include "store/host_json.h"
#include "store/json.h"
#include "store/measurement_json.h"
#include "store/profile_json.h"
#include "store/result.h"
#include "store/shard_json.h"

#define CHANGE(key, type, member) FIELD(case_change, key, type, member)
#define WHOLE(key, type, member) FIELD(comparison, key, type, member)

static json_t *write_yes_or_no(const void *member)
{
	enum yes_or_no value = *(const enum yes_or_no *)member;
	return value == NOT_KNOWN ? json_null() : json_boolean(value == KNOWN_YES);
}

static struct error *read_yes_or_no(const json_t *value, void *member)
{
	*(enum yes_or_no *)member = json_is_true(value) ? KNOWN_YES : KNOWN_NO;
	return json_is_boolean(value) ? NULL : field_mismatch("true or false", value);
}

static const struct field_type yes_or_no_type = { .write = write_yes_or_no, read_yes_or_no };

static json_t *write_through(const void *member)
{
	json_t *list = json_array();
	for (const char *const *name = member; *name; name++)
		json_array_append_new(list, json_text(*name));
	return list;
}

static struct error *read_through(const json_t *list, void *member)
{
	if (!json_is_array(list))
		return field_mismatch("a list", list);
	for (size_t i = 0; i < MIN(json_array_size(list), MOST_THROUGH); i++)
		TRY(field_read(&field_text, json_array_get(list, i), (const char **)member + i));
	return NULL;
}

static const struct field_type through_type = { .write = write_through, read_through };

static const struct field culprit_fields[] = {
	FIELD(culprit, "function", field_text, function),
	FIELD(culprit, "file", field_text, file),
	FIELD(culprit, "line", field_positive, line),
	FIELD(culprit, "in_diff", yes_or_no_type, in_diff),
	FIELD(culprit, "wait", field_text, wait),
	FIELD(culprit, "type", field_text, type),
	FIELD(culprit, "through", through_type, through),
	FIELD(culprit, "definition_file", field_text, definition_file),
	FIELD(culprit, "definition_line", field_positive, definition_line),
	{ 0 },
};

static const char *const gain_keys[METRIC_COUNT] = {
	[METRIC_TIME] = "ns_per_op",
	[METRIC_ALLOCATIONS] = "allocations_per_op",
	[METRIC_BYTES] = "bytes_per_op",
};

static json_t *write_culprits(const void *member)
{
	const GArray *culprits = *(GArray *const *)member;
	json_t *list = json_array();
	for (guint i = 0; i < culprits->len; i++) {
		const struct culprit *culprit = &g_array_index(culprits, struct culprit, i);
		json_t *object = fields_write(culprit_fields, culprit);
		for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
			if (gain_keys[metric])
				json_object_set_new(object, gain_keys[metric],
						    json_figure(metric == culprit->metric
									? culprit->gain
									: NAN));
		json_array_append_new(list, object);
	}
	return list;
}

json_t *comparison_culprits_to_json(const struct case_change *change)
{
	return write_culprits(&change->culprits);
}

static struct error *read_culprits(const json_t *list, void *member)
{
	if (!json_is_array(list))
		return field_mismatch("a list", list);
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *object = json_array_get(list, i);
		struct culprit culprit = { .gain = NAN };
		TRY(fields_read(culprit_fields, object, &culprit));
		for (enum metric metric = 0; metric < METRIC_COUNT && isnan(culprit.gain);
		     metric++) {
			const struct field gain[] = {
				FIELD(culprit, gain_keys[metric], field_figure, gain), { 0 }
			};
			culprit.metric = metric;
			TRY(fields_read(gain, object, &culprit));
		}
		if (!culprit.function || isnan(culprit.gain))
			return error_new(FAULT_INPUT, "each needs \"function\" and \"ns_per_op\"");
		g_array_append_val(*(GArray **)member, culprit);
	}
	return NULL;
}

static const struct field paired_line_fields[] = {
	FIELD(paired_line, "function", field_text, function),
	FIELD(paired_line, "file", field_text, file),
	FIELD(paired_line, "base_line", field_positive, lines[BASE]),
	FIELD(paired_line, "head_line", field_positive, lines[HEAD]),
	FIELD(paired_line, "base_text", field_text, texts[BASE]),
	FIELD(paired_line, "head_text", field_text, texts[HEAD]),
	FIELD(paired_line, "base_cost", field_amount, costs[BASE]),
	FIELD(paired_line, "head_cost", field_amount, costs[HEAD]),
	{ 0 },
};

json_t *comparison_listing_to_json(const struct case_change *change)
{
	json_t *list = json_array();
	for (guint i = 0; i < change->listing->len; i++)
		json_array_append_new(
			list, fields_write(paired_line_fields,
					   &g_array_index(change->listing, struct paired_line, i)));
	return list;
}

static struct error *read_listing(const json_t *list, GArray *listing)
{
	for (size_t i = 0; i < json_array_size(list); i++) {
		struct paired_line pair = { 0 };
		TRY(error_wrap(fields_read(paired_line_fields, json_array_get(list, i), &pair),
			       "listing"));
		g_array_append_val(listing, pair);
	}
	return NULL;
}

// JSON has no infinity, so a rise from nothing is a flag beside a change of null.
static json_t *write_from_zero(const void *member)
{
	return json_boolean(isinf(((const struct interval *)member)->value));
}

static struct error *read_from_zero(const json_t *value, void *member)
{
	bool from_zero = false;
	TRY(field_flag.read(value, &from_zero));
	if (from_zero)
		*(struct interval *)member = (struct interval){ INFINITY, INFINITY, INFINITY };
	return NULL;
}

// Nor can it spell an open upper end, which is a null beside a lower one.
static void reopen(struct interval *change)
{
	if (isfinite(change->low) && isnan(change->high))
		change->high = INFINITY;
}

static json_t *write_measurement(const void *member)
{
	const struct measurement *measurement = *(struct measurement *const *)member;
	return measurement ? measurement_to_json(measurement) : json_null();
}

static struct error *read_measurement(const json_t *object, void *member)
{
	return measurement_from_json(object, member);
}

static const struct field_type verdict_type = { .names = verdict_names,
						VERDICT_COUNT,
						"a verdict" };
static const struct field_type culprits_type = { .write = write_culprits, read_culprits };
static const struct field_type from_zero_type = { .write = write_from_zero, read_from_zero };
static const struct field_type measurement_type = { .write = write_measurement, read_measurement };

static const struct field other_metric_fields[] = {
	FIELD(other_metric, "verdict", verdict_type, verdict),
	FIELD(other_metric, "change", field_figure, change.value),
	FIELD(other_metric, "low", field_figure, change.low),
	FIELD(other_metric, "high", field_figure, change.high),
	FIELD(other_metric, "from_zero", from_zero_type, change),
	FIELD(other_metric, "method", field_text, method),
	{ 0 },
};

static json_t *write_others(const void *member)
{
	const struct other_metric *others = member;
	json_t *object = json_object();
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		if (others[metric].is_compared)
			json_object_set_new(object, metric_names[metric],
					    fields_write(other_metric_fields, &others[metric]));
	return object;
}

static struct error *read_others(const json_t *object, void *member)
{
	if (!json_is_object(object))
		return field_mismatch("an object", object);
	struct other_metric *others = member;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		const json_t *other = json_object_get(object, metric_names[metric]);
		if (!other)
			continue;
		others[metric] =
			(struct other_metric){ true, VERDICT_INCONCLUSIVE, INTERVAL_UNKNOWN, NULL };
		TRY(fields_read(other_metric_fields, other, &others[metric]));
		reopen(&others[metric].change);
	}
	return NULL;
}

static const struct field_type others_type = { .write = write_others, read_others };

static const struct field change_fields[] = {
	CHANGE("verdict", verdict_type, verdict),
	CHANGE("change", field_figure, change.value),
	CHANGE("low", field_figure, change.low),
	CHANGE("high", field_figure, change.high),
	CHANGE("late_high", field_figure, late_high),
	CHANGE("reason", field_text, reason),
	CHANGE("culprits", culprits_type, culprits),
	CHANGE("from_zero", from_zero_type, change),
	CHANGE("threshold", field_amount, threshold),
	CHANGE("loosened_from", field_amount, loosened_from),
	CHANGE("accepted", field_flag, accepted),
	CHANGE("method", field_text, method),
	CHANGE("pairs", field_int, pairs),
	CHANGE("layouts", field_positive, layouts),
	CHANGE("layout_only", field_flag, is_layout_only),
	CHANGE("other_metrics", others_type, others),
	CHANGE("became_unsteady", field_flag, became_unsteady),
	CHANGE("benchmark_changed", field_flag, benchmark_changed),
	CHANGE("benchmark_note", field_text, benchmark_note),
	CHANGE("sampled_ns_per_op", field_amount, sampled_ns_per_op[HEAD]),
	CHANGE("base_sampled_ns_per_op", field_amount, sampled_ns_per_op[BASE]),
	CHANGE("stacks_folder", field_text, stacks_folder),
	CHANGE("base", measurement_type, sides[BASE]),
	{ 0 },
};

// Stands in for HEAD's measurement where there is none: the case's identity, and no figure.
static json_t *identity_to_json(const struct case_change *change)
{
	SCOPED(measurement) struct measurement *identity = measurement_new(NULL);
	identity->operation = change->operation;
	identity->scenario = change->scenario;
	const struct measurement *base = change->sides[BASE];
	if (base) {
		g_array_append_vals(identity->params, base->params->data, base->params->len);
		identity->runtime = base->runtime;
		identity->is_command = base->is_command;
	}
	if (change->verdict == VERDICT_FAILED)
		identity->failure = change->reason ? change->reason : "not measured";
	return measurement_to_json(identity);
}

// It follows from the sides, so it is never read back.
static json_t *reported_changed_to_json(const struct case_change *change)
{
	g_autoptr(GArray) changes = case_change_reported(change);
	json_t *names = json_array();
	for (guint i = 0; i < changes->len; i++)
		json_array_append_new(
			names, json_text(g_array_index(changes, struct reported_change, i).name));
	return names;
}

static json_t *write_cases(const void *member)
{
	const GPtrArray *cases = *(GPtrArray *const *)member;
	json_t *list = json_array();
	for (guint i = 0; i < cases->len; i++) {
		const struct case_change *change = cases->pdata[i];
		const struct measurement *head = change->sides[HEAD];
		json_t *object = head ? measurement_to_json(head) : identity_to_json(change);
		json_object_set_new(object, "in_head", json_boolean(head));
		json_object_update_new(object, fields_write(change_fields, change));
		json_object_set_new(object, "reported_changed", reported_changed_to_json(change));
		json_array_append_new(list, object);
	}
	return list;
}

static struct error *read_stacks(const json_t *stacks, struct case_change *change)
{
	for (enum side side = BASE; side < SIDES && stacks && !json_is_null(stacks); side++)
		TRY(error_wrap(profile_from_json(json_object_get(stacks, side_names[side]),
						 &change->profiles[side]),
			       "stacks of %s", side_names[side]));
	return NULL;
}

static struct error *read_case(const json_t *object, GPtrArray *cases)
{
	SCOPED(measurement) struct measurement *head = NULL;
	TRY(measurement_from_json(object, &head));
	if (!head->operation)
		return error_new(FAULT_INPUT, "\"operation\" is missing");
	struct case_change *change = case_change_new(head->operation, head->scenario);
	g_ptr_array_add(cases, change);
	if (!json_is_false(json_object_get(object, "in_head")))
		change->sides[HEAD] = g_steal_pointer(&head);
	// Without its verdict a regression would pass as inconclusive.
	TRY(error_wrap(
		field_read(&verdict_type, json_object_get(object, "verdict"), &change->verdict),
		"verdict"));
	TRY(read_stacks(json_object_get(object, "stacks"), change));
	TRY(read_listing(json_object_get(object, "listing"), change->listing));
	TRY(fields_read(change_fields, object, change));
	reopen(&change->change);
	return NULL;
}

static struct error *read_cases(const json_t *list, void *member)
{
	if (!json_is_array(list))
		return field_mismatch("a list", list);
	for (size_t i = 0; i < json_array_size(list); i++)
		TRY(error_wrap(read_case(json_array_get(list, i), *(GPtrArray **)member),
			       "case %zu", i + 1));
	return NULL;
}

static const struct field base_fields[] = {
	WHOLE("label", field_text, sides[BASE].label),
	WHOLE("commit", field_text, sides[BASE].commit),
	WHOLE("host", field_host, sides[BASE].host),
	{ 0 },
};

static const struct field_type cases_type = { .write = write_cases, read_cases };
static const struct field_type metric_type = { .names = metric_names, METRIC_COUNT, "a metric" };
static const struct field_type base_type = { .fields = base_fields };

static const struct field comparison_fields[] = {
	WHOLE("commit", field_text, sides[HEAD].commit),
	WHOLE("date", field_text, date),
	WHOLE("host", field_host, sides[HEAD].host),
	WHOLE("shard", field_shard, shard),
	WHOLE("label", field_text, sides[HEAD].label),
	{ "base", &base_type, 0 },
	WHOLE("metric", metric_type, metric),
	WHOLE("strict", field_flag, strict),
	WHOLE("is_gate", field_flag, is_gate),
	WHOLE("is_complete", field_flag, is_complete),
	WHOLE("cases", cases_type, cases),
	{ 0 },
};

json_t *comparison_to_json(const struct comparison *comparison)
{
	json_t *document = json_pack("{si}", "format", RESULT_FORMAT);
	json_object_update_new(document, fields_write(comparison_fields, comparison));
	// These follow from the rest, so they are never read back.
	int highest = 0;
	for (guint i = 0; i < comparison->cases->len; i++) {
		int code = comparison_case_code(comparison, comparison->cases->pdata[i]);
		json_object_set_new(json_array_get(json_object_get(document, "cases"), i),
				    "exit_code", json_integer(code));
		highest = MAX(highest, code);
	}
	json_object_update_new(document, json_pack("{so si}", "resolution",
						   json_figure(comparison_resolution(comparison)),
						   "exit_code", highest));
	return document;
}

json_t *comparison_to_saved_json(const struct comparison *comparison)
{
	json_t *document = comparison_to_json(comparison);
	for (guint i = 0; i < comparison->cases->len; i++) {
		const struct case_change *change = comparison->cases->pdata[i];
		if (!change->profiles[BASE] || !change->profiles[HEAD])
			continue;
		json_t *stacks = json_object();
		for (enum side side = BASE; side < SIDES; side++)
			json_object_set_new(stacks, side_names[side],
					    profile_calls_to_json(change->profiles[side], NULL));
		json_object_update_new(json_array_get(json_object_get(document, "cases"), i),
				       json_pack("{so so}", "stacks", stacks, "listing",
						 comparison_listing_to_json(change)));
	}
	return document;
}

bool comparison_is_json(const json_t *document)
{
	return json_object_get(document, "metric") || json_object_get(document, "base");
}

struct error *comparison_from_json(const json_t *document, struct comparison **out)
{
	TRY(result_check_format(document));
	if (!comparison_is_json(document))
		return error_hint(error_new(FAULT_INPUT, "a result, and not a comparison"),
				  "give a file written by compare --save");
	SCOPED(comparison) struct comparison *comparison = comparison_new();
	comparison->date = NULL;
	TRY(error_hint(error_wrap(fields_read(comparison_fields, document, comparison), "damaged"),
		       "restore the file, or compare again"));
	*out = g_steal_pointer(&comparison);
	return NULL;
}
