// What `compare` shows.
#pragma once

#include "model/comparison.h"
#include "report/text/sheet.h"

// The caller owns the sheet.
struct sheet *comparison_sheet(const struct comparison *comparison);
