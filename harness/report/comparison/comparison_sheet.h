// What `compare` shows.
#pragma once

#include "model/comparison.h"
#include "report/text/sheet.h"

// Up to this many cases, a reader can take in a row and a note for each.
#define COMPARISON_FEW_CASES 10

// The worst cases come first. Unless `lists_all`, the unchanged ones have no rows. The caller owns
// the sheet.
struct sheet *comparison_sheet(const struct comparison *comparison, bool lists_all);
