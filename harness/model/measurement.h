// What was measured of one case. A figure that was not measured is NAN, and a text NULL.
// Every string here is interned (text_intern), so these structs copy freely.
#pragma once

#include "base/scoped.h"
#include "model/case.h"
#include "model/metric.h"
#include "model/profile.h"
#include "model/reported.h"

#include <math.h>

// One event's count over the measured iterations.
struct counter {
	const char *name;    // as perf spells it: "task-clock", "cycles"
	double total;	     // task-clock and cpu-clock are in ns
	const char *absence; // why `total` is NAN: "not supported", "not counted", "not permitted"
	double running;	     // the share of the time that it counted; under 1, `total` is scaled up
	bool user_only;	     // the kernel's part is missing from `total`
};

// How a profile was taken, and how complete it is.
struct sampling {
	enum profile_kind kind;
	const char *event; // "cycles", "cpu-clock", or another kind's name; NULL for no profile
	double frequency_hz;
	double iterations;
	uint64_t samples;
	uint64_t lost;
	uint64_t truncated;	  // samples whose stack stops short of the thread's entry
	uint64_t unnamed;	  // samples whose leaf has no name
	double unseen;		  // the share of CPU time spent in a kernel that may not be sampled
	const char *partial;	  // why only a part of the recording could be read; NULL if whole
	const char *source;	  // the name of the file, if another tool made it
	const char *other_events; // that were sampled too: "page-faults (12 samples), ..."
	bool lacks_stacks;	  // it was recorded with each sample's function alone
	uint64_t throttled;	  // how often the kernel paused the sampling, for its cost

	// Of another tool's file but a perf.data. It tells of no lost samples or short stacks, and
	// may count no samples at all.
	bool is_foreign;
	double total;		// of its own values, where those are not samples
	const char *total_unit; // "nanoseconds", "bytes", or as the file has it

	// Of a worker's wall profile, which then leaves out the other threads that were idle.
	int loop_thread; // 0 if there is none
	int idle_threads;
	// Of an allocation profile, where the allocator counts them all.
	double allocated_bytes, allocation_calls, unfreed_bytes;
};

#define SAMPLING_UNKNOWN                                                                           \
	((struct sampling){ .frequency_hz = NAN,                                                   \
			    .total = NAN,                                                          \
			    .iterations = NAN,                                                     \
			    .unseen = NAN,                                                         \
			    .allocated_bytes = NAN,                                                \
			    .allocation_calls = NAN,                                               \
			    .unfreed_bytes = NAN })

// The event of folded stacks, which tell neither what was lost nor what was cut short.
#define SAMPLING_FOLDED "folded stacks"
// That of a .nettrace, whose runtime samples a thread only where it can stop it.
#define SAMPLING_NETTRACE ".NET's profiler"

// An estimate, and the bounds that hold the truth with 95% confidence.
struct interval {
	double value, low, high;
};

#define INTERVAL_UNKNOWN ((struct interval){ NAN, NAN, NAN })
#define INTERVAL_ERROR 0.05 // the chance that one misses

// What a benchmark says that one iteration gets through.
struct processed {
	double bytes, items;
};

#define PROCESSED_UNKNOWN ((struct processed){ NAN, NAN })

#define MOST_REPEATS 6

// A metric's figure from each of several fresh processes.
struct repeats {
	double figures[MOST_REPEATS];
	size_t count;
};

// NAN is left out, and so is any figure after the last that fits.
void repeats_add(struct repeats *repeats, double figure);

// The share of the machine from which other programs' work is worth a warning.
#define NOTABLE_OTHER_LOAD 0.25

struct measurement {
	const char *operation;
	const char *alias; // what was typed for the operation, if that was an alias
	const char *scenario;
	GArray *params; // of struct param
	enum runtime runtime;
	bool discards_output; // a command whose stdout is /dev/null
	bool is_command;      // then start-up is part of every figure
	const char *input_digest;
	double input_bytes;
	const char *result_digest;
	int cpus;      // how many CPUs its loop was allowed
	int cpus_seen; // and how many it started on
	// A clause that says why its framework's own runner timed it, if that did.
	const char *framework_reason;
	double framework_ns_per_op;   // the second opinion
	const char *framework_remark; // a sentence, if that is missing or was overruled
	const char *note;	      // a sentence from its suite
	struct reported reported;

	double warm_up_ns;     // the longest, where several processes were measured
	bool is_unsteady;      // a warm-up reached its limit with the code still changing
	bool compiled_in_loop; // new code arrived inside a timed batch
	double iterations;
	double horizon_iterations; // that each process was timed over
	bool horizon_was_cut;	   // short of what was asked for
	double ns_per_op;
	double ns_per_op_low, ns_per_op_high; // its interval, where several processes were measured
	// Left out of that: the untimed work with its pauses, and the part of it that was
	// subtracted.
	double untimed_ns_per_op, pause_cost_ns_per_op;
	double contended; // the share of a profile's time in which others had its CPU
	// Others' share of the machine, if time spent waiting behind them could not be left out.
	double crowded;
	double gauge_ns; // the machine's speed beside those processes: see probe/calibration.h
	GArray *process_ns_per_op; // of double: a figure for each fresh process
	GArray *counters;	   // of struct counter, over `iterations`
	double handover_ns;	   // task-clock of an empty batch, which the counters include once
	struct processed processed;
	double allocations_per_op;
	double bytes_per_op;
	double collections_per_op; // of garbage
	double instructions_per_op;
	const char *instructions_source;      // "pmu" or "callgrind"
	struct repeats repeats[METRIC_COUNT]; // of this run; they are not saved
	double peak_rss_bytes;
	struct sampling sampling;

	const char *relative_to; // the operation that it took turns with, on the same scenario
	struct interval ratio;	 // its time over that one's
	const char *failure;	 // why it could not be measured
	bool is_skipped;	 // its worker declined to run, and that is no error
};

// Accepts NULL.
static inline bool measurement_has_failed(const struct measurement *measurement)
{
	return measurement && measurement->failure && !measurement->is_skipped;
}

#define TIMED_BY_FRAMEWORK "Its framework's own runner timed it, because "
#define ALL_SKIPPED "every case was skipped, so nothing was measured"

// With nothing measured yet. The case may be NULL.
struct measurement *measurement_new(const struct bench_case *bench_case);
struct measurement *measurement_copy(const struct measurement *measurement);
void measurement_free(struct measurement *measurement);
DEFINE_SCOPED(measurement, measurement_free)

// Takes in the peak memory of one more process.
void measurement_add_peak(struct measurement *measurement, double rss_bytes);

// The counter of that name, or NULL.
const struct counter *measurement_counter(const struct measurement *measurement, const char *name);

// The named counter's total divided by the iterations, or NAN.
double measurement_per_op(const struct measurement *measurement, const char *counter);

// What an iteration takes with its untimed work.
double measurement_whole_ns_per_op(const struct measurement *measurement);

// Whether so little work lies between its pauses that their cost hides a change in it.
bool measurement_is_swamped_by_pauses(const struct measurement *measurement);
#define SWAMPED_BY_PAUSES "the timed work between two pauses is too short to time well"
#define SWAMPED_REMEDY "prepare many inputs in one untimed block, and time them together"

// The CPU time of one iteration that the samples stand for, or NAN. A function's share of the
// samples, times this, is its cost in ns an iteration.
double measurement_sampled_ns_per_op(const struct measurement *measurement);
