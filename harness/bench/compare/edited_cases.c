#include "bench/compare/edited_cases.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/plan/benchmark_edit.h"
#include "bench/worker/discovery.h"
#include "report/text/progress.h"

#include <string.h>

#define MOST_NAMED_FILES 3
// A count that is divided by the iterations is not exact.
#define SAME_WORK 0.01

struct edited_case {
	const char *what;
	const char *obstacle; // a clause, if each side runs its own version
	bool is_moved;
};

static const char *describe(const struct benchmark_edit *edit)
{
	g_autoptr(GString) text = g_string_new(edit->declared);
	for (guint i = 0; i < MIN(edit->files->len, MOST_NAMED_FILES); i++)
		g_string_append_printf(text, "%s%s", text->len ? ", " : "",
				       (const char *)edit->files->pdata[i]);
	if (edit->files->len > MOST_NAMED_FILES)
		g_string_append_printf(text, " and %u more", edit->files->len - MOST_NAMED_FILES);
	g_autofree char *printable = text_printable(text->str);
	return text_intern(printable);
}

static const char *obstacle_of(const struct comparison_side *base,
			       const struct benchmark_edit *edit)
{
	if (edit->may_hold_code)
		return "the edit may be to the code under test";
	if (edit->files->len && !base->checkout)
		return "base is a folder, which is never written to";
	return edit->is_own ? "that is part of its program" : NULL;
}

static struct error *open_base(struct edited_cases *edited, const struct compare_request *request,
			       const GPtrArray *movers, GHashTable *paths)
{
	g_autofree const char **overlay =
		(const char **)g_hash_table_get_keys_as_array(paths, NULL);
	g_autofree const char **names = g_new0(const char *, movers->len + 1);
	for (guint i = 0; i < movers->len; i++)
		names[i] = ((const struct match *)movers->pdata[i])->name;
	TRY(interrupt_check());
	progress_note("A benchmark changed, so base is built with head's version of it too");
	edited->sides[HEAD] = request->sides[HEAD];
	TRY(side_open_again(&edited->sides[BASE], request->sides, overlay));
	return discovery_run_sides((struct project *[SIDES]){ edited->sides[BASE].project }, names,
				   request->settings->run.timeout_ns, &(enum side){ BASE });
}

static void move(struct edited_cases *edited, const struct compare_request *request,
		 const GPtrArray *movers, GHashTable *paths)
{
	SCOPED(error) struct error *failed = open_base(edited, request, movers, paths);
	for (guint i = 0; i < movers->len; i++) {
		const struct match *match = movers->pdata[i];
		struct edited_case *one = g_hash_table_lookup(edited->by_name, match->name);
		const struct bench_case *found = NULL;
		if (!failed)
			error_free(project_find_case(edited->sides[BASE].project, match->operation,
						     match->scenario, NULL, &found));
		if (found) {
			struct match moved = *match;
			moved.declared[BASE] = found;
			g_array_append_val(edited->moved, moved);
			one->is_moved = true;
		} else {
			one->obstacle = failed ? "head's does not build on base"
					       : "head's is not listed on base";
		}
	}
}

void edited_cases_open(struct edited_cases *edited, const struct compare_request *request,
		       const GArray *matches)
{
	*edited =
		(struct edited_cases){ .moved = g_array_new(FALSE, FALSE, sizeof(struct match)),
				       .by_name = g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	SCOPED(benchmark_edits)
	struct benchmark_edits *edits = benchmark_edits_open(request->sides, *request->overrides);
	g_autoptr(GPtrArray) movers = g_ptr_array_new();
	g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
	for (guint i = 0; edits && i < matches->len; i++) {
		const struct match *match = &g_array_index(matches, struct match, i);
		if (!match->declared[BASE] || !match->declared[HEAD])
			continue;
		struct benchmark_edit edit = benchmark_edits_of(edits, match);
		if (!edit.declared && !edit.files->len)
			continue;
		struct edited_case one = { describe(&edit),
					   .obstacle = obstacle_of(&request->sides[BASE], &edit) };
		g_hash_table_insert(edited->by_name, (void *)match->name,
				    g_memdup2(&one, sizeof one));
		if (one.obstacle || !edit.files->len)
			continue;
		g_ptr_array_add(movers, (void *)match);
		for (guint j = 0; j < edit.overlay->len; j++)
			g_hash_table_add(paths, edit.overlay->pdata[j]);
	}
	if (movers->len)
		move(edited, request, movers, paths);
}

void edited_cases_cleanup(struct edited_cases *edited)
{
	side_cleanup(&edited->sides[BASE]);
	g_clear_pointer(&edited->moved, g_array_unref);
	g_clear_pointer(&edited->by_name, g_hash_table_unref);
}

struct case_change *edited_cases_take_row(struct edited_cases *edited, const struct match *match,
					  GPtrArray *rows)
{
	struct edited_case *one = g_hash_table_lookup(edited->by_name, match->name);
	if (!one || !one->is_moved)
		return NULL;
	struct case_change *row = g_ptr_array_steal_index(rows, 0);
	// A skip that HEAD added would pass, if it seemed to be BASE's too.
	if (row->sides[BASE] && !row->sides[BASE]->failure)
		return row;
	one->obstacle = "head's does not run on base";
	case_change_free(row);
	return NULL;
}

static bool differs(double one, double other)
{
	return fabs(one - other) > SAME_WORK * fmax(one, other);
}

// What only the measurements show, as they do for a saved result.
static const char *measured_difference(const struct case_change *change)
{
	const struct measurement *base = change->sides[BASE], *head = change->sides[HEAD];
	if (!base || !head || base->operation != head->operation ||
	    base->scenario != head->scenario)
		return NULL;
	if (base->input_digest && head->input_digest && base->input_digest != head->input_digest)
		return "its input";
	if (differs(base->processed.bytes, head->processed.bytes))
		return "its bytes per iteration";
	return differs(base->processed.items, head->processed.items) ? "its items per iteration"
								     : NULL;
}

void edited_cases_mark(const struct edited_cases *edited, struct case_change *change)
{
	g_autofree char *name = case_name(change->operation, change->scenario);
	const struct edited_case *one = g_hash_table_lookup(edited->by_name, text_intern(name));
	const char *what = one ? one->what : measured_difference(change);
	if (!what)
		return;
	g_autoptr(GString) note = g_string_new(NULL);
	g_string_printf(note, "The benchmark changed (%s)", what);
	if (!one)
		g_string_append(note, ", so the sides did not do the same work.");
	else if (one->obstacle)
		g_string_append_printf(note, ". Each side ran its own version, because %s.",
				       one->obstacle);
	else
		g_string_append(note,
				change->sides[BASE] ? ". Both sides got head's version." : ".");
	change->benchmark_changed = true;
	change->benchmark_note = text_intern(note->str);
}
