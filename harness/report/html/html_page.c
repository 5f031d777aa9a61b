#include "report/html/html_page.h"

#include "base/text.h"
#include "report/export/markup.h"
#include "report/text/host_text.h"
#include "store/json.h"

static const char style[] =
#include "page_style.h"
	;
static const char script[] =
#include "page_script.h"
	;

// With no "<", no text can end the element or open a comment in it.
static int append_data(const char *piece, size_t size, void *out)
{
	for (size_t i = 0; i < size; i++) {
		if (piece[i] == '<')
			g_string_append(out, "\\u003c");
		else
			g_string_append_c((GString *)out, piece[i]);
	}
	return 0;
}

void html_page_write(GString *out, const char *kind, const char *title, json_t *data)
{
	g_autofree char *printable = text_printable(title);
	json_object_update_new(data, json_pack("{ss ss}", "kind", kind, "title", printable));
	g_string_append(
		out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
		     "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		     "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
		     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		     "<link rel=\"icon\" href=\"data:,\">\n<title>");
	markup_append(out, title);
	g_string_append_printf(
		out,
		"</title>\n<style>\n%s</style>\n</head>\n<body>\n"
		"<noscript>This report needs JavaScript. Download it and open it in a browser."
		"</noscript>\n<script type=\"application/json\" id=\"data\">",
		style);
	json_dump_callback(data, append_data, out, JSON_COMPACT);
	json_decref(data);
	g_string_append_printf(
		out, "</script>\n<script type=\"module\">\n%s</script>\n</body>\n</html>\n",
		script);
}

static json_t *texts_to_json(const GPtrArray *texts)
{
	json_t *list = json_array();
	for (guint i = 0; i < texts->len; i++)
		json_array_append_new(list, json_text(texts->pdata[i]));
	return list;
}

static json_t *grid_to_json(const struct sheet_grid *grid)
{
	json_t *columns = json_array(), *rows = json_array();
	for (guint i = 0; i < grid->columns->len; i++) {
		const struct sheet_column *column =
			&g_array_index(grid->columns, struct sheet_column, i);
		json_array_append_new(columns,
				      json_pack("{ss sb}", "heading", column->heading, "is_figure",
						column->align == TABLE_RIGHT));
	}
	for (guint i = 0; i < grid->rows->len; i++) {
		const struct sheet_row *row = grid->rows->pdata[i];
		g_autofree char *name = sheet_row_name(row);
		json_array_append_new(rows, json_pack("{ss so}", "name", name, "cells",
						      texts_to_json(row->cells)));
	}
	return json_pack("{ss so so}", "heading", grid->heading, "columns", columns, "rows", rows);
}

json_t *html_page_sheet(const struct sheet *sheet)
{
	json_t *grids = json_array(), *notes = json_array();
	for (guint i = 0; i < sheet->grids->len; i++)
		json_array_append_new(grids, grid_to_json(sheet->grids->pdata[i]));
	for (guint i = 0; i < sheet->notes->len; i++) {
		const struct sheet_note *note = sheet->notes->pdata[i];
		json_array_append_new(notes,
				      json_pack("{so so}", "cases", texts_to_json(note->cases),
						"text", json_text(note->text)));
	}
	return json_pack("{so so so so}", "preface", json_text(sheet->preface->str), "grids", grids,
			 "notes", notes, "closing", json_text(sheet->closing->str));
}

json_t *html_page_host(const struct host *host)
{
	if (!host || !(host->cpu_model || host->architecture || host->kernel || host->cpus_online))
		return json_null();
	g_autoptr(GString) text = g_string_new(NULL);
	host_text_write(text, host);
	return json_text(text->str);
}
