#include "report/text/table.h"

#include "base/text.h"
#include "report/text/width.h"

#define GAP 2
// A wider cell sticks out. Padding every row to fit it could take gigabytes.
#define WIDEST_COLUMN 1000

struct column {
	enum table_align align;
	size_t width;
};

struct table {
	GArray *columns;
	GPtrArray *cells; // row by row, starting with the headings
	gboolean headed;
};

struct table *table_new(void)
{
	struct table *table = g_new0(struct table, 1);
	table->columns = g_array_new(FALSE, FALSE, sizeof(struct column));
	table->cells = g_ptr_array_new_with_free_func(g_free);
	return table;
}

void table_free(struct table *table)
{
	if (!table)
		return;
	g_array_unref(table->columns);
	g_ptr_array_unref(table->cells);
	g_free(table);
}

static struct column *column_of(const struct table *table, guint cell)
{
	return &g_array_index(table->columns, struct column, cell % table->columns->len);
}

void table_column(struct table *table, const char *heading, enum table_align align)
{
	struct column column = { .align = align };
	g_array_append_val(table->columns, column);
	table->headed |= *heading != '\0';
	table_cell(table, "%s", heading);
}

void table_cell(struct table *table, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	char *cell = text_printable(text);
	struct column *column = column_of(table, table->cells->len);
	size_t width = width_of(cell);
	column->width = MAX(column->width, width > WIDEST_COLUMN ? 1 : width);
	g_ptr_array_add(table->cells, cell);
}

static void write_row(GString *out, const struct table *table, guint first)
{
	size_t owed = 0; // spaces are written only once some text follows them
	for (guint i = first; i < MIN(first + table->columns->len, table->cells->len); i++) {
		const struct column *column = column_of(table, i);
		const char *cell = table->cells->pdata[i];
		size_t spare = column->width - MIN(width_of(cell), column->width);
		size_t before = column->align == TABLE_RIGHT ? spare : 0;
		if (*cell) {
			g_string_append_printf(out, "%*s%s", (int)(owed + before), "", cell);
			owed = spare - before + GAP;
		} else if (column->width) {
			owed += column->width + GAP;
		}
	}
	g_string_append_c(out, '\n');
}

void table_write(GString *out, const struct table *table, const char *indent)
{
	guint columns = table->columns->len;
	for (guint first = table->headed ? 0 : columns; first < table->cells->len;
	     first += columns) {
		g_string_append(out, indent);
		write_row(out, table, first);
	}
}

const char *table_text(const struct table *table, guint row, guint column)
{
	return column < table->columns->len
		       ? table->cells->pdata[row * table->columns->len + column]
		       : NULL;
}

enum table_align table_align_of(const struct table *table, guint column)
{
	return column_of(table, column)->align;
}
