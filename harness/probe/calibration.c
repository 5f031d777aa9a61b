#include "probe/calibration.h"

#include "base/clock.h"

#define STEPS 100000

__attribute__((aligned(64))) double calibration_read_ns(void)
{
	uint64_t a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8,
		 start_ns = clock_thread_ns();
	for (uint64_t step = 0; step < STEPS; step++) {
		a += step, b ^= step, c -= step, d |= step, e += step, f ^= step, g -= step,
			h &= step;
		__asm__ __volatile__(""
				     : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f),
				       "+r"(g), "+r"(h));
	}
	return (double)(clock_thread_ns() - start_ns);
}
