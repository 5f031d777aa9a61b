#include "report/comparison/comment.h"

#include "report/comparison/case_order.h"
#include "report/comparison/comparison_sheet.h"
#include "report/text/markdown.h"
#include "report/text/sheet_text.h"

// GitHub takes 65,536 characters, and the action adds a line.
#define MOST_BYTES 65000

static bool are_notes_long(const struct sheet *sheet)
{
	g_autoptr(GString) notes = g_string_new(NULL);
	sheet_text_write_notes(notes, sheet);
	return notes->len > MOST_BYTES / 4;
}

// Rows say what fails, so notes give way first, down to a quarter of the room.
static void write_fitting(GString *out, struct sheet *sheet)
{
	const struct sheet_grid *grid = sheet->grids->len ? sheet->grids->pdata[0] : NULL;
	guint all_rows = grid ? grid->rows->len : 0, rows = all_rows;
	guint all_notes = sheet->notes->len, notes = all_notes;
	size_t start = out->len;
	for (markdown_write_details(out, sheet); out->len > MOST_BYTES && (rows || notes);
	     markdown_write_details(g_string_truncate(out, start), sheet)) {
		if (!rows || are_notes_long(sheet))
			notes -= notes / 8 + 1;
		else
			rows -= rows / 8 + 1;
		sheet_cut(sheet, rows, notes);
	}
	if (rows < all_rows)
		g_string_append_printf(out, "%u more did not fit here. The log has them.\n\n",
				       all_rows - rows);
	else if (notes < all_notes)
		g_string_append(out, "Some notes did not fit here. The log has them.\n\n");
}

void comment_write(GString *out, const struct comparison *comparison, bool lists_all)
{
	SCOPED(sheet) struct sheet *sheet = comparison_sheet(comparison, false);
	markdown_write_brief(out, sheet);
	write_fitting(out, sheet);

	g_autoptr(GPtrArray) same = g_ptr_array_new();
	for (guint i = 0; i < comparison->cases->len && lists_all; i++)
		if (case_order_is_unchanged(comparison, comparison->cases->pdata[i]))
			g_ptr_array_add(same, comparison->cases->pdata[i]);
	if (!same->len)
		return;
	struct comparison part = *comparison;
	part.cases = same;
	SCOPED(sheet) struct sheet *folded = comparison_sheet(&part, true);
	// Their notes are above.
	sheet_cut(folded, same->len, 0);
	g_string_append_printf(out, "<details><summary>%u unchanged case%s</summary>\n\n",
			       same->len, same->len == 1 ? "" : "s");
	write_fitting(out, folded);
	g_string_append(out, "</details>\n");
}
