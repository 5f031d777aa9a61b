// What every unit test includes. Tests run in the repository's root.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

// Each frees the error.
#define assert_ok(call) support_assert_ok((call), __FILE__, __LINE__)
#define assert_error(call, part) support_assert_error((call), (part), __FILE__, __LINE__)

#define assert_contains(text, part) support_assert_contains((text), (part), __FILE__, __LINE__)
// Unlike cmocka's own, this keeps a double's precision, and fails on NAN.
#define assert_near(value, expected, tolerance)                                                    \
	support_assert_near((value), (expected), (tolerance), __FILE__, __LINE__)

void support_assert_ok(struct error *err, const char *file, int line);
// `part` may be in the message or in the hint.
void support_assert_error(struct error *err, const char *part, const char *file, int line);
void support_assert_contains(const char *text, const char *part, const char *file, int line);
void support_assert_near(double value, double expected, double tolerance, const char *file,
			 int line);

// A new folder, removed when the test program ends.
const char *support_folder(void);
// Writes a file below a folder, making the folders between. The path stays valid.
const char *support_write(const char *folder, const char *name, const char *text);
