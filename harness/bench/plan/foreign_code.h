// Notices a case that loads changed code from outside its side: an editable install, a copy in
// site-packages, or one output of both builds. The sides would then always compare as the same.
#pragma once

#include "bench/plan/side.h"
#include "bench/plan/traced_run.h"

struct foreign_code;

// Once both sides are built. NULL if they are one folder, or if no process can be traced here.
// With `are_all_reached`, every case that is checked is known to meet some difference.
struct foreign_code *foreign_code_open(const struct comparison_side sides[SIDES],
				       bool are_all_reached);
void foreign_code_close(struct foreign_code *foreign); // Accepts NULL.
DEFINE_SCOPED(foreign_code, foreign_code_close)

// An error that names the file, and sets `at_fault`. If HEAD's trace is NULL, it is taken to use
// the same files outside its folder as BASE.
struct error *foreign_code_check(const struct foreign_code *foreign,
				 const struct open_trace *const traces[SIDES], enum side *at_fault);

// Whether a longer run of BASE might load such code: some lies where it has looked for code, or it
// has yet to meet its difference.
bool foreign_code_is_in_reach(const struct foreign_code *foreign, const struct open_trace *trace);
