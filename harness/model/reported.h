// A benchmark's own counters, as some brief runs of its framework's runner gave them. The runs
// differ in length, which tells a figure of the code from one of the run.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define REPORTED_RUNS 5

struct reported_value {
	const char *name, *text; // interned; `text` is NULL for a number
	double number;		 // NAN for a text, and where it is not finite
};

struct reported_run {
	double iterations;
	const struct reported_value *values; // from reported_intern
};

// It copies freely. With no runs, nothing is known: not even that there are no counters.
struct reported {
	struct reported_run runs[REPORTED_RUNS];
	size_t count;
};

// A copy that lasts as long as the runner, and ends with a value that has no name.
const struct reported_value *reported_intern(const struct reported_value *values, size_t count);

// A run after the last that fits is left out.
void reported_add(struct reported *reported, struct reported_run run);

// The counters of any run of the two, in order. `other` may be NULL. The caller unrefs it.
GPtrArray *reported_names(const struct reported *reported, const struct reported *other);

// What the runs show of one counter.
struct reported_range {
	size_t present;	  // how many have it
	bool is_steady;	  // all have it, with one value
	bool is_total;	  // it is in proportion to the iterations, and the range is for one
	double low, high; // NAN unless it is always a number
	const char *text; // of the first that has it
};

struct reported_range reported_range(const struct reported *reported, const char *name);

struct reported_change {
	const char *name;
	struct reported_range base, head;
};

// The differences that neither noise nor the length of a run explains, as struct reported_change.
// `were_in_turns` says that the machine was the same for both. The caller unrefs it.
GArray *reported_changes(const struct reported *base, const struct reported *head,
			 bool were_in_turns);

// Whether more runs of each, in turns, could show a change.
bool reported_may_change(const struct reported *base, const struct reported *head);
