// The options that compare and bisect share.
#pragma once

#include "bench/compare/compare_job.h"
#include "cli/common/matrix_options.h"

// clang-format off
#define OPTIONS_COMPARE \
	{ "threshold", 0, "PERCENT", "The smallest change that matters (2%)", \
	  "compare.threshold", false }, \
	{ "budget", 0, "TIME", "The most to spend timing a case (as needed)", \
	  "compare.budget", false }, \
	{ "jobs", 0, "N", "How many pairs to run at once (one for each core)", \
	  "compare.jobs", false }, \
	OPTION_HORIZON("compare"), \
	{ "schedule", 0, "SCHEDULE", "auto, turns, or solo: one process at a time (auto)", \
	  "compare.schedule", false }, \
	{ "metric", 0, "METRICS", "Any of time,instructions,allocations,bytes,memory", \
	  NULL, false }, \
	{ "current-benchmarks", 0, NULL, "Run the work tree's benchmarks on each revision", \
	  NULL, false }, \
	{ "changed-only", 0, NULL, "Do not time a case that runs and reads the same files", \
	  NULL, false }, \
	OPTION_SET, \
	OPTION_RECORDS, \
	OPTION_TIMEOUT
// clang-format on

// What those say, less the metrics. It borrows from its arguments.
struct compare_request compare_options_request(const struct arguments *arguments,
					       const struct settings *settings, char **overrides);

// The overlay for side_open_commit, or NULL without --current-benchmarks. The caller frees it.
struct error *compare_options_overlay(const struct arguments *arguments, char ***overlay);
