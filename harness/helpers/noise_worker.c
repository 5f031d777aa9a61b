// The worker that `doctor` compares with itself: arithmetic and loads from a table in the cache.
#include "hot_path.h"

#define SLOTS 16384

HP_OPERATION(yardstick, c)
{
	static uint32_t table[SLOTS];
	uint32_t state = 1;
	HP_MEASURE(c) {
		for (int i = 0; i < 1000; i++) {
			state = state * 1664525 + 1013904223;
			table[(state >> 16) % SLOTS] += state;
		}
		HP_KEEP(&table[0]);
	}
}

HP_MAIN()
