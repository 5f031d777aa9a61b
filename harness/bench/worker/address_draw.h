// What the runner tells helpers/addresses.c.
#pragma once

// "GAP HEAP PADDING": the bytes to leave above all mappings, and the heap's place in its range.
#define ADDRESS_VARIABLE "HOT_PATH_ADDRESSES"
#define ADDRESS_GAP_NAME "hot-path-gap"
#define ADDRESS_GAP_RANGE (256L << 20)
#define ADDRESS_HEAP_RANGE (32L << 20)
