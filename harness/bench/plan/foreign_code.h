// Notices a side that loads the project's code from another copy of it, as an editable install or
// an absolute search path makes both sides do. They would then always compare as the same.
#pragma once

#include "bench/plan/side.h"
#include "bench/worker/launch.h"

struct foreign_watch;

// Starts to watch the other copy: the work tree for a checkout, or else the other side's folder.
// NULL if there is none, or it cannot be watched.
struct foreign_watch *foreign_watch_start(const struct comparison_side sides[SIDES],
					  enum side side);
void foreign_watch_close(struct foreign_watch *watch); // Accepts NULL.
DEFINE_SCOPED(foreign_watch, foreign_watch_close)

// Call it once the launch has run. An error if that loaded code there which differs from its own.
struct error *foreign_watch_check(struct foreign_watch *watch, const struct launch *launch);
