// Changes of the kinds that fool a gate. Each file is built twice: HEAD is 0 for the base, and 1.
#pragma once

#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#ifndef HEAD
#define HEAD 0
#endif

struct change {
	const char *name;
	void (*step)(uint64_t iteration);
	void (*set_up)(void); // or NULL
};

// Each ends with a row that has no name.
extern const struct change late_changes[], surrounding_changes[], library_changes[];

// Sets it up. The name "list" prints every name, and exits.
const struct change *corpus_start(const char *name);

// Both take about a nanosecond for each step, and show apart in a profile.
void serve(uint64_t steps);
void tidy(uint64_t steps);

static inline void require(int holds)
{
	if (!holds)
		abort();
}

static inline uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000UL + now.tv_nsec;
}
