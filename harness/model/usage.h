// What each process of a trace used. Strings are interned, and what the trace lacks is NAN.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>
#include <stdint.h>

#define USAGE_UNKNOWN_NAME "Unknown"

struct usage_row {
	const char *name;
	int32_t pid; // 0 in a row that adds up several processes
	double cpu_ns;
	double context_switches;
	double *counters; // one for each of the usage's
};

struct usage {
	GPtrArray *counters;	  // their names
	int cycles, instructions; // positions in `counters`, or -1
	GArray *rows;		  // of struct usage_row
	const char *cpu_source;	  // how CPU time was had, as a phrase; NULL if it was not
	bool lacks_kernel_time;	  // CPU time is from samples of user space alone
	uint64_t lost;
	const char *partial; // why not all of the trace could be read, or NULL
};

struct usage *usage_new(void);
void usage_free(struct usage *usage);
DEFINE_SCOPED(usage, usage_free)

// Adds a row of zeros, once the counters are known, and gives its position.
guint usage_add_row(struct usage *usage, const char *name, int32_t pid);

static inline struct usage_row *usage_row(const struct usage *usage, guint position)
{
	return &g_array_index(usage->rows, struct usage_row, position);
}

// Drops the rows that are known to be under that CPU time, and says how many.
guint usage_drop_under(struct usage *usage, double cpu_ns);
void usage_sort_busiest_first(struct usage *usage);
// Adds up the rows of each name, and sorts them without regard to case.
void usage_group_by_name(struct usage *usage);
