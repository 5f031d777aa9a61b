// What the pages of html.h share.
#pragma once

#include "model/host.h"
#include "report/text/sheet.h"

#include <jansson.h>

// Takes `data`, and adds "kind" and "title" to it.
void html_page_write(GString *out, const char *kind, const char *title, json_t *data);

json_t *html_page_sheet(const struct sheet *sheet);

// The text of host.txt; null for NULL, and for a host of which nothing is known.
json_t *html_page_host(const struct host *host);
