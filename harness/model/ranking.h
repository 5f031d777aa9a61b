// Where a profile's weight lies. Each list has the heaviest first, leaves out what weighs
// nothing, and is the caller's to unref. In a total, recursion counts once.
#pragma once

#include "model/call_tree.h"

struct ranked_function {
	uint32_t function;
	uint64_t self, total;
	GArray *inlined; // of struct ranked_function: what was inlined into it, at any depth; or
			 // NULL
};

// Real functions, by self weight. As in perf, that includes the code inlined into them; the
// self weight of an inlined function is its own code's alone.
GArray *ranking_functions(const struct profile *profile);

struct ranked_line {
	uint32_t function; // the innermost, which may have been inlined
	const char *file;
	uint32_t line;
	uint64_t self;
};

// The frame whose line stands for a stack: its own, or where code with no lines was inlined.
uint32_t ranking_line_node(const struct profile *profile, uint32_t node);
// Samples with no known line are left out.
GArray *ranking_lines(const struct profile *profile);

// The indices (uint32_t) of the calls at which stacks end, by self weight.
GArray *ranking_paths(const struct call_tree *tree);

struct ranked_thread {
	uint32_t thread;
	uint64_t samples, weight;
};

GArray *ranking_threads(const struct profile *profile);
