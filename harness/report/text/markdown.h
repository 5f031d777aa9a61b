// A sheet as GitHub's and GitLab's Markdown.
#pragma once

#include "report/text/sheet.h"

void markdown_write(GString *out, const struct sheet *sheet);

// The title and the closing count alone, for where the whole would be too long.
void markdown_write_brief(GString *out, const struct sheet *sheet);
// All the rest.
void markdown_write_details(GString *out, const struct sheet *sheet);
