// What bench, compare and merge do with their figures: files, the screen and the exit code.
#pragma once

#include "cli/common/arguments.h"
#include "model/comparison.h"
#include "store/result.h"

#include <jansson.h>

// clang-format off
#define OPTIONS_PUBLISH \
	{ "save", 0, "FILE", "Save the JSON, for compare, merge and history", NULL, false }, \
	{ "html", 0, "FILE", "Write the report as one web page, with plots", NULL, false }, \
	{ "markdown", 0, "FILE", "Write the report as Markdown", NULL, false }, \
	{ "comment", 0, "FILE", "Write it as a pull request's comment", NULL, false }, \
	{ "junit", 0, "FILE", "Write JUnit XML, a test for each case", NULL, false }, \
	{ "csv", 0, "FILE", "Write CSV, a line for each case", NULL, false }, \
	{ "benchmark-json", 0, "FILE", "Write Google Benchmark's JSON", NULL, false }
#define OPTION_ALL { "all", 0, NULL, "List the unchanged cases too, however many", NULL, false }
// clang-format on

// Call it before measuring. Refuses a path that cannot be written, two outputs on one path, and
// an export over an operand. It creates nothing.
struct error *publish_check(const struct arguments *arguments);

// The files that were asked for. The caller frees them.
char **publish_paths(const struct arguments *arguments);

// Each writes every file that was asked for, whole or not at all, whatever becomes of the others;
// prints the table or the JSON; and adds to GitHub's step summary. The error is the gate's (for a
// result, that a case failed), or else that of a file. A shard that was saved has no gate.
struct error *publish_result(const struct arguments *arguments, const struct result *result);
struct error *publish_comparison(const struct arguments *arguments, struct comparison *comparison);
// The same for a comparison that is evidence, and no gate. Its JSON gets the keys, and its report
// ends with the conclusion. It takes the outcome over, and gives it back or a file's error.
struct error *publish_finding(const struct arguments *arguments,
			      const struct comparison *comparison, json_t *keys,
			      const char *conclusion, struct error *outcome);
