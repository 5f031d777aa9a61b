// What a host allows and how noisy it is. Nothing here changes a setting.
#pragma once

#include "base/error.h"
#include "model/host.h"
#include "model/measurement.h"

enum check_status {
	CHECK_OK,
	CHECK_WARNING,
	CHECK_UNKNOWN, // the host does not tell
};

// Strings are interned.
struct check {
	const char *name;
	enum check_status status;
	const char *detail;
	const char *fix; // NULL unless it is a warning
};

struct doctor_report {
	struct host host;
	GArray *checks; // of struct check
	// From a comparison of identical code. NAN if that failed, which is then a check.
	struct interval change;
	double resolution; // the least change whose interval would have left out zero
	int pairs;
};

// Compares for up to `budget_ns`. An error only if interrupted.
struct error *doctor_run(uint64_t budget_ns, struct doctor_report *report);
void doctor_report_cleanup(struct doctor_report *report);
