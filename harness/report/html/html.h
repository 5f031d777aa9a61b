// Pages that are one file each, and ask for nothing: the data as JSON, with the script and style of
// page/. page/types.js describes the data.
#pragma once

#include "model/history.h"
#include "report/text/sheet.h"
#include "report/text/subject.h"
#include "store/result.h"

// `sources` is from sources_gather.
void html_write_profile(GString *out, const struct subject *subject, const json_t *sources);

// Each takes the sheet that was made of the same figures.
void html_write_comparison(GString *out, const struct comparison *comparison,
			   const struct sheet *sheet);
void html_write_result(GString *out, const struct result *result, const struct sheet *sheet);

void html_write_history(GString *out, const struct history *history);
