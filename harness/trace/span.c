#include "trace/span.h"

static struct span *span_at(const GArray *spans, size_t index)
{
	return (struct span *)(spans->data + index * g_array_get_element_size((GArray *)spans));
}

static int by_start(const void *left, const void *right)
{
	const struct span *a = left, *b = right;
	return (a->start > b->start) - (a->start < b->start);
}

void span_sort(GArray *spans)
{
	g_array_sort(spans, by_start);
	uint64_t reach = 0;
	for (guint i = 0; i < spans->len; i++) {
		struct span *span = span_at(spans, i);
		reach = span->reach = MAX(reach, span->end);
	}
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
	while (low-- && span_at(spans, low)->reach > address)
		if (span_at(spans, low)->end > address)
			return span_at(spans, low);
	return NULL;
}
