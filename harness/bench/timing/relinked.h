// A case's program, and the project's libraries that it loads, linked again in another order.
#pragma once

#include "bench/worker/launch.h"

// It points into itself, so it must stay where it is.
struct relinked {
	struct launch *launch;
	struct bench_case bench_case;
	struct program program;
	char **run;
};

// Whether the launch names a program in its project that is machine code.
bool relinked_has_code(const struct launch *launch);

// The same seed gives two builds much the same order. An error is a clause. Clean up in any case.
struct error *relinked_open(const struct launch *launch, unsigned seed, struct relinked *relinked);
void relinked_cleanup(struct relinked *relinked); // Accepts a zeroed one.
