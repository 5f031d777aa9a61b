// Counts, samples and reports one case.
#pragma once

#include "bench/project/project.h"
#include "store/result.h"

struct profile_request {
	struct project *project;
	const char *root; // the project's; NULL when the bundled suite serves
	const struct bench_case *bench_case;
	const char *typed_operation;
	enum profile_kind kind;
	uint64_t iterations; // 0 to size the loop
	const char *folder;
	const char *const *command_line;
};

// Fills the folder, and gives its result and a summary for the terminal. After a failure, what
// there is goes to <folder>.failed, and the folder is as it was.
struct error *profile_job_run(const struct profile_request *request, struct result **result,
			      GString *summary);
