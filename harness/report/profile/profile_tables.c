#include "report/profile/profile_tables.h"

#include "base/quantity.h"
#include "model/ranking.h"
#include "report/text/table.h"
#include "report/text/width.h"

#include <math.h>
#include <string.h>

#define INLINED " (inlined)"

// With the figures before them, these fill WIDTH_SCREEN.
#define FUNCTION_COLUMNS 50
#define MODULE_COLUMNS 18
#define PATH_COLUMNS 78
#define PATH_NAME_COLUMNS 36
#define PLACE_COLUMNS 38

// Shares of the profile below which a row is not worth its place.
#define LEAST_INLINED_ON_SCREEN 0.02
#define LEAST_INLINED 0.002
#define LEAST_IN_TREE 0.01

#define LONGEST_CHAIN 6 // of frames that only pass their time on, before the rest are skipped
#define DEEPEST_INDENT 30

static double share_of(const struct subject *subject, uint64_t weight)
{
	return (double)weight / (double)subject->profile->weight;
}

static const char *name_of(const struct subject *subject, uint32_t function)
{
	return profile_function(subject->profile, function)->name;
}

static char *fitted_name(const struct subject *subject, uint32_t function, struct extent extent,
			 size_t columns)
{
	return width_fit_name(name_of(subject, function), extent.fitted ? columns : SIZE_MAX);
}

static void add_share(struct table *table, const struct subject *subject, uint64_t weight)
{
	table_cell(table, "%s", quantity_percent(share_of(subject, weight)).text);
}

// A table that starts with shares and, if it is known, the cost that the first stands for.
static struct table *weight_table(const struct subject *subject, const char *first,
				  const char *second)
{
	struct table *table = table_new();
	table_column(table, first, TABLE_RIGHT);
	if (second)
		table_column(table, second, TABLE_RIGHT);
	g_autofree char *cost = g_strconcat(subject_unit(subject), "/iter", NULL);
	table_column(table, isnan(subject_per_op(subject, 1)) ? "" : cost, TABLE_RIGHT);
	return table;
}

// The same decimals in every row, enough for a thousandth of the whole.
static void add_cost(struct table *table, const struct subject *subject, uint64_t weight)
{
	double whole = subject_per_op(subject, subject->profile->weight);
	double cost = subject_per_op(subject, weight);
	if (isnan(cost))
		table_cell(table, "%s", "");
	else if (whole >= 1000)
		table_cell(table, "%s", quantity_count(cost).text);
	else
		table_cell(table, "%.*f", 1 + (whole < 100) + (whole < 10), cost);
}

static void write_rest(GString *out, const GArray *list, guint shown)
{
	if (shown < list->len)
		g_string_append_printf(out, "  and %s more\n",
				       quantity_count(list->len - shown).text);
}

static void add_function(struct table *table, const struct subject *subject,
			 const struct ranked_function *row, bool inlined, struct extent extent)
{
	add_share(table, subject, row->self);
	add_share(table, subject, row->total);
	add_cost(table, subject, row->self);
	const char *module = profile_function(subject->profile, row->function)->module;
	g_autofree char *short_module =
		width_keep_start(inlined ? "" : module, extent.fitted ? MODULE_COLUMNS : SIZE_MAX);
	g_autofree char *name =
		fitted_name(subject, row->function, extent,
			    FUNCTION_COLUMNS - (inlined ? strlen("  " INLINED) : 0));
	// A whole name can be of any length, so nothing may follow it.
	if (!extent.fitted)
		table_cell(table, "%s", short_module);
	table_cell(table, "%s%s%s", inlined ? "  " : "", name, inlined ? INLINED : "");
	if (extent.fitted)
		table_cell(table, "%s", short_module);
}

// The least self weight of the `rows` heaviest rows, whether real or inlined. Without it, the
// small parts of the first function would push the second off the screen.
static uint64_t least_self_shown(const GArray *functions, unsigned rows)
{
	uint64_t low = 1, high = g_array_index(functions, struct ranked_function, 0).self + 1;
	while (low < high) {
		uint64_t middle = low + (high - low) / 2;
		unsigned count = 0;
		for (guint i = 0; i < MIN(functions->len, rows + 1); i++) {
			const struct ranked_function *row =
				&g_array_index(functions, struct ranked_function, i);
			count += row->self >= middle;
			for (guint j = 0; row->inlined && j < row->inlined->len; j++)
				count += g_array_index(row->inlined, struct ranked_function, j)
						 .self >= middle;
		}
		if (count > rows)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void profile_tables_functions(GString *out, const struct subject *subject, const GArray *functions,
			      struct extent extent)
{
	SCOPED(table) struct table *table = weight_table(subject, "self", "total");
	table_column(table, extent.fitted ? "function" : "module", TABLE_LEFT);
	table_column(table, extent.fitted ? "module" : "function", TABLE_LEFT);
	uint64_t least_self = functions->len ? least_self_shown(functions, extent.rows) : 0;
	guint shown = 0;
	for (unsigned rows = 0; shown < functions->len && rows < extent.rows; shown++) {
		const struct ranked_function *row =
			&g_array_index(functions, struct ranked_function, shown);
		if (extent.fitted && !row->self)
			break;
		add_function(table, subject, row, false, extent);
		rows++;
		for (guint i = 0; row->inlined && i < row->inlined->len && rows < extent.rows;
		     i++) {
			const struct ranked_function *part =
				&g_array_index(row->inlined, struct ranked_function, i);
			bool matters = share_of(subject, part->total) >= LEAST_INLINED;
			if (extent.fitted)
				matters = part->self >= least_self &&
					  share_of(subject, part->self) >= LEAST_INLINED_ON_SCREEN;
			if (matters)
				add_function(table, subject, part, true, extent);
			rows += matters;
		}
	}
	table_write(out, table, "  ");
	if (!extent.fitted)
		write_rest(out, functions, shown);
}

void profile_tables_lines(GString *out, const struct subject *subject, const GArray *lines,
			  struct extent extent)
{
	SCOPED(table) struct table *table = weight_table(subject, "self", NULL);
	table_column(table, "line", TABLE_LEFT);
	table_column(table, "function", TABLE_LEFT);
	for (guint i = 0; i < MIN(lines->len, extent.rows); i++) {
		const struct ranked_line *line = &g_array_index(lines, struct ranked_line, i);
		g_autofree char *place = subject_place(subject, line->file, line->line);
		g_autofree char *short_place =
			width_keep_end(place, extent.fitted ? PLACE_COLUMNS : SIZE_MAX);
		g_autofree char *name = fitted_name(subject, line->function, extent, PLACE_COLUMNS);
		add_share(table, subject, line->self);
		add_cost(table, subject, line->self);
		table_cell(table, "%s", short_place);
		table_cell(table, "%s", name);
	}
	table_write(out, table, "  ");
	if (!extent.fitted)
		write_rest(out, lines, extent.rows);
}

void profile_tables_threads(GString *out, const struct subject *subject, const GArray *threads,
			    unsigned rows)
{
	SCOPED(table) struct table *table = weight_table(subject, "share", NULL);
	table_column(table, "samples", TABLE_RIGHT);
	table_column(table, "pid", TABLE_RIGHT);
	table_column(table, "tid", TABLE_RIGHT);
	table_column(table, "name", TABLE_LEFT);
	for (guint i = 0; i < MIN(threads->len, rows); i++) {
		const struct ranked_thread *row = &g_array_index(threads, struct ranked_thread, i);
		const struct thread *thread =
			&g_array_index(subject->profile->threads, struct thread, row->thread);
		add_share(table, subject, row->weight);
		add_cost(table, subject, row->weight);
		table_cell(table, "%s", quantity_count(row->samples).text);
		table_cell(table, "%d", thread->pid);
		table_cell(table, "%d", thread->tid);
		table_cell(table, "%s", thread->name);
	}
	table_write(out, table, "  ");
	write_rest(out, threads, rows);
}

// The leaf, and as many of its callers as fit: the nearest ones tell two paths apart.
static char *path_text(const struct subject *subject, const struct call_tree *tree, uint32_t leaf)
{
	GString *text = g_string_new(NULL);
	for (uint32_t at = leaf; at != PROFILE_ROOT; at = tree->calls[at].parent) {
		const struct call *call = &tree->calls[at];
		g_autofree char *name =
			width_fit_name(name_of(subject, call->function), PATH_NAME_COLUMNS);
		g_autofree char *step = g_strconcat(name, at == leaf ? "" : " > ", NULL);
		size_t kept = call->parent == PROFILE_ROOT ? 0 : strlen("... > ");
		if (width_of(text->str) + width_of(step) + kept > PATH_COLUMNS) {
			g_string_prepend(text, "... > ");
			break;
		}
		g_string_prepend(text, step);
	}
	return g_string_free(text, FALSE);
}

void profile_tables_paths(GString *out, const struct subject *subject, const struct call_tree *tree,
			  unsigned rows)
{
	SCOPED(table) struct table *table = weight_table(subject, "self", NULL);
	table_column(table, "caller > callee", TABLE_LEFT);
	g_autoptr(GArray) paths = ranking_paths(tree);
	for (guint i = 0; i < MIN(paths->len, rows); i++) {
		uint32_t leaf = g_array_index(paths, uint32_t, i);
		g_autofree char *text = path_text(subject, tree, leaf);
		add_share(table, subject, tree->calls[leaf].self);
		add_cost(table, subject, tree->calls[leaf].self);
		table_cell(table, "%s", text);
	}
	table_write(out, table, "  ");
}

static bool in_tree(const struct subject *subject, const struct call_tree *tree, uint32_t call)
{
	return call != PROFILE_ROOT && share_of(subject, tree->calls[call].total) >= LEAST_IN_TREE;
}

// Whether all that shows of the call's time goes to one callee.
static bool passes_on(const struct subject *subject, const struct call_tree *tree, uint32_t call)
{
	uint32_t child = tree->calls[call].first_child;
	return share_of(subject, tree->calls[call].self) < LEAST_IN_TREE &&
	       in_tree(subject, tree, child) &&
	       !in_tree(subject, tree, tree->calls[child].next_sibling);
}

struct branch {
	uint32_t call;
	unsigned level;
	unsigned chain; // how many callers in a row only passed their time on
};

// Moves the branch to the last caller of a long chain, and says how many frames it skipped.
static unsigned skip_chain(const struct subject *subject, const struct call_tree *tree,
			   struct branch *branch)
{
	unsigned skipped = 0;
	while (branch->chain >= LONGEST_CHAIN && passes_on(subject, tree, branch->call) &&
	       passes_on(subject, tree, tree->calls[branch->call].first_child)) {
		branch->call = tree->calls[branch->call].first_child;
		skipped++;
	}
	return skipped;
}

void profile_tables_tree(GString *out, const struct subject *subject, const struct call_tree *tree)
{
	SCOPED(table) struct table *table = weight_table(subject, "total", "self");
	table_column(table, "function", TABLE_LEFT);
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct branch));
	struct branch top = { .call = tree->calls[PROFILE_ROOT].first_child };
	g_array_append_val(pending, top);
	while (pending->len) {
		struct branch at = g_array_index(pending, struct branch, pending->len - 1);
		g_array_set_size(pending, pending->len - 1);
		if (!in_tree(subject, tree, at.call))
			continue;
		struct branch sibling = { tree->calls[at.call].next_sibling, at.level, 0 };
		unsigned skipped = skip_chain(subject, tree, &at);
		const struct call *call = &tree->calls[at.call];
		struct branch child = { call->first_child, at.level + 1,
					passes_on(subject, tree, at.call) ? at.chain + 1 : 0 };
		g_array_append_val(pending, sibling);
		g_array_append_val(pending, child);

		g_autoptr(GString) lead = g_string_new(NULL);
		g_string_printf(lead, "%*s", 2 * (int)MIN(at.level, DEEPEST_INDENT), "");
		if (at.level > DEEPEST_INDENT)
			g_string_append_printf(lead, "[level %u] ", at.level);
		if (skipped)
			g_string_append_printf(lead, "(%u more) > ", skipped);
		add_share(table, subject, call->total);
		add_share(table, subject, call->self);
		add_cost(table, subject, call->total);
		table_cell(table, "%s%s%s%s", lead->str, name_of(subject, call->function),
			   call->inlined ? INLINED : "", call->recursive ? " (recursive)" : "");
	}
	table_write(out, table, "  ");
}
