// What changed between two sides. As in a measurement, strings are interned, and what was not
// measured is NAN or NULL.
#pragma once

#include "model/host.h"
#include "model/measurement.h"
#include "model/profile.h"
#include "model/shard.h"

enum verdict {
	VERDICT_SAME,
	VERDICT_SLOWER,
	VERDICT_FASTER,
	VERDICT_INCONCLUSIVE,
	VERDICT_CHANGED_RESULT,
	VERDICT_ADDED,
	VERDICT_REMOVED,
	VERDICT_FAILED,
	VERDICT_SKIPPED,
	VERDICT_COUNT,
};

enum side {
	BASE,
	HEAD,
	SIDES,
};

static inline enum side side_other(enum side side)
{
	return side == BASE ? HEAD : BASE;
}

// As the command line and JSON spell them.
extern const char *const verdict_names[VERDICT_COUNT];
extern const char *const side_names[SIDES];

enum yes_or_no {
	NOT_KNOWN,
	KNOWN_NO,
	KNOWN_YES,
};

#define MOST_THROUGH 3

struct culprit {
	const char *function;
	double gain; // in an iteration; negative where it was saved
	enum metric metric;
	const char *wait; // the frame of the wait that most of the gain is in, or NULL
	// In HEAD, from the project's folder: the edited line behind the gain, or else the line
	// that gained most. Or NULL and 0.
	const char *file;
	int line;
	enum yes_or_no in_diff; // whether the change touched the function
	// The unchanged functions below it in which the gain was spent, most first, up to a NULL.
	const char *through[MOST_THROUGH + 1];
	const char *type; // that most of a gain in allocations is of, or NULL
	// For an unchanged function: the edited constant or type that it uses. Or NULL and 0.
	const char *definition_file;
	int definition_line;
};

// A line of a culprit's source, as each side has it.
struct paired_line {
	const char *function, *file;
	int lines[SIDES]; // 0 on a side that lacks it
	const char *texts[SIDES];
	double costs[SIDES]; // in an iteration, by the culprit's metric
};

// The method for two profiles of no case, which have no figure per iteration.
#define METHOD_SHARES "shares"

// The outcome for a metric after the first.
struct other_metric {
	bool is_compared;
	enum verdict verdict;
	struct interval change;
	const char *method;
};

struct case_change {
	const char *operation, *scenario;
	struct measurement *sides[SIDES]; // owned; NULL for a side that lacks the case
	enum verdict verdict;
	struct interval change; // 0.021 is 2.1% more; INFINITY for more than a base of 0
	// If that is the interval of the horizon's first tenth: the upper bound over all of it. Or
	// NAN.
	double late_high;
	const char *reason; // may have several lines
	double threshold;
	double loosened_from; // BASE's threshold, if that was tighter
	bool accepted;
	// How the interval was had: "turns", "solo", "framework", "stored", "exact", "pmu" or
	// "callgrind".
	const char *method;
	int pairs;
	int layouts;	     // of its code, that its figures are from; 0 where code has none
	bool is_layout_only; // the builds showed a change that other layouts do not
	struct other_metric others[METRIC_COUNT];
	bool became_unsteady; // HEAD's answer varies from run to run, and BASE's does not
	bool leaves_nothing;  // it is gone or skipped, and no other case was compared
	// The benchmark's own code, data or declared work differs between the sides.
	bool benchmark_changed;
	const char *benchmark_note; // then a line that says how, and what each side ran

	GArray *culprits; // of struct culprit; for each metric, most in its direction first
	GArray *listing;  // of struct paired_line, for the culprits that have a line
	// Owned, where both sides were sampled, and weighed by the first metric. For time, with the
	// ns an iteration that each stands for.
	struct profile *profiles[SIDES];
	double sampled_ns_per_op[SIDES];
	const char *stacks_folder; // where they are kept
};

struct comparison {
	struct {
		const char *label; // as typed: "main", "results/base.json"
		const char *commit;
		struct host host;
	} sides[SIDES];
	const char *date;
	enum metric metric;
	bool strict;
	bool is_gate;	  // false for one operation against another, which always exits 0
	bool is_complete; // false if a signal or the time limit cut the run short
	struct shard shard;
	GPtrArray *cases; // owns its struct case_change
};

// Inconclusive, with nothing measured.
struct case_change *case_change_new(const char *operation, const char *scenario);
void case_change_free(struct case_change *change);
// Whether either side's time holds much waiting behind other programs. It must have both sides.
bool case_change_had_other_load(const struct case_change *change);
// The iterations of each process that both sides were timed over, or NAN.
double case_change_horizon(const struct case_change *change);
// The case as if that other metric were the first. It borrows from the change.
struct case_change case_change_view(const struct case_change *change, enum metric metric);
// Takes back a view's outcome and reason.
void case_change_keep_view(struct case_change *change, enum metric metric,
			   const struct case_change *view);
// Its own verdict, unless that of another metric is worse for a gate.
enum verdict case_change_worst_verdict(const struct case_change *change);
// NULL if it has none in that metric.
const struct culprit *case_change_first_culprit(const struct case_change *change,
						enum metric metric);
// The least change that counts in that metric: for memory, it is never under 1 MiB.
double case_change_threshold(const struct case_change *change, enum metric metric);
// Whether it is `skipped` although no benchmark asked for that, as when the time ran out.
bool case_change_is_unmeasured(const struct case_change *change);
// Whether a view is inconclusive, with an estimate that is too large to pass.
#define SUSPECT_THRESHOLDS 5
bool case_change_is_suspect(const struct case_change *view, enum metric metric);
// A view's verdict for people: only a time is "slower", and a count is "higher".
const char *case_change_word(const struct case_change *view, enum metric metric);
// As reported_changes. It is empty unless both sides have the case.
GArray *case_change_reported(const struct case_change *change);
// Adds a sentence to the reason.
void case_change_explain(struct case_change *change, const char *format, ...) G_GNUC_PRINTF(2, 3);
// Gives the verdict and its reason if a side was skipped, and says whether it did. BASE may be
// NULL.
bool case_change_settle_skip(struct case_change *change);

// Dated now; a gate on time, with no cases and unknown hosts.
struct comparison *comparison_new(void);
void comparison_free(struct comparison *comparison);
DEFINE_SCOPED(comparison, comparison_free)

// A measurement's figure per iteration, or NAN. Accepts NULL.
double metric_of(enum metric metric, const struct measurement *measurement);
double *metric_in(enum metric metric, struct measurement *measurement); // Where it is kept.

// What the whole of a side's profile stands for in an iteration.
double case_change_sampled_per_op(const struct case_change *change, enum metric metric,
				  enum side side);

// Whether BASE has none of HEAD's cases. A shard cannot tell.
bool comparison_is_of_new_cases(const struct comparison *comparison);
#define NOTHING_COMPARED                                                                           \
	"Nothing was compared, because base has none of these cases. To run today's benchmarks "   \
	"on "                                                                                      \
	"it, give --current-benchmarks; any outside scenarios/ must be in the setting "            \
	"benchmark_files."

// The case's view for any metric, the first too. False if it was not compared on that one.
bool comparison_view(const struct comparison *comparison, const struct case_change *change,
		     enum metric metric, struct case_change *view);
// The view that is worst for the gate, and its metric.
enum metric comparison_worst_view(const struct comparison *comparison,
				  const struct case_change *change, struct case_change *view);

// Sets what only all the cases together can tell. Call it before asking for their exit codes.
void comparison_conclude(struct comparison *comparison);
// The exit code that one metric of a case calls for. A failure is never accepted.
int comparison_metric_code(const struct comparison *comparison, const struct case_change *change,
			   enum metric metric);
// The highest of those.
int comparison_case_code(const struct comparison *comparison, const struct case_change *change);
// Whether it passes only because it was accepted.
bool comparison_excuses(const struct comparison *comparison, const struct case_change *change);
// "7 same, 3 slower (1 accepted)", of the cases with that exit code or more. The caller frees it.
char *comparison_count(const struct comparison *comparison, int least_code);
// The gate's outcome: NULL if it passes, or an error of one line that counts what stopped it.
struct error *comparison_gate(const struct comparison *comparison);
#define CUT_SHORT "The run was cut short. The same compare command goes on where it stopped."

// The highest upper bound of the first metric among the measured cases that pass unaided. INFINITY
// if one of them has none, and NAN if there is no such case.
double comparison_resolution(const struct comparison *comparison);
