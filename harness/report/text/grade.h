// How far a profile can be trusted, and what would improve it. What is unknown is no finding.
#pragma once

#include "report/text/subject.h"

enum grade_level {
	GRADE_GOOD,
	GRADE_FAIR,
	GRADE_POOR,
};

struct finding {
	enum grade_level level;
	char *seen; // with its figure: "3.2% of the samples were lost (66)"
	const char *remedy;
};

struct grade {
	enum grade_level level; // that of the worst finding
	GArray *findings;	// of struct finding, worst first
};

struct grade *grade_new(const struct subject *subject);
void grade_free(struct grade *grade);
DEFINE_SCOPED(grade, grade_free)

const char *grade_name(enum grade_level level); // "good", "fair", "poor"

// Whether an iteration took so little time that GRADE_EMPTY_LOOP must be said beside the figure.
bool grade_loop_looks_empty(const struct measurement *measurement);
#define GRADE_MOSTLY_WAITING 0.5
#define GRADE_EMPTY_LOOP                                                                           \
	"as fast as an empty loop: the compiler may have removed or hoisted the work"

#define GRADE_COMPILED_IN_LOOP "the runtime compiled code inside the measured loop"

// The share of the elapsed time in which no thread was on a CPU, at least; 0 if it is small or
// not known.
double grade_off_cpu_share(const struct measurement *measurement);
// Whether its runtime allows --sample wall.
bool grade_can_sample_waits(const struct measurement *measurement);

#define GRADE_DISCARDED_OUTPUT                                                                     \
	"/dev/null, where grep and a few others stop early; see stdout = \"pipe\""
