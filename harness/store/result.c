#include "store/result.h"

#include "base/text.h"
#include "store/field.h"
#include "store/host_json.h"
#include "store/json.h"
#include "store/measurement_json.h"
#include "store/shard_json.h"

struct result *result_new(void)
{
	g_autoptr(GDateTime) now = g_date_time_new_now_utc();
	g_autofree char *date = g_date_time_format(now, "%Y-%m-%dT%H:%M:%SZ");
	struct result *result = g_new(struct result, 1);
	*result = (struct result){
		.date = text_intern(date),
		.host = host_unknown(),
		.cases = g_ptr_array_new_with_free_func((GDestroyNotify)measurement_free),
	};
	return result;
}

void result_free(struct result *result)
{
	if (!result)
		return;
	g_ptr_array_unref(result->cases);
	json_decref(result->recording);
	g_free(result);
}

static json_t *write_cases(const void *member)
{
	const GPtrArray *cases = *(GPtrArray *const *)member;
	json_t *list = json_array();
	for (guint i = 0; i < cases->len; i++)
		json_array_append_new(list, measurement_to_json(cases->pdata[i]));
	return list;
}

static struct error *read_cases(const json_t *list, void *member)
{
	if (!json_is_array(list))
		return field_mismatch("a list", list);
	g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (size_t i = 0; i < json_array_size(list); i++) {
		struct measurement *measurement = NULL;
		TRY(error_wrap(measurement_from_json(json_array_get(list, i), &measurement),
			       "case %zu", i + 1));
		// A comparison also lists the cases that only its base has.
		if (json_is_false(json_object_get(json_array_get(list, i), "in_head")) &&
		    !measurement->failure) {
			measurement_free(measurement);
			continue;
		}
		g_ptr_array_add(*(GPtrArray **)member, measurement);
		if (!measurement->operation)
			continue;
		char *name = case_name(measurement->operation, measurement->scenario);
		if (!g_hash_table_add(names, name))
			return error_new(FAULT_INPUT, "%s is there twice", name);
	}
	return NULL;
}

static const struct field_type cases_type = { .write = write_cases, read_cases };

static const struct field result_fields[] = {
	{ "commit", &field_text, offsetof(struct result, commit) },
	{ "date", &field_text, offsetof(struct result, date) },
	{ "host", &field_host, offsetof(struct result, host) },
	{ "shard", &field_shard, offsetof(struct result, shard) },
	{ "cases", &cases_type, offsetof(struct result, cases) },
	{ 0 },
};

json_t *result_to_json(const struct result *result)
{
	json_t *document = json_pack("{si}", "format", RESULT_FORMAT);
	json_object_update_new(document, fields_write(result_fields, result));
	if (result->recording)
		json_object_set(document, "recording", result->recording);
	return document;
}

struct error *result_refuse_newer(const json_t *document)
{
	double format = json_number_value(json_object_get(document, "format"));
	if (format > RESULT_FORMAT)
		return error_hint(error_new(FAULT_INPUT,
					    "its format, %g, is newer than this version reads (%d)",
					    format, RESULT_FORMAT),
				  "update profile-hot-path, or measure again with this version");
	return NULL;
}

struct error *result_check_format(const json_t *document)
{
	TRY(result_refuse_newer(document));
	double format = json_number_value(json_object_get(document, "format"));
	const json_t *cases = json_object_get(document, "cases");
	if (format != RESULT_FORMAT || !cases || json_is_null(cases))
		return error_hint(error_new(FAULT_INPUT,
					    "not a result of profile-hot-path, which has "
					    "\"format\": %d and \"cases\"",
					    RESULT_FORMAT),
				  "give a result.json, or a file written by bench --save");
	return NULL;
}

static struct error *read_result(const json_t *document, struct result **out)
{
	TRY(result_check_format(document));
	SCOPED(result) struct result *result = result_new();
	result->date = NULL;
	TRY(error_hint(error_wrap(fields_read(result_fields, document, result), "damaged"),
		       "restore the file, or measure again"));
	result->recording = json_incref(json_object_get(document, "recording"));
	*out = g_steal_pointer(&result);
	return NULL;
}

struct error *result_from_json(const json_t *document, struct result **out)
{
	SCOPED(result) struct result *result = NULL;
	TRY(read_result(document, &result));
	for (guint i = 0; i < result->cases->len; i++)
		if (!((struct measurement *)result->cases->pdata[i])->operation)
			return error_hint(
				error_new(FAULT_INPUT, "it is of a recording, which has no "
						       "\"operation\" and no time per iteration"),
				"give the result of a case: from profile, or bench --save");
	*out = g_steal_pointer(&result);
	return NULL;
}

struct error *result_load_any(const char *path, struct result **out)
{
	json_auto_t *document = NULL;
	TRY(json_document_load(path, RESULT_MOST_BYTES, &document));
	return error_wrap(read_result(document, out), "%s", path);
}

struct error *result_load(const char *path, struct result **out)
{
	json_auto_t *document = NULL;
	TRY(json_document_load(path, RESULT_MOST_BYTES, &document));
	return error_wrap(result_from_json(document, out), "%s", path);
}
