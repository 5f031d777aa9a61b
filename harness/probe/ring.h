// Reads a perf ring. libperf's own reader, before 6.8, cuts a record that wraps to 4,168 bytes.
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct ring {
	struct perf_event_mmap_page *page;
	uint64_t head;	 // as far as the last ring_refresh saw
	void *unwrapped; // room for one record; the owner frees it
};

// Takes in what the kernel has written since, and says whether there was any.
bool ring_refresh(struct ring *ring);

// The oldest record, whole and valid until ring_pop; NULL if there is none.
const struct perf_event_header *ring_peek(struct ring *ring);
void ring_pop(struct ring *ring, const struct perf_event_header *record);
