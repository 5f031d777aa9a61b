// The lines that pass between the runner and a worker. docs/workers.md is the specification.
#pragma once

#include "base/error.h"
#include "model/measurement.h"

#define PROTOCOL_VERSION 1
#define PROTOCOL_LONGEST_LINE (1 << 16)

// What a worker says of one batch. An optional figure that it left out is NAN.
struct batch {
	uint64_t iterations;
	double elapsed_ns;
	double cpu_ns;		// of all its threads, and of children that ended
	double thread_cpu_ns;	// of the thread that ran the loop
	double waited_ns;	// that this thread was ready to run, and had no CPU
	double blocked;		// how often it slept
	double peak_rss_bytes;	// of the programs that a launcher ran
	double allocated_bytes; // on a runtime's own heap
	double allocations;	// likewise
	double collections;
	double compiled;	 // above 0 if new code has arrived since the batch before
	double serial;		 // above 0 if any other threads were only its runtime's
	double faults, switches; // of all its threads, and of children that ended

	// The figures above leave the pauses out. These are 0 if there were none.
	double pauses;
	double untimed_ns;    // the rest of the batch's time
	double pause_cost_ns; // the part of that which the runner took out of `elapsed_ns`
};

// A part of a batch between two pauses, on CLOCK_MONOTONIC.
struct stretch {
	uint64_t from_ns, to_ns;
};

enum message_kind {
	MESSAGE_HELLO,
	MESSAGE_READY,
	MESSAGE_DONE,
	MESSAGE_RESULT,
	MESSAGE_END,
	MESSAGE_FAIL,
	MESSAGE_WRONG,
	MESSAGE_TIMED,
	MESSAGE_SKIP,
};

struct message {
	enum message_kind kind;
	struct batch batch;	// MESSAGE_DONE, less `iterations`
	struct stretch stretch; // MESSAGE_TIMED
	double step;		// MESSAGE_READY: every batch must be a multiple of it
	double traces; // MESSAGE_READY: above 0 if it wants to know which batches are sampled
	double quick;  // likewise, for those whose heap figures are not needed
	double stays;  // likewise, if it can stay for another case
	double pid;    // MESSAGE_READY: the process that runs the loop
	struct processed processed; // MESSAGE_END
	const char *data;	    // the text of a failure, or a part of the result; in the line
	size_t size;
};

// Parses a line, less its newline, in place.
struct error *protocol_parse(char *line, struct message *message);
const char *protocol_word(enum message_kind kind);

// The lines that tell a worker its case. `input_path` may be NULL. The caller frees them.
char *protocol_describe_case(const struct bench_case *bench_case, const char *input_path,
			     bool wants_result, bool stays);
