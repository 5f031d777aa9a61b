#include "report/profile/site_table.h"

#include "base/pattern.h"
#include "base/quantity.h"
#include "model/interpreted.h"
#include "model/sites.h"
#include "report/text/width.h"

#include <math.h>

// With the figures before them, these fill WIDTH_SCREEN.
#define WAIT_COLUMNS 28
#define TYPE_COLUMNS 24
#define NAME_COLUMNS 28
#define PLACE_COLUMNS 18

struct totals {
	double calls, unfreed; // that the samples add up to
	bool has_labels;
};

// A site's part of a total that is known exactly: for an iteration if there are any.
static double scaled(const struct sampling *sampling, uint64_t part, double sampled, double exact)
{
	return (part ? (double)part / sampled * exact : 0) /
	       (isnan(sampling->iterations) ? 1 : sampling->iterations);
}

static bool has_unfreed(const struct sampling *sampling, struct totals totals)
{
	return totals.calls && (totals.unfreed || !isnan(sampling->unfreed_bytes));
}

static void add_figures(struct table *table, const struct subject *subject, const struct site *site,
			struct totals totals)
{
	const struct sampling *sampling = &subject->measurement->sampling;
	double share = (double)site->weight / (double)subject->profile->weight;
	double per_op = subject_per_op(subject, site->weight);
	table_cell(table, "%s", quantity_percent(share).text);
	if (subject->profile->kind == PROFILE_WALL)
		table_cell(table, "%s",
			   quantity_duration(isnan(per_op) ? (double)site->weight : per_op).text);
	else if (isnan(per_op))
		table_cell(table, "%s", quantity_size((double)site->weight).text);
	else
		table_cell(table, "%s", quantity_number(per_op).text);
	if (!totals.calls)
		return;
	double calls = scaled(sampling, site->calls, totals.calls, sampling->allocation_calls);
	table_cell(table, "%s",
		   (isnan(per_op) ? quantity_count(calls) : quantity_number(calls)).text);
	if (!has_unfreed(sampling, totals))
		return;
	double unfreed = scaled(sampling, site->unfreed, totals.unfreed, sampling->unfreed_bytes);
	table_cell(
		table, "%s",
		!site->unfreed
			? ""
			: (isnan(per_op) ? quantity_size(unfreed) : quantity_number(unfreed)).text);
}

static void add_place(struct table *table, const struct subject *subject, const struct site *site,
		      struct totals totals, bool is_fitted)
{
	const char *label = site->label
				    ?: subject->profile->kind == PROFILE_WALL ? "on the CPU"
									      : "";
	g_autofree char *no_namespaces = g_regex_replace_literal(
		pattern_compiled("\\b[A-Za-z_]\\w*\\.|`\\d+"), label, -1, 0, "", 0, NULL);
	bool is_wall = subject->profile->kind == PROFILE_WALL;
	g_autofree char *short_label =
		!is_fitted ? g_strdup(label)
		: is_wall  ? width_keep_start(label, WAIT_COLUMNS)
			   : width_keep_start(no_namespaces ?: label, TYPE_COLUMNS);
	if (totals.has_labels)
		table_cell(table, "%s", short_label);
	g_autofree char *place =
		site->frame && site->frame->file
			? subject_place(subject, site->frame->file, site->frame->line)
			: g_strdup("");
	g_autofree char *short_place = width_keep_end(basename(place), PLACE_COLUMNS);
	g_autofree char *name = width_fit_name(site->function ? site->function->name : "",
					       is_fitted ? NAME_COLUMNS : SIZE_MAX);
	table_cell(table, "%s", is_fitted ? short_place : place);
	table_cell(table, "%s", name);
}

static struct table *new_table(const struct subject *subject, struct totals totals)
{
	bool is_wall = subject->profile->kind == PROFILE_WALL;
	const char *each = isnan(subject->measurement->sampling.iterations) ? "" : "/iter";
	const char *const figures[] = { is_wall ? "time" : "bytes", "calls", "unfreed" };
	struct table *table = table_new();
	table_column(table, "share", TABLE_RIGHT);
	size_t count =
		1 + (totals.calls > 0) + has_unfreed(&subject->measurement->sampling, totals);
	for (size_t i = 0; i < MIN(count, G_N_ELEMENTS(figures)); i++) {
		g_autofree char *heading = g_strconcat(figures[i], each, NULL);
		table_column(table, heading, TABLE_RIGHT);
	}
	if (totals.has_labels)
		table_column(table, is_wall ? "state" : "type", TABLE_LEFT);
	table_column(table, "line", TABLE_LEFT);
	table_column(table, "function", TABLE_LEFT);
	return table;
}

static int most_unfreed_first(const void *left, const void *right)
{
	const struct site *a = left, *b = right;
	return (a->unfreed < b->unfreed) - (a->unfreed > b->unfreed);
}

static void fill(struct site_table *made, const struct subject *subject, struct extent extent)
{
	GArray *sites = made->sites = sites_rank(subject->profile);
	struct site *all = (struct site *)sites->data;
	struct totals totals = { .has_labels = subject->profile->kind == PROFILE_WALL };
	for (guint i = 0; i < sites->len; i++) {
		totals.calls += (double)all[i].calls;
		totals.unfreed += (double)all[i].unfreed;
		totals.has_labels |= all[i].label != NULL;
	}
	// A leak may be a small part of the bytes, so the last row is for the worst that is left.
	guint shown = MIN(sites->len, extent.rows);
	if (totals.unfreed && shown < sites->len)
		qsort(all + shown - 1, sites->len - shown + 1, sizeof *all, most_unfreed_first);

	made->table = new_table(subject, totals);
	for (guint i = 0; i < shown; i++) {
		add_figures(made->table, subject, &all[i], totals);
		add_place(made->table, subject, &all[i], totals, extent.fitted);
	}
	made->shown = shown;
}

struct site_table *site_table_new(const struct subject *subject, bool is_loop, struct extent extent)
{
	int32_t tid = subject->measurement->sampling.loop_thread;
	if (subject->profile->kind == PROFILE_CPU || (!tid && !is_loop))
		return NULL;
	SCOPED(site_table) struct site_table *made = g_new0(struct site_table, 1);
	SCOPED(profile)
	struct profile *threads = tid ? sites_of_thread(subject->profile, tid, is_loop) : NULL;
	made->view = interpreted_profile(threads ?: subject->profile) ?: g_steal_pointer(&threads);
	struct subject seen = *subject;
	seen.profile = made->view ?: subject->profile;
	if (!seen.profile->weight)
		return NULL;
	made->heading = g_strconcat(seen.profile->kind == PROFILE_WALL ? "Where the time goes"
								       : "What allocates",
				    !tid      ? ""
				    : is_loop ? ", in the loop's thread"
					      : ", in the other threads",
				    NULL);
	fill(made, &seen, extent);
	return g_steal_pointer(&made);
}

void site_table_free(struct site_table *table)
{
	if (!table)
		return;
	g_free(table->heading);
	table_free(table->table);
	g_clear_pointer(&table->sites, g_array_unref);
	profile_free(table->view);
	g_free(table);
}
