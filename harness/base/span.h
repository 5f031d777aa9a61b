// Finds the range that holds an address, among ranges that may overlap.
#pragma once

#include <glib.h>
#include <stdint.h>

// The first member of each element of the arrays below.
struct span {
	uint64_t start, end;
	size_t outer; // set by span_sort: 1 + the index of the last earlier span that ends later,
		      // or 0
};

// By start. Equal starts keep their order.
void span_sort(GArray *spans);

// Of the sorted spans that hold the address, the last one before `previous`, or the last of all
// if that is NULL. NULL when there are no more.
void *span_find(const GArray *spans, uint64_t address, const void *previous);
