// The byte classes that reading and writing strings share.
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

// The length of the well-formed UTF-8 sequence of two to four bytes at `at`, or 0.
// The ranges are those of RFC 3629, section 4.
static inline size_t utf8_length(const char *at, const char *end)
{
	const unsigned char *bytes = (const unsigned char *)at;
	unsigned lead = bytes[0];
	size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
	if (lead < 0xc2 || lead > 0xf4 || (size_t)(end - at) < length)
		return 0;
	unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
	if (bytes[1] < low || bytes[1] > high)
		return 0;
	for (size_t i = 2; i < length; i++)
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
	return length;
}

// Passes ASCII that a JSON string holds as it is: all but quotes, backslashes and controls.
static inline const char *skip_plain_ascii(const char *at, const char *end)
{
	const uint64_t each = 0x0101010101010101;
	for (; end - at >= 8; at += 8) {
		uint64_t word;
		memcpy(&word, at, 8);
		word = le64toh(word);
		// A borrow can mark a byte wrongly, but only after one that is marked rightly.
		uint64_t marks = word | (word - each * ' ') | ((word ^ each * '"') - each) |
				 ((word ^ each * '\\') - each);
		marks &= each * 0x80;
		if (marks)
			return at + __builtin_ctzll(marks) / 8;
	}
	while (at < end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
		at++;
	return at;
}
