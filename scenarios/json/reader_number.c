#include "reader.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A number as written. A part that it lacks is empty.
struct number {
	bool negative, negative_exponent;
	struct string whole, fraction, exponent;
};

static inline bool accept_byte(const char **at, const char *end, char byte)
{
	bool there = *at < end && **at == byte;
	*at += there;
	return there;
}

static inline bool take_digits(const char **at, const char *end, struct string *digits)
{
	const char *start = *at;
	while (*at < end && **at >= '0' && **at <= '9')
		++*at;
	*digits = (struct string){ start, *at - start };
	return digits->size;
}

__attribute__((always_inline)) static inline bool take_number(struct reader *reader,
							      struct number *number)
{
	reader_peek(reader);
	const char *at = reader->at, *end = reader->end;
	*number = (struct number){ .negative = accept_byte(&at, end, '-') };
	bool valid = take_digits(&at, end, &number->whole) &&
		     (number->whole.size == 1 || *number->whole.bytes != '0');
	if (accept_byte(&at, end, '.'))
		valid &= take_digits(&at, end, &number->fraction);
	if (accept_byte(&at, end, 'e') || accept_byte(&at, end, 'E')) {
		if (!accept_byte(&at, end, '+'))
			number->negative_exponent = accept_byte(&at, end, '-');
		valid &= take_digits(&at, end, &number->exponent);
	}
	reader->at = at;
	if (!valid)
		reader_fail(reader, "expected a number");
	return valid;
}

// Appends digits to *value. False on overflow.
static inline bool accumulate(uint64_t *value, struct string digits)
{
	for (size_t i = 0; i < digits.size; i++)
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, (unsigned)(digits.bytes[i] - '0'), value))
			return false;
	return true;
}

size_t reader_skip_number(struct reader *reader)
{
	reader_peek(reader);
	const char *start = reader->at;
	struct number number;
	return take_number(reader, &number) ? reader->at - start : 0;
}

// An integer from -below to above, in two's complement.
static uint64_t read_integer(struct reader *reader, uint64_t below, uint64_t above)
{
	struct number number;
	uint64_t size = 0;
	if (!take_number(reader, &number))
		return 0;
	if (number.fraction.size || number.exponent.size)
		reader_fail(reader, "expected an integer");
	else if (!accumulate(&size, number.whole) || size > (number.negative ? below : above))
		reader_fail(reader, "integer out of range");
	else
		return number.negative ? -size : size;
	return 0;
}

int32_t reader_int32(struct reader *reader)
{
	return (int32_t)read_integer(reader, (uint64_t)INT32_MAX + 1, INT32_MAX);
}

int64_t reader_int64(struct reader *reader)
{
	return (int64_t)read_integer(reader, (uint64_t)INT64_MAX + 1, INT64_MAX);
}

uint64_t reader_uint64(struct reader *reader)
{
	return read_integer(reader, 0, UINT64_MAX);
}

// strtod wants the locale's decimal point, so it gets 1.25 with none, as 125e-2.
static double convert_slowly(struct reader *reader, const struct number *number, int64_t power)
{
	enum {
		POWER_SIZE = sizeof "e-9223372036854775808"
	};
	size_t digits = number->whole.size + number->fraction.size;
	char *text = arena_take(reader->arena, digits + POWER_SIZE);
	if (!text) {
		reader_fail(reader, "out of memory");
		return 0;
	}
	memcpy(text, number->whole.bytes, number->whole.size);
	if (number->fraction.size)
		memcpy(text + number->whole.size, number->fraction.bytes, number->fraction.size);
	snprintf(text + digits, POWER_SIZE, "e%" PRId64, power);
	double value = strtod(text, NULL);
	if (isinf(value))
		reader_fail(reader, "number out of range");
	return value;
}

double reader_double(struct reader *reader)
{
	static const double tens[] = { 1e0,  1e1,  1e2,	 1e3,  1e4,  1e5,  1e6,	 1e7,
				       1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
				       1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };
	struct number number;
	if (!take_number(reader, &number))
		return 0;

	// No text in memory has enough digits to bring a larger exponent back in range.
	const uint64_t huge = UINT64_C(1) << 60;
	uint64_t exponent = 0, digits = 0;
	if (!accumulate(&exponent, number.exponent) || exponent > huge)
		exponent = huge;
	int64_t power = (int64_t)exponent * (number.negative_exponent ? -1 : 1) -
			(int64_t)number.fraction.size;

	// When both operands are exact, one operation rounds correctly (Clinger, 1990).
	double value;
	if (accumulate(&digits, number.whole) && accumulate(&digits, number.fraction) &&
	    digits <= UINT64_C(1) << 53 && power >= -22 && power <= 22)
		value = power < 0 ? (double)digits / tens[-power] : (double)digits * tens[power];
	else
		value = convert_slowly(reader, &number, power);
	return number.negative ? -value : value;
}
