#include "base/span.h"

static struct span *span_at(const GArray *spans, size_t index)
{
	return (struct span *)(spans->data + index * g_array_get_element_size((GArray *)spans));
}

static int by_start(const void *left, const void *right)
{
	const struct span *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

// Of the first `count` spans, 1 + the index of the last that ends after the address; or 0.
static size_t last_ending_after(const GArray *spans, size_t count, uint64_t address)
{
	while (count && span_at(spans, count - 1)->end <= address)
		count = span_at(spans, count - 1)->outer;
	return count;
}

void span_sort(GArray *spans)
{
	g_array_sort(spans, by_start);
	for (guint i = 0; i < spans->len; i++)
		span_at(spans, i)->outer = last_ending_after(spans, i, span_at(spans, i)->end);
}

void *span_find(const GArray *spans, uint64_t address, const void *previous)
{
	size_t low = 0, high = spans->len;
	if (previous)
		low = high = ((const char *)previous - spans->data) /
			     g_array_get_element_size((GArray *)spans);
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (span_at(spans, middle)->start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	low = last_ending_after(spans, low, address);
	return low ? span_at(spans, low - 1) : NULL;
}
