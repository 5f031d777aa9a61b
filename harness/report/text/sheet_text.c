#include "report/text/sheet_text.h"

#include "base/text.h"
#include "report/text/width.h"

#include <string.h>

#define GAP 2
#define GROUP_INDENT "  "
#define BRIEF_NAMES 3

static void write_lines(GString *out, const char *indent, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		g_autofree char *printable = g_strchomp(text_printable(*line));
		// An indented line quotes a program's output, whose layout may matter.
		if (*printable == ' ')
			g_string_append_printf(out, "%s%s\n", indent, printable);
		else if (*printable)
			width_wrap(out, indent, printable);
	}
}

static const struct sheet_column *column_at(const struct sheet_grid *grid, guint column)
{
	return &g_array_index(grid->columns, struct sheet_column, column);
}

static char *label_of(const struct sheet_row *row, bool grouped)
{
	return grouped ? g_strconcat(GROUP_INDENT, row->name, NULL) : sheet_row_name(row);
}

static size_t column_width(const struct sheet_grid *grid, guint column)
{
	size_t width = width_of(column_at(grid, column)->heading);
	for (guint i = 0; i < grid->rows->len; i++) {
		const struct sheet_row *row = grid->rows->pdata[i];
		width = MAX(width, width_of(row->cells->pdata[column]));
	}
	return GAP + width;
}

// The widest name that may stand beside its figures.
static size_t room_for_names(const struct sheet_grid *grid)
{
	size_t used = 0;
	for (guint column = 0; column < grid->columns->len; column++)
		used += column_width(grid, column);
	return grid->is_whole ? WIDTH_SCREEN - MIN(used, WIDTH_SCREEN) : G_MAXSIZE;
}

// The end of the columns, from `first` on, that fit beside the names: one at least.
static guint fitting_end(const struct sheet_grid *grid, guint first, bool grouped)
{
	size_t used = width_of(grid->heading);
	for (guint i = 0; i < grid->rows->len; i++) {
		g_autofree char *label = label_of(grid->rows->pdata[i], grouped);
		used = MAX(used, width_of(label));
	}
	// Beside names so long, more tables would not help.
	if (grouped && (grid->is_whole || used > WIDTH_SCREEN / 2))
		return grid->columns->len;
	for (guint column = first; column < grid->columns->len; column++) {
		used += column_width(grid, column);
		if (used > WIDTH_SCREEN && column > first)
			return column;
	}
	return grid->columns->len;
}

static void write_columns(GString *out, const struct sheet_grid *grid, const GPtrArray *rows,
			  guint first, guint end, bool grouped)
{
	size_t room = room_for_names(grid);
	SCOPED(table) struct table *table = table_new();
	table_column(table, grid->heading, TABLE_LEFT);
	for (guint column = first; column < end; column++)
		table_column(table, column_at(grid, column)->heading,
			     column_at(grid, column)->align);
	for (guint i = 0; i < rows->len; i++) {
		const struct sheet_row *row = rows->pdata[i];
		g_autofree char *label = label_of(row, grouped);
		table_cell(table, "%s", width_of(label) > room ? "" : label);
		for (guint column = first; column < end; column++)
			table_cell(table, "%s", (char *)row->cells->pdata[column]);
	}
	g_autoptr(GString) text = g_string_new(NULL);
	table_write(text, table, "");

	// A scenario's line stands outside the table, so that it widens no column.
	g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
	g_string_append_printf(out, "\n%s\n", lines[0]);
	const char *scenario = NULL;
	for (guint i = 0; i < rows->len; i++) {
		const struct sheet_row *row = rows->pdata[i];
		if (grouped && g_strcmp0(scenario, row->scenario) != 0)
			g_string_append_printf(out, "%s\n", row->scenario);
		scenario = row->scenario;
		g_autofree char *label = label_of(row, grouped);
		if (width_of(label) > room)
			g_string_append_printf(out, "%s\n", label);
		g_string_append_printf(out, "%s\n", lines[i + 1]);
	}
}

static int compare_scenarios(const void *left, const void *right)
{
	const struct sheet_row *one = *(void *const *)left, *other = *(void *const *)right;
	// What stands out keeps its place at the top.
	if (one->stands_out || other->stands_out)
		return other->stands_out - one->stands_out;
	return strverscmp(one->scenario, other->scenario);
}

// Cases that are too wide go under their scenarios, and columns that still are go in a second
// table.
static void write_grid(GString *out, const struct sheet_grid *grid)
{
	if (!grid->rows->len)
		return;
	const struct sheet_row *top = grid->rows->pdata[0];
	bool grouped = top->scenario && fitting_end(grid, 0, false) < grid->columns->len;
	g_autoptr(GPtrArray) rows = g_ptr_array_new();
	g_ptr_array_extend(rows, grid->rows, NULL, NULL);
	if (grouped)
		g_ptr_array_sort(rows, compare_scenarios);
	for (guint first = 0, end; first < grid->columns->len; first = end) {
		end = fitting_end(grid, first, grouped);
		write_columns(out, grid, rows, first, end, grouped);
	}
}

static void write_subjects(GString *out, const struct sheet *sheet, const struct sheet_note *note)
{
	const struct sheet_grid *grid = sheet->grids->len ? sheet->grids->pdata[0] : NULL;
	const struct sheet_row *top = grid && grid->rows->len ? grid->rows->pdata[0] : NULL;
	guint all = note->cases->len, rows = top && top->scenario ? grid->rows->len : 0;
	if (all > 1 && all == rows + sheet->unlisted) {
		g_string_append_printf(out, "All %u cases\n", all);
		return;
	}
	guint named = note->is_brief && all > BRIEF_NAMES + 1 ? BRIEF_NAMES : all;
	g_autoptr(GString) names = g_string_new(note->heading);
	if (named < all)
		g_string_printf(names, "%u cases: ", all);
	for (guint i = 0; i < named; i++)
		g_string_append_printf(names, "%s%s", i ? ", " : "", (char *)note->cases->pdata[i]);
	if (named < all)
		g_string_append_printf(names, " and %u more", all - named);
	width_wrap(out, "", names->str);
}

void sheet_text_write_notes(GString *out, const struct sheet *sheet)
{
	for (guint i = 0; i < sheet->notes->len; i++) {
		const struct sheet_note *note = sheet->notes->pdata[i];
		g_string_append(out, i ? "\n" : "");
		write_subjects(out, sheet, note);
		write_lines(out, "  ", note->text);
	}
}

void sheet_text_write(GString *out, const struct sheet *sheet)
{
	write_lines(out, "", sheet->title->str);
	write_lines(out, "", sheet->preface->str);
	for (guint i = 0; i < sheet->grids->len; i++)
		write_grid(out, sheet->grids->pdata[i]);
	g_string_append(out, sheet->notes->len ? "\n" : "");
	sheet_text_write_notes(out, sheet);
	g_string_append(out, sheet->closing->len ? "\n" : "");
	write_lines(out, "", sheet->closing->str);
}
