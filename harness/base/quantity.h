// Numbers as people type them, and as they like to read them. No locale is involved.
#pragma once

#include "base/error.h"

#include <stdint.h>

#define QUANTITY_MOST_COUNT 1000000000000ULL

// The errors quote the text and show a valid form; the caller adds whose value it was.

// From 1 to QUANTITY_MOST_COUNT: 120000, 120_000, 120,000, 120k, 1.5M.
struct error *quantity_parse_count(const char *text, uint64_t *count);
// "2%" and "2 %" give 0.02. A bare number is ambiguous, and refused, unless it is 0.
struct error *quantity_parse_percent(const char *text, double *share);
// 250ms, 5s, 2m, 1h; a bare number is seconds. Above zero.
struct error *quantity_parse_duration(const char *text, uint64_t *ns);
// 512, 32K, 64M, 1GiB, in powers of 1024. Above zero.
struct error *quantity_parse_size(const char *text, uint64_t *bytes);

// Returned by value, so that `quantity_count(n).text` can be passed straight to printf.
// Each formatter gives "-" for NAN.
struct quantity_text {
	char text[48];
};

struct quantity_text quantity_count(double count);   // 120,000
struct quantity_text quantity_number(double value);  // 0.0123, 912.4, 12,345: four digits or more
struct quantity_text quantity_duration(double ns);   // 912.4 ns, 1.234 ms
struct quantity_text quantity_size(double bytes);    // 512 B, 1.5 MiB
struct quantity_text quantity_percent(double share); // 0.021 gives 2.1%

// The fewest digits that read back as the same finite value, for a program to read: 0.1, 1e+21.
struct quantity_text quantity_exact(double value);
