// One metric of every case, over a folder of saved results. Strings are interned, and what was
// not measured is NAN or NULL.
#pragma once

#include "model/comparison.h"

enum history_order {
	HISTORY_BY_GIT,
	HISTORY_BY_DATE,
	HISTORY_BY_NAME,
	HISTORY_ORDER_COUNT,
};

// As JSON spells them.
extern const char *const history_order_names[HISTORY_ORDER_COUNT];

// One saved result.
struct history_entry {
	const char *file; // its name in the folder
	const char *commit;
	const char *date;
};

// A lasting change of level.
struct step {
	size_t from, to;      // the last figure of the old level, and the first of the new
	double before, after; // the levels' medians
	double change;	      // 0.2 is 20% more; INFINITY for more than a level of 0
	const char *reason;   // what else changed with it, such as the host; or NULL
};

struct series {
	const char *operation, *scenario;
	double *figures; // one for each entry; NAN where it lacks the case
	GArray *steps;	 // of struct step, oldest first
	struct step
		unconfirmed; // that the newest figure alone takes; its `to` is 0 if there is none
};

// A file in the folder that is no saved result.
struct history_skip {
	const char *file;
	const char *reason; // "a comparison"
};

struct history {
	const char *folder;
	enum metric metric;
	double threshold; // smaller steps are left out
	enum history_order order;
	GArray *entries; // of struct history_entry, oldest first
	GArray *series;	 // of struct series, in order of appearance; each has a figure
	GArray *skipped; // of struct history_skip
};

struct history *history_new(const char *folder, enum metric metric, double threshold);
void history_free(struct history *history);
DEFINE_SCOPED(history, history_free)

// Appends a series with no figures or steps. The entries must all be there.
void history_add_series(struct history *history, const char *operation, const char *scenario);

static inline const struct history_entry *history_entry(const struct history *history, size_t index)
{
	return &g_array_index(history->entries, struct history_entry, index);
}

static inline struct series *history_series(const struct history *history, size_t index)
{
	return &g_array_index(history->series, struct series, index);
}
