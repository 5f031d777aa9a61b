#include "store/reported_json.h"

#include "base/secret.h"
#include "base/text.h"
#include "store/json.h"

#include <math.h>

#define MOST_VALUES 50
// In characters. A longer one is left out, since a part of a secret could not be masked.
#define LONGEST_TEXT 100

// NULL if it is too long.
static const char *short_text(const char *text)
{
	if (g_utf8_strlen(text, -1) > LONGEST_TEXT)
		return NULL;
	g_autofree char *masked = secret_mask(g_strdup(text));
	g_autofree char *printable = text_printable(masked);
	return text_intern(printable);
}

const struct reported_value *reported_values_from_json(const json_t *object)
{
	struct reported_value values[MOST_VALUES];
	size_t count = 0;
	const char *name;
	json_t *value;
	json_object_foreach((json_t *)object, name, value) {
		struct reported_value one = {
			short_text(name),
			json_is_string(value) ? short_text(json_string_value(value)) : NULL,
			json_is_number(value) ? json_number_value(value) : NAN,
		};
		if (count < MOST_VALUES && one.name &&
		    (one.text || json_is_number(value) || json_is_null(value)))
			values[count++] = one;
	}
	return reported_intern(values, count);
}

static json_t *values_to_json(const struct reported_value *values)
{
	json_t *object = json_object();
	for (const struct reported_value *one = values; one->name; one++)
		if (!json_object_get(object, one->name))
			json_object_set_new(object, one->name,
					    one->text ? json_text(one->text)
						      : json_figure(one->number));
	return object;
}

static json_t *write_first(const void *member)
{
	const struct reported *reported = member;
	return reported->count ? values_to_json(reported->runs->values) : json_null();
}

static struct error *read_first(const json_t *object, G_GNUC_UNUSED void *member)
{
	return json_is_object(object) ? NULL : field_mismatch("an object", object);
}

static json_t *write_runs(const void *member)
{
	const struct reported *reported = member;
	json_t *list = json_array();
	for (size_t i = 0; i < reported->count; i++)
		json_array_append_new(list, json_pack("{so so}", "iterations",
						      json_figure(reported->runs[i].iterations),
						      "reported",
						      values_to_json(reported->runs[i].values)));
	return list;
}

static struct error *read_runs(const json_t *list, void *member)
{
	if (!json_is_array(list))
		return field_mismatch("a list", list);
	for (size_t i = 0; i < json_array_size(list); i++) {
		const json_t *run = json_array_get(list, i),
			     *values = json_object_get(run, "reported");
		double iterations = json_number_value(json_object_get(run, "iterations"));
		if (iterations < 1 || !json_is_object(values))
			return error_new(FAULT_INPUT, "each needs \"iterations\" and \"reported\"");
		reported_add(member, (struct reported_run){ iterations,
							    reported_values_from_json(values) });
	}
	return NULL;
}

const struct field_type field_reported = { .write = write_first, read_first };
const struct field_type field_reported_runs = { .write = write_runs, read_runs };
