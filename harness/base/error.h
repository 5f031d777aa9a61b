// Errors as values. A function that can fail returns one, or NULL; only main prints it.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>

// The values are the exit codes.
enum fault {
	FAULT_INPUT = 1,   // bad usage or input
	FAULT_MEASURE = 2, // could not measure, or could not keep the measurement
	FAULT_CHANGED = 3, // a regression or a changed answer
};

struct error {
	enum fault fault;
	char *message;
	char *hint;   // the remedy, or NULL
	bool is_skip; // a case declined to run, which need not fail a run of many
};

struct error *error_new(enum fault fault, const char *format, ...) G_GNUC_PRINTF(2, 3)
	__attribute__((returns_nonnull));
// Appends ": " and the text of errno. A full disk gets its hint.
struct error *error_errno(enum fault fault, const char *format, ...) G_GNUC_PRINTF(2, 3)
	__attribute__((returns_nonnull));

// A case declined to run, for that reason.
#define ERROR_SKIPPED "skipped: "
struct error *error_skip(const char *reason) __attribute__((returns_nonnull));

// These two return their first argument, and accept NULL.
struct error *error_hint(struct error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);
struct error *error_wrap(struct error *err, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Puts `with` for each `text` in its message and hint, as for a path that the user never typed.
struct error *error_replace(struct error *err, const char *text, const char *with);

struct error *error_copy(const struct error *err); // Accepts NULL.
void error_free(struct error *err);		   // Accepts NULL.
DEFINE_SCOPED(error, error_free)

// Returns the error of a call that fails.
#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *tried_ = (call);                                                     \
		if (tried_)                                                                        \
			return tried_;                                                             \
	} while (0)
