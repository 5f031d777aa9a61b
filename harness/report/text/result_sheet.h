// What `bench` shows.
#pragma once

#include "report/text/sheet.h"
#include "store/result.h"

// The caller owns the sheet.
struct sheet *result_sheet(const struct result *result);
