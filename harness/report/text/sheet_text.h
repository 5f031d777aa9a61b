// A sheet for a terminal of WIDTH_SCREEN columns. No name is ever cut.
#pragma once

#include "report/text/sheet.h"

void sheet_text_write(GString *out, const struct sheet *sheet);

// The notes alone, with a blank line between them.
void sheet_text_write_notes(GString *out, const struct sheet *sheet);
