#include "store/measurement_json.h"

#include "base/text.h"
#include "store/field.h"
#include "store/json.h"
#include "store/reported_json.h"

#include <math.h>
#include <string.h>

#define COUNTER(member, type)                                                                      \
	{                                                                                          \
#member, &(type), offsetof(struct counter, member)                                 \
	}
#define SAMPLING(member, type)                                                                     \
	{                                                                                          \
#member, &(type), offsetof(struct sampling, member)                                \
	}
#define CASE(member, type)                                                                         \
	{                                                                                          \
#member, &(type), offsetof(struct measurement, member)                             \
	}

static void set_member(json_t *object, const char *key, json_t *value)
{
	g_autofree char *valid = g_utf8_make_valid(key, -1);
	json_object_set_new(object, valid, value);
}

static json_t *param_to_json(const struct param *param)
{
	double number = g_ascii_strtod(param->text, NULL);
	if (param->type == PARAM_INTEGER)
		return json_integer(g_ascii_strtoll(param->text, NULL, 10));
	if (param->type == PARAM_BOOLEAN)
		return json_boolean(!strcmp(param->text, "true"));
	if (param->type == PARAM_NUMBER && isfinite(number))
		return json_real(number);
	return json_text(param->text);
}

static struct error *param_from_json(const json_t *value, struct param *param)
{
	g_autofree char *text = NULL;
	if (json_is_integer(value)) {
		param->type = PARAM_INTEGER;
		text = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
	} else if (json_is_real(value)) {
		param->type = PARAM_NUMBER;
		text = json_real_text(json_real_value(value));
	} else if (json_is_boolean(value)) {
		param->type = PARAM_BOOLEAN;
		text = g_strdup(json_is_true(value) ? "true" : "false");
	} else if (json_is_string(value)) {
		param->type = PARAM_STRING;
		text = g_strdup(json_string_value(value));
	} else {
		return field_mismatch("a number, a string, true or false", value);
	}
	param->text = text_intern(text);
	return NULL;
}

json_t *params_to_json(const struct param *params, size_t count)
{
	json_t *object = json_object();
	for (size_t i = 0; i < count; i++)
		set_member(object, params[i].name, param_to_json(&params[i]));
	return object;
}

static json_t *write_params(const void *member)
{
	const GArray *params = *(GArray *const *)member;
	return params_to_json((const struct param *)params->data, params->len);
}

static int compare_params(const void *left, const void *right)
{
	return strcmp(((const struct param *)left)->name, ((const struct param *)right)->name);
}

struct error *params_from_json(const json_t *object, GArray *params)
{
	if (!json_is_object(object))
		return field_mismatch("an object", object);
	const char *name;
	json_t *value;
	json_object_foreach((json_t *)object, name, value) {
		struct param param = { .name = text_intern(name) };
		TRY(error_wrap(param_from_json(value, &param), "%s", name));
		g_array_append_val(params, param);
	}
	g_array_sort(params, compare_params);
	return NULL;
}

static struct error *read_params(const json_t *object, void *member)
{
	return params_from_json(object, *(GArray **)member);
}

static json_t *write_amounts(const void *member)
{
	const GArray *amounts = *(GArray *const *)member;
	json_t *list = json_array();
	for (guint i = 0; i < amounts->len; i++)
		json_array_append_new(list, json_figure(g_array_index(amounts, double, i)));
	return list;
}

static struct error *read_amount_or_null(const json_t *value, double *amount)
{
	*amount = NAN;
	return json_is_null(value) ? NULL : field_amount.read(value, amount);
}

static struct error *read_amounts(const json_t *list, void *member)
{
	if (!json_is_array(list))
		return field_mismatch("a list", list);
	for (size_t i = 0; i < json_array_size(list); i++) {
		double amount;
		TRY(read_amount_or_null(json_array_get(list, i), &amount));
		g_array_append_val(*(GArray **)member, amount);
	}
	return NULL;
}

static json_t *write_counters(const void *record)
{
	const struct measurement *measurement = record;
	json_t *object = json_object();
	for (guint i = 0; i < measurement->counters->len; i++) {
		struct counter counter = g_array_index(measurement->counters, struct counter, i);
		set_member(object, counter.name,
			   json_figure(counter.total / measurement->iterations));
	}
	return object;
}

static struct error *read_counters(const json_t *object, void *record)
{
	if (!json_is_object(object))
		return field_mismatch("an object", object);
	struct measurement *measurement = record;
	const char *name;
	json_t *value;
	json_object_foreach((json_t *)object, name, value) {
		double per_op;
		TRY(error_wrap(read_amount_or_null(value, &per_op), "%s", name));
		struct counter counter = {
			.name = text_intern(name),
			.total = per_op * measurement->iterations,
			.running = NAN,
		};
		if (isnan(counter.total))
			counter.absence = text_intern("not counted");
		g_array_append_val(measurement->counters, counter);
	}
	return NULL;
}

static const struct field counter_fields[] = {
	COUNTER(total, field_amount),
	COUNTER(absence, field_text),
	COUNTER(running, field_amount),
	COUNTER(user_only, field_flag),
	{ 0 },
};

static json_t *write_details(const void *member)
{
	const GArray *counters = *(GArray *const *)member;
	json_t *object = json_object();
	for (guint i = 0; i < counters->len; i++) {
		const struct counter *counter = &g_array_index(counters, struct counter, i);
		set_member(object, counter->name, fields_write(counter_fields, counter));
	}
	return object;
}

static struct error *read_details(const json_t *object, void *member)
{
	if (!json_is_object(object))
		return field_mismatch("an object", object);
	GArray *counters = *(GArray **)member;
	for (guint i = 0; i < counters->len; i++) {
		struct counter *counter = &g_array_index(counters, struct counter, i);
		const json_t *details = json_object_get(object, counter->name);
		if (!details)
			continue;
		double implied = counter->total;
		counter->absence = NULL;
		TRY(error_wrap(fields_read(counter_fields, details, counter), "%s", counter->name));
		// The stored total only restores the digits that "counters" rounded away.
		if (fabs(counter->total - implied) > implied * 1e-9)
			counter->total = implied;
	}
	return NULL;
}

static const struct field_type kind_type = { .names = profile_kind_names,
					     PROFILE_KINDS,
					     "a kind of profile" };

static const struct field sampling_fields[] = {
	SAMPLING(kind, kind_type),
	SAMPLING(event, field_text),
	SAMPLING(frequency_hz, field_amount),
	SAMPLING(iterations, field_amount),
	SAMPLING(samples, field_count),
	SAMPLING(lost, field_count),
	SAMPLING(truncated, field_count),
	SAMPLING(unnamed, field_count),
	SAMPLING(unseen, field_figure),
	SAMPLING(partial, field_text),
	SAMPLING(source, field_text),
	SAMPLING(other_events, field_text),
	SAMPLING(lacks_stacks, field_flag),
	SAMPLING(throttled, field_count),
	SAMPLING(is_foreign, field_flag),
	SAMPLING(total, field_amount),
	SAMPLING(total_unit, field_text),
	SAMPLING(loop_thread, field_positive),
	SAMPLING(idle_threads, field_int),
	SAMPLING(allocated_bytes, field_amount),
	SAMPLING(allocation_calls, field_amount),
	SAMPLING(unfreed_bytes, field_amount),
	{ 0 },
};

static json_t *write_sampling(const void *member)
{
	const struct sampling *sampling = member;
	if (!sampling->event)
		return json_null();
	json_t *object = fields_write(sampling_fields, sampling);
	json_object_set_new(object, "unit", json_string(profile_kind_units[sampling->kind]));
	if (sampling->is_foreign)
		json_object_update_new(object,
				       json_pack("{sn sn sn}", "lost", "truncated", "throttled"));
	if (sampling->is_foreign && !sampling->samples)
		json_object_update_new(object, json_pack("{sn sn}", "samples", "unnamed"));
	if (sampling->is_foreign && !sampling->samples && sampling->kind == PROFILE_CPU)
		json_object_set_new(object, "unit", json_text(sampling->total_unit));
	return object;
}

static struct error *read_sampling(const json_t *object, void *member)
{
	((struct sampling *)member)->event = text_intern("unknown");
	return fields_read(sampling_fields, object, member);
}

static const struct field_type params_type = { .write = write_params, read_params };
static const struct field_type runtime_type = { .names = runtime_names,
						RUNTIME_COUNT,
						"the name of a runtime" };
static const struct field_type amounts_type = { .write = write_amounts, read_amounts };
static const struct field_type counters_type = { .write = write_counters, read_counters };
static const struct field_type details_type = { .write = write_details, read_details };
static const struct field_type sampling_type = { .write = write_sampling, read_sampling };

// Read in this order: "counters" needs the iterations, and "counter_details" the counters.
static const struct field case_fields[] = {
	CASE(operation, field_text),
	CASE(alias, field_text),
	CASE(scenario, field_text),
	CASE(params, params_type),
	CASE(runtime, runtime_type),
	CASE(is_command, field_flag),
	CASE(discards_output, field_flag),
	CASE(input_digest, field_text),
	CASE(input_bytes, field_amount),
	CASE(result_digest, field_text),
	CASE(cpus, field_positive),
	CASE(cpus_seen, field_positive),
	CASE(framework_reason, field_text),
	CASE(framework_ns_per_op, field_amount),
	CASE(framework_remark, field_text),
	CASE(note, field_text),
	CASE(warm_up_ns, field_amount),
	CASE(is_unsteady, field_flag),
	CASE(compiled_in_loop, field_flag),
	CASE(iterations, field_amount),
	CASE(horizon_iterations, field_amount),
	CASE(horizon_was_cut, field_flag),
	CASE(ns_per_op, field_amount),
	CASE(ns_per_op_low, field_amount),
	CASE(ns_per_op_high, field_amount),
	CASE(untimed_ns_per_op, field_amount),
	CASE(pause_cost_ns_per_op, field_amount),
	CASE(process_ns_per_op, amounts_type),
	{ "counters", &counters_type, 0 },
	{ "counter_details", &details_type, offsetof(struct measurement, counters) },
	CASE(handover_ns, field_figure),
	CASE(contended, field_figure),
	CASE(crowded, field_figure),
	CASE(gauge_ns, field_figure),
	{ "processed_bytes_per_op", &field_amount, offsetof(struct measurement, processed.bytes) },
	{ "processed_items_per_op", &field_amount, offsetof(struct measurement, processed.items) },
	CASE(reported, field_reported),
	{ "reported_runs", &field_reported_runs, offsetof(struct measurement, reported) },
	CASE(allocations_per_op, field_amount),
	CASE(bytes_per_op, field_amount),
	CASE(collections_per_op, field_amount),
	CASE(instructions_per_op, field_figure),
	CASE(instructions_source, field_text),
	CASE(peak_rss_bytes, field_amount),
	{ "profile", &sampling_type, offsetof(struct measurement, sampling) },
	CASE(relative_to, field_text),
	{ "ratio", &field_amount, offsetof(struct measurement, ratio.value) },
	{ "ratio_low", &field_amount, offsetof(struct measurement, ratio.low) },
	{ "ratio_high", &field_amount, offsetof(struct measurement, ratio.high) },
	CASE(failure, field_text),
	CASE(is_skipped, field_flag),
	{ 0 },
};

json_t *measurement_to_json(const struct measurement *measurement)
{
	return fields_write(case_fields, measurement);
}

struct error *measurement_from_json(const json_t *object, struct measurement **out)
{
	SCOPED(measurement) struct measurement *measurement = measurement_new(NULL);
	TRY(fields_read(case_fields, object, measurement));
	bool is_recording =
		!measurement->operation && !measurement->scenario && measurement->sampling.event;
	if (!is_recording && (!measurement->operation || !measurement->scenario))
		return error_new(FAULT_INPUT, "\"%s\" is missing",
				 measurement->operation ? "scenario" : "operation");
	*out = g_steal_pointer(&measurement);
	return NULL;
}
