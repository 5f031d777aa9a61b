#include "bench/history/history_job.h"

#include "base/file.h"
#include "base/text.h"
#include "bench/project/ancestry.h"
#include "stats/change_points.h"
#include "store/comparison_json.h"
#include "store/json.h"
#include "store/result.h"

#include <string.h>

#define SAVE_HINT "save results with: profile-hot-path bench --save %s/NAME.json"

struct saved {
	const char *file;
	struct result *result;
	size_t place;	 // in git's history; 0 unless that decides the order
	int64_t seconds; // since 1970; likewise
};

static struct saved *saved_at(const GArray *all, size_t index)
{
	return &g_array_index(all, struct saved, index);
}

static void clear_saved(void *saved)
{
	result_free(((struct saved *)saved)->result);
}

// Why a document is not meant as a saved result, or NULL.
static const char *reason_to_skip(const json_t *document)
{
	if (!json_object_get(document, "cases") && !json_object_get(document, "format"))
		return "not a saved result";
	if (json_object_get(document, "order"))
		return "a history";
	return comparison_is_json(document) ? "a comparison" : NULL;
}

static struct error *load_file(struct history *history, const char *file, GArray *all)
{
	g_autofree char *path = g_build_filename(history->folder, file, NULL);
	json_auto_t *document = NULL;
	TRY(json_document_load(path, RESULT_MOST_BYTES, &document));
	struct history_skip skip = { file, reason_to_skip(document) };
	if (skip.reason) {
		g_array_append_val(history->skipped, skip);
		return NULL;
	}
	struct saved saved = { .file = file };
	TRY(error_wrap(result_from_json(document, &saved.result), "%s", path));
	g_array_append_val(all, saved);
	return NULL;
}

static struct error *load_folder(struct history *history, GArray *all)
{
	const char *folder = history->folder;
	if (g_file_test(folder, G_FILE_TEST_IS_REGULAR))
		return error_hint(error_new(FAULT_INPUT, "%s is a file, not a folder", folder),
				  "name the folder that holds the saved results");
	if (access(folder, R_OK | X_OK))
		return error_hint(error_errno(FAULT_INPUT, "cannot read the folder %s", folder),
				  SAVE_HINT, folder);

	g_autoptr(GPtrArray) files = folder_list(folder);
	for (guint i = 0; i < files->len; i++) {
		const char *file = files->pdata[i], *extension = strrchr(file, '.');
		if (*file != '.' && extension && !g_ascii_strcasecmp(extension, ".json"))
			TRY(load_file(history, text_intern(file), all));
	}
	if (all->len)
		return NULL;
	return error_hint(error_new(FAULT_INPUT, "no saved results in %s%s", folder,
				    history->skipped->len ? ", only other kinds of JSON file" : ""),
			  SAVE_HINT, folder);
}

// These two note a key in every result, or in none.

static bool note_dates(GArray *all)
{
	g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
	g_autofree int64_t *seconds = g_new(int64_t, all->len);
	for (guint i = 0; i < all->len; i++) {
		const char *text = saved_at(all, i)->result->date;
		g_autoptr(GDateTime) date = text ? g_date_time_new_from_iso8601(text, utc) : NULL;
		if (!date)
			return false;
		seconds[i] = g_date_time_to_unix(date);
	}
	for (guint i = 0; i < all->len; i++)
		saved_at(all, i)->seconds = seconds[i];
	return true;
}

static bool note_places(GArray *all, const char *folder)
{
	g_autofree const char **commits = g_new(const char *, all->len);
	g_autofree size_t *places = g_new(size_t, all->len);
	for (guint i = 0; i < all->len; i++)
		commits[i] = saved_at(all, i)->result->commit;
	// Results are often kept outside the repository that they describe.
	if (!ancestry_place(folder, commits, all->len, places) &&
	    !ancestry_place(".", commits, all->len, places))
		return false;
	for (guint i = 0; i < all->len; i++)
		saved_at(all, i)->place = places[i];
	return true;
}

static int oldest_first(const void *left, const void *right)
{
	const struct saved *a = left, *b = right;
	if (a->place != b->place)
		return a->place < b->place ? -1 : 1;
	if (a->seconds != b->seconds)
		return a->seconds < b->seconds ? -1 : 1;
	return strverscmp(a->file, b->file);
}

static void add_entries(struct history *history, GArray *all)
{
	history->order = note_dates(all) ? HISTORY_BY_DATE : HISTORY_BY_NAME;
	if (note_places(all, history->folder))
		history->order = HISTORY_BY_GIT;
	g_array_sort(all, oldest_first);
	for (guint i = 0; i < all->len; i++) {
		const struct saved *saved = saved_at(all, i);
		struct history_entry entry = { saved->file, saved->result->commit,
					       saved->result->date };
		g_array_append_val(history->entries, entry);
	}
}

static void add_figures(struct history *history, const GArray *all)
{
	// A case's name -> the number of its series, counted from 1.
	g_autoptr(GHashTable) numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint entry = 0; entry < all->len; entry++) {
		const GPtrArray *cases = saved_at(all, entry)->result->cases;
		for (guint i = 0; i < cases->len; i++) {
			const struct measurement *one = cases->pdata[i];
			double figure = metric_of(history->metric, one);
			if (isnan(figure))
				continue;
			g_autofree char *name = case_name(one->operation, one->scenario);
			guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
			if (!number) {
				history_add_series(history, one->operation, one->scenario);
				number = history->series->len;
				g_hash_table_insert(numbers, g_steal_pointer(&name),
						    GUINT_TO_POINTER(number));
			}
			history_series(history, number - 1)->figures[entry] = figure;
		}
	}
}

// The result must have the case.
static const struct measurement *case_in(const struct result *result, const struct series *series)
{
	for (guint i = 0;; i++) {
		const struct measurement *one = result->cases->pdata[i];
		if (one->operation == series->operation && one->scenario == series->scenario)
			return one;
	}
}

// What changed between two results besides the code, or NULL.
static const char *other_changes(enum metric metric, const struct series *series,
				 const struct result *before, const struct result *after)
{
	const struct measurement *old = case_in(before, series), *new = case_in(after, series);
	g_autoptr(GString) text = g_string_new(NULL);
	const char *hosts = host_difference(&before->host, &after->host);
	if (hosts)
		g_string_append_printf(text, "; another host (%s)", hosts);
	if (old->input_digest != new->input_digest)
		g_string_append(text, "; another input");
	if (!params_equal((const struct param *)old->params->data, old->params->len,
			  (const struct param *)new->params->data, new->params->len))
		g_string_append(text, "; other parameters");
	if (metric == METRIC_TIME && old->cpus != new->cpus)
		g_string_append(text, "; another number of CPUs");
	if (metric == METRIC_INSTRUCTIONS && old->instructions_source != new->instructions_source)
		g_string_append(text, "; another way of counting instructions");
	if (!text->len)
		return NULL;
	g_autofree char *reason = g_strconcat("coincides with", text->str + 1, NULL);
	return text_intern(reason);
}

static void add_steps(const struct history *history, struct series *series, const GArray *all)
{
	change_points_find(series->figures, all->len, history->series->len, history->threshold,
			   series->steps);
	series->unconfirmed = change_points_unconfirmed(series->figures, all->len,
							history->threshold, series->steps);
	for (guint i = 0; i < series->steps->len + !!series->unconfirmed.to; i++) {
		struct step *step = i < series->steps->len
					    ? &g_array_index(series->steps, struct step, i)
					    : &series->unconfirmed;
		step->reason =
			other_changes(history->metric, series, saved_at(all, step->from)->result,
				      saved_at(all, step->to)->result);
	}
}

struct error *history_job_run(struct history *history)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct saved));
	g_array_set_clear_func(all, clear_saved);
	TRY(load_folder(history, all));
	add_entries(history, all);
	add_figures(history, all);
	if (!history->series->len)
		return error_hint(error_new(FAULT_MEASURE, "no result in %s has a figure for %s",
					    history->folder, metric_names[history->metric]),
				  "choose another --metric, or save results that measure this one");
	for (guint i = 0; i < history->series->len; i++)
		add_steps(history, history_series(history, i), all);
	return NULL;
}
