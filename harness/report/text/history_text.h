// A history for the terminal: a sparkline for each case, then the steps.
#pragma once

#include "model/history.h"

void history_text_write(GString *out, const struct history *history);
