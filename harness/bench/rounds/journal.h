// The jobs that a comparison has finished, kept so that the same command can go on after a stop.
#pragma once

#include "bench/rounds/job.h"

struct journal;

// `question` holds all that the jobs depend on, but for fingerprint_surroundings and the contents
// of `folders`, which end with NULL. Those are read only around a stop, less the files that
// `ignored` names. Gives NULL if there is no cache, or another runner is asking the same question.
struct journal *journal_open(const char *question, const char *const *folders,
			     const char *const *ignored);
// A complete one is removed, since a finished run is never reused. Accepts NULL.
void journal_close(struct journal *journal, bool is_complete);

// The next job of the earlier run; false after the last. Read them all before adding any. These
// accept NULL too.
bool journal_read(struct journal *journal, struct job *job);
void journal_add(struct journal *journal, const struct job *job);
