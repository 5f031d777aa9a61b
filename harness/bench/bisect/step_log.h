// What a bisection has measured so far. It is kept in the user's cache, so that the same command
// goes on where it was interrupted.
#pragma once

#include "model/measurement.h"

#include "base/error.h"

enum step_outcome {
	STEP_UNCHANGED,
	STEP_CHANGED,
	STEP_IN_DOUBT,
	STEP_HEAD_BROKEN, // it does not build or run, or lacks the case
	STEP_BASE_BROKEN,
};

// One commit against an earlier one.
struct step {
	enum step_outcome outcome;
	struct interval change;
	double threshold;
};

struct step_log;

// `question` is all that the steps depend on. With no cache to write to, the log is only in memory.
struct step_log *step_log_open(const char *question);
void step_log_close(struct step_log *log); // Accepts NULL.
DEFINE_SCOPED(step_log, step_log_close)

bool step_log_find(const struct step_log *log, const char *base, const char *head,
		   struct step *step);
// A NULL step forgets it.
void step_log_put(struct step_log *log, const char *base, const char *head,
		  const struct step *step);

size_t step_log_size(const struct step_log *log);
// The search is over, so the next one starts afresh.
void step_log_discard(struct step_log *log);
