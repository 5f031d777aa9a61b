// The notes of a comparison that has too many cases for a note each.
#pragma once

#include "model/comparison.h"
#include "report/text/sheet.h"

// Cases with the same first culprit share a note, and so do those with the same remark. The notes
// follow the order of the cases. Unless `lists_all`, a shared note names only some of its cases.
void suite_notes_add(struct sheet *sheet, const struct comparison *comparison, bool names_methods,
		     bool lists_all);
