// The processes of builds: their environment, and the wait for them.
#pragma once

#include "bench/project/project.h"

struct build {
	struct project *project;
	const struct program *program; // NULL if the side has nothing to build
	const char *adapter_line;      // of a suite: runs in place of the program's own
	uint64_t listing_timeout_ns;   // of a suite: see run_listing in adapters/common.sh
	const char *wanted, *unwanted; // likewise, or NULL: see docs/architecture.md
	struct error *err;	       // the outcome, which the caller owns
};

// Runs one build, or two at once, and sets each one's `err`. The caller holds their locks. make is
// told to remake everything if `remakes_all`, and after a build that was killed.
void build_process_run(struct build *builds, size_t count, bool remakes_all);
