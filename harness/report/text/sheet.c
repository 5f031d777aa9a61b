#include "report/text/sheet.h"

#include "base/text.h"
#include "model/case.h"

#include <string.h>

static void *last_of(const GPtrArray *array)
{
	return array->pdata[array->len - 1];
}

static void row_free(void *data)
{
	struct sheet_row *row = data;
	g_free(row->name);
	g_free(row->scenario);
	g_ptr_array_unref(row->cells);
	g_free(row);
}

static void grid_free(void *data)
{
	struct sheet_grid *grid = data;
	g_array_unref(grid->columns);
	g_ptr_array_unref(grid->rows);
	g_free(grid);
}

static void note_free(void *data)
{
	struct sheet_note *note = data;
	g_ptr_array_unref(note->cases);
	g_free(note->heading);
	g_free(note->text);
	g_free(note);
}

struct sheet *sheet_new(void)
{
	struct sheet *sheet = g_new(struct sheet, 1);
	*sheet = (struct sheet){
		.title = g_string_new(NULL),
		.preface = g_string_new(NULL),
		.grids = g_ptr_array_new_with_free_func(grid_free),
		.notes = g_ptr_array_new_with_free_func(note_free),
		.notes_by_text = g_hash_table_new(g_str_hash, g_str_equal),
		.closing = g_string_new(NULL),
	};
	return sheet;
}

void sheet_free(struct sheet *sheet)
{
	if (!sheet)
		return;
	g_string_free(sheet->title, TRUE);
	g_string_free(sheet->preface, TRUE);
	g_ptr_array_unref(sheet->grids);
	g_hash_table_unref(sheet->notes_by_text);
	g_ptr_array_unref(sheet->notes);
	g_string_free(sheet->closing, TRUE);
	g_free(sheet);
}

struct sheet_grid *sheet_grid(struct sheet *sheet, const char *heading,
			      const struct sheet_column *columns, size_t count)
{
	struct sheet_grid *grid = g_new(struct sheet_grid, 1);
	*grid = (struct sheet_grid){
		.heading = heading,
		.columns = g_array_new(FALSE, FALSE, sizeof(struct sheet_column)),
		.rows = g_ptr_array_new_with_free_func(row_free),
	};
	g_array_append_vals(grid->columns, columns, count);
	g_ptr_array_add(sheet->grids, grid);
	return grid;
}

struct sheet_row *sheet_row(struct sheet *sheet, const char *name, const char *scenario)
{
	struct sheet_row *row = g_new(struct sheet_row, 1);
	*row = (struct sheet_row){
		.name = text_printable(name),
		.scenario = scenario ? text_printable(scenario) : NULL,
		.cells = g_ptr_array_new_with_free_func(g_free),
	};
	struct sheet_grid *grid = last_of(sheet->grids);
	g_ptr_array_add(grid->rows, row);
	return row;
}

void sheet_cell(struct sheet *sheet, const char *format, ...)
{
	struct sheet_grid *grid = last_of(sheet->grids);
	struct sheet_row *row = last_of(grid->rows);
	va_list args;
	va_start(args, format);
	g_ptr_array_add(row->cells, g_strdup_vprintf(format, args));
	va_end(args);
}

static bool is_measured(const struct sheet_grid *grid, guint column)
{
	for (guint i = 0; i < grid->rows->len; i++) {
		const struct sheet_row *row = grid->rows->pdata[i];
		const char *cell = row->cells->pdata[column];
		if (*cell && strcmp(cell, "-") != 0)
			return true;
	}
	return false;
}

void sheet_drop_unmeasured(struct sheet *sheet)
{
	struct sheet_grid *grid = last_of(sheet->grids);
	for (guint column = grid->columns->len; column--;) {
		if (is_measured(grid, column))
			continue;
		g_array_remove_index(grid->columns, column);
		for (guint i = 0; i < grid->rows->len; i++)
			g_ptr_array_remove_index(((struct sheet_row *)grid->rows->pdata[i])->cells,
						 column);
	}
	if (!grid->columns->len)
		g_ptr_array_remove_index(sheet->grids, sheet->grids->len - 1);
}

static struct sheet_note *add_note(struct sheet *sheet, const char *text)
{
	struct sheet_note *note = g_new(struct sheet_note, 1);
	*note = (struct sheet_note){ .cases = g_ptr_array_new_with_free_func(g_free),
				     .text = g_strdup(text) };
	g_ptr_array_add(sheet->notes, note);
	return note;
}

struct sheet_note *sheet_note(struct sheet *sheet, const char *operation, const char *scenario,
			      const char *text)
{
	struct sheet_note *note = g_hash_table_lookup(sheet->notes_by_text, text);
	if (!note) {
		note = add_note(sheet, text);
		g_hash_table_insert(sheet->notes_by_text, note->text, note);
	}
	g_autofree char *name = case_name(operation, scenario);
	g_ptr_array_add(note->cases, text_printable(name));
	return note;
}

void sheet_headed_note(struct sheet *sheet, const char *heading, const char *text)
{
	add_note(sheet, text)->heading = text_printable(heading);
}

void sheet_cut(struct sheet *sheet, unsigned rows, unsigned notes)
{
	for (guint i = 0; i < sheet->grids->len; i++) {
		GPtrArray *all = ((struct sheet_grid *)sheet->grids->pdata[i])->rows;
		guint kept = MIN(all->len, rows);
		sheet->unlisted += i ? 0 : all->len - kept;
		g_ptr_array_set_size(all, (int)kept);
	}
	g_hash_table_remove_all(sheet->notes_by_text);
	g_ptr_array_set_size(sheet->notes, (int)MIN(sheet->notes->len, notes));
}

char *sheet_row_name(const struct sheet_row *row)
{
	return row->scenario ? g_strconcat(row->name, "/", row->scenario, NULL)
			     : g_strdup(row->name);
}
