#include "report/text/markdown.h"

#include "base/text.h"
#include "report/text/sheet_text.h"

#include <string.h>

static void write_escaped(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);
	for (const char *at = printable; *at; at++) {
		// The dot of "www." would start a link.
		bool links = *at == '.' && at > printable && g_ascii_tolower(at[-1]) == 'w';
		if (links || strchr("\\`*_[]<>&|~#!$@:", *at))
			g_string_append_c(out, '\\');
		g_string_append_c(out, *at);
	}
}

// Only code is safe from mentions and emoji, but parsers differ over these two within it.
static void write_name(GString *out, const char *name)
{
	if (strpbrk(name, "`|"))
		write_escaped(out, name);
	else
		g_string_append_printf(out, "`%s`", name);
}

static void write_row(GString *out, const struct sheet_row *row)
{
	g_autofree char *name = sheet_row_name(row);
	g_string_append(out, "| ");
	write_name(out, name);
	for (guint i = 0; i < row->cells->len; i++) {
		const char *cell = row->cells->pdata[i];
		const char *mark = row->stands_out && *cell ? "**" : "";
		g_string_append_printf(out, " | %s%s%s", mark, cell, mark);
	}
	g_string_append(out, " |\n");
}

static void write_grid(GString *out, const struct sheet_grid *grid)
{
	if (!grid->rows->len)
		return;
	const struct sheet_column *columns = (struct sheet_column *)grid->columns->data;
	g_string_append_printf(out, "| %s |", grid->heading);
	for (guint i = 0; i < grid->columns->len; i++)
		g_string_append_printf(out, " %s |", columns[i].heading);
	g_string_append(out, "\n|:--|");
	for (guint i = 0; i < grid->columns->len; i++)
		g_string_append(out, columns[i].align == TABLE_RIGHT ? "--:|" : ":--|");
	g_string_append_c(out, '\n');
	for (guint i = 0; i < grid->rows->len; i++)
		write_row(out, grid->rows->pdata[i]);
	g_string_append_c(out, '\n');
}

// Notes quote compilers and workers, so they go in a fence that nothing in them can close.
static void write_notes(GString *out, const struct sheet *sheet)
{
	g_autoptr(GString) notes = g_string_new(NULL);
	sheet_text_write_notes(notes, sheet);
	if (!notes->len)
		return;
	size_t longest = 2, run = 0;
	for (const char *at = notes->str; *at; at++) {
		run = *at == '`' ? run + 1 : 0;
		longest = MAX(longest, run);
	}
	g_autofree char *fence = g_strnfill(longest + 1, '`');
	g_string_append_printf(out, "%stext\n%s%s\n\n", fence, notes->str, fence);
}

static void write_paragraphs(GString *out, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++) {
		write_escaped(out, *line);
		g_string_append(out, **line ? "\n\n" : "");
	}
}

void markdown_write_brief(GString *out, const struct sheet *sheet)
{
	g_string_append(out, "### ");
	write_escaped(out, sheet->title->str);
	g_string_append(out, "\n\n");
	write_paragraphs(out, sheet->closing->str);
}

void markdown_write_details(GString *out, const struct sheet *sheet)
{
	write_notes(out, sheet);
	for (guint i = 0; i < sheet->grids->len; i++)
		write_grid(out, sheet->grids->pdata[i]);
	write_paragraphs(out, sheet->preface->str);
}

void markdown_write(GString *out, const struct sheet *sheet)
{
	markdown_write_brief(out, sheet);
	markdown_write_details(out, sheet);
}
