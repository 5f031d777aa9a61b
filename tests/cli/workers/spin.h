// Work whose cost is in proportion to `steps`, and that lands in the function that asks for it.
#pragma once

#include <hot_path.h>

#define NOT_INLINED __attribute__((noinline))

#define SPIN(steps)                                                                                \
	do {                                                                                       \
		uint64_t state = 1;                                                                \
		for (int step = 0; step < (steps); step++) {                                       \
			state = state * state + 12345;                                             \
			__asm__ __volatile__("" : "+r"(state));                                    \
		}                                                                                  \
	} while (0)
