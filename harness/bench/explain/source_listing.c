#include "bench/explain/source_listing.h"

#include "stats/culprits.h"

#include <string.h>

#define CONTEXT_LINES 4
#define MOST_LINES 1000 // of all the culprits of a case
#define MOST_LINE_BYTES 240

static void fill_side(struct paired_line *pair, const struct source_diff *diff, const GArray *costs,
		      enum side side, uint32_t line)
{
	const char *whole = source_diff_text(diff, side, line);
	if (!whole)
		return;
	g_autofree char *text =
		g_utf8_make_valid(whole, (gssize)MIN(strcspn(whole, "\r"), MOST_LINE_BYTES));
	pair->lines[side] = (int)line;
	pair->texts[side] = g_intern_string(text);
	for (guint i = 0; i < costs->len; i++) {
		const struct line_cost *cost = &g_array_index(costs, struct line_cost, i);
		pair->costs[side] += cost->side == side && cost->line == line ? cost->cost : 0;
	}
}

static void show_near(GHashTable *shown, uint32_t line)
{
	for (uint32_t near = line - MIN(line, CONTEXT_LINES); line && near <= line + CONTEXT_LINES;
	     near++)
		g_hash_table_add(shown, GUINT_TO_POINTER(near));
}

// The lines of HEAD that are near a sample of either side.
static GHashTable *lines_to_show(const struct source_diff *diff, const GArray *costs)
{
	GHashTable *shown = g_hash_table_new(NULL, NULL);
	for (guint i = 0; i < costs->len; i++) {
		const struct line_cost *cost = &g_array_index(costs, struct line_cost, i);
		if (cost->line)
			show_near(shown, cost->side == BASE ? source_diff_follow(diff, cost->line)
							    : cost->line);
	}
	return shown;
}

void source_listing_add(GArray *listing, const struct source_diff *diff, const GArray *costs,
			uint32_t line)
{
	const struct line_cost *first = &g_array_index(costs, struct line_cost, 0);
	g_autoptr(GHashTable) shown = lines_to_show(diff, costs);
	show_near(shown, line);
	for (uint32_t base = 1, head = 1; listing->len < MOST_LINES;) {
		bool has_base = source_diff_text(diff, BASE, base);
		if (!has_base && !source_diff_text(diff, HEAD, head))
			return;
		// Of the lines of BASE that became one line, all but the last were removed.
		bool takes_base = has_base && source_diff_follow(diff, base) <= head;
		bool takes_head = !takes_base || !source_diff_text(diff, BASE, base + 1) ||
				  source_diff_follow(diff, base + 1) > head;
		if (g_hash_table_contains(shown, GUINT_TO_POINTER(head))) {
			struct paired_line pair = { .function = first->function,
						    .file = first->file };
			fill_side(&pair, diff, costs, BASE, takes_base ? base : 0);
			fill_side(&pair, diff, costs, HEAD, takes_head ? head : 0);
			g_array_append_val(listing, pair);
		}
		base += takes_base;
		head += takes_head;
	}
}
