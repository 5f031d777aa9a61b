#include "probe/ring.h"

#include <glib.h>
#include <string.h>

bool ring_refresh(struct ring *ring)
{
	uint64_t before = ring->head;
	ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
	return ring->head != before;
}

const struct perf_event_header *ring_peek(struct ring *ring)
{
	uint64_t tail = ring->page->data_tail, size = ring->page->data_size;
	if (tail == ring->head)
		return NULL;
	const char *data = (const char *)ring->page + ring->page->data_offset;
	// Records are multiples of 8 bytes, so a header never wraps.
	const struct perf_event_header *record = (const void *)(data + tail % size);
	uint64_t before_end = size - tail % size;
	if (record->size <= before_end)
		return record;

	if (!ring->unwrapped)
		ring->unwrapped = g_malloc(UINT16_MAX);
	memcpy(ring->unwrapped, record, before_end);
	memcpy((char *)ring->unwrapped + before_end, data, record->size - before_end);
	return ring->unwrapped;
}

void ring_pop(struct ring *ring, const struct perf_event_header *record)
{
	__atomic_store_n(&ring->page->data_tail, ring->page->data_tail + record->size,
			 __ATOMIC_RELEASE);
}
