// --set name=value.
#pragma once

#include "base/error.h"
#include "model/case.h"

// Points *bench_case at a copy with the overrides applied, unless there are none. `blocks` gets
// the memory, for g_free. A value must suit its parameter's declared type; the last one wins.
struct error *override_apply(const char *const *overrides, GPtrArray *blocks,
			     const struct bench_case **bench_case);

// A typed value as a parameter of that type spells it, interned; NULL if it is no such value.
const char *override_spelling(enum param_type type, const char *text);
