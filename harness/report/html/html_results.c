#include "report/html/html.h"
#include "report/html/html_page.h"
#include "store/history_json.h"

void html_write_result(GString *out, const struct result *result, const struct sheet *sheet)
{
	json_t *data = result_to_json(result);
	json_object_set_new(data, "sheet", html_page_sheet(sheet));
	json_object_set_new(data, "host", html_page_host(&result->host));
	html_page_write(out, "result", sheet->title->str, data);
}

void html_write_history(GString *out, const struct history *history)
{
	g_autofree char *title = g_strdup_printf("%s, over the results in %s",
						 metric_titles[history->metric], history->folder);
	html_page_write(out, "history", title, history_to_json(history));
}
