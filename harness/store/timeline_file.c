#include "store/timeline_file.h"

#include "base/file.h"
#include "store/json.h"

#include <math.h>

#define TIMELINE_NAME "timeline.json"
#define MOST_BYTES (16 << 20)

static void add_series(json_t *series, const GArray *points, enum trigger_kind kind,
		       const struct trigger *trigger)
{
	json_auto_t *values = json_array();
	bool is_known = false;
	for (guint i = 0; i < points->len; i++) {
		double value = g_array_index(points, struct timeline_point, i).figures[kind];
		json_array_append_new(values, json_figure(value));
		is_known |= !isnan(value);
	}
	if (is_known)
		json_array_append_new(series,
				      json_pack("{ss so sO}", "name", trigger_names[kind], "limit",
						json_figure(trigger ? trigger->limit : NAN),
						"values", values));
}

struct error *timeline_file_write(const char *folder, const char *heading, const GArray *points,
				  const struct triggers *triggers)
{
	json_t *seconds = json_array(), *series = json_array();
	for (guint i = 0; i < points->len; i++)
		json_array_append_new(
			seconds,
			json_figure(g_array_index(points, struct timeline_point, i).seconds));
	for (enum trigger_kind kind = 0; kind < TRIGGER_FIGURES; kind++)
		add_series(series, points, kind, triggers_find(triggers, kind));
	json_auto_t *document = json_pack("{so so so}", "heading", json_text(heading), "seconds",
					  seconds, "series", series);
	g_autoptr(GString) text = json_document(document);
	return file_write_in(folder, TIMELINE_NAME, text);
}

static bool is_figure(const json_t *value)
{
	return json_is_number(value) || json_is_null(value);
}

static bool is_series(const json_t *series, const json_t *seconds)
{
	const json_t *values = json_object_get(series, "values");
	bool is_named = false;
	for (enum trigger_kind kind = 0; kind < TRIGGER_FIGURES; kind++)
		is_named |= !g_strcmp0(json_string_value(json_object_get(series, "name")),
				       trigger_names[kind]);
	for (size_t i = 0; i < json_array_size(seconds); i++)
		if (!json_is_number(json_array_get(seconds, i)) ||
		    !is_figure(json_array_get(values, i)))
			return false;
	return is_named && json_is_array(values) &&
	       json_array_size(values) == json_array_size(seconds) &&
	       is_figure(json_object_get(series, "limit"));
}

struct error *timeline_file_read(const char *folder, json_t **out)
{
	*out = NULL;
	g_autofree char *path = g_build_filename(folder, TIMELINE_NAME, NULL);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	json_auto_t *document = NULL;
	TRY(json_document_load(path, MOST_BYTES, &document));
	const json_t *seconds = json_object_get(document, "seconds"),
		     *series = json_object_get(document, "series");
	bool is_sound = json_is_string(json_object_get(document, "heading")) &&
			json_is_array(seconds) && json_is_array(series);
	for (size_t i = 0; is_sound && i < json_array_size(series); i++)
		is_sound = is_series(json_array_get(series, i), seconds);
	if (!is_sound)
		return error_hint(error_new(FAULT_INPUT, "%s is not a timeline", path),
				  "restore it, or remove it to report without one");
	*out = g_steal_pointer(&document);
	return NULL;
}
