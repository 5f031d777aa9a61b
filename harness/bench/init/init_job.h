// Makes the current folder a project, or adds what its project lacks. It replaces nothing.
#pragma once

#include "bench/init/starter.h"
#include "bench/init/workflow.h"

#include <stdbool.h>

enum init_action {
	INIT_WROTE,
	INIT_EXTENDED,
	INIT_KEPT,
};

// Its strings are interned.
struct init_file {
	const char *path; // from the current folder
	enum init_action action;
	const char *purpose;
};

struct init_outcome {
	GArray *files;	     // struct init_file
	GPtrArray *warnings; // what the user should see to
	bool lacks_runner;   // the workflow was written, and needs INIT_SUBMODULE to be added
	bool has_case;	     // the project now declares the starter's operation on STARTER_SCENARIO
};

// It adds the starter's worker, and `suites` as a scenario file; either may be NULL. After an
// error, the folder is as it was.
struct error *init_job_run(const struct starter *starter, const char *suites,
			   struct init_outcome *outcome);
void init_outcome_cleanup(struct init_outcome *outcome); // Accepts a zeroed one.
