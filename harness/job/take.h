// What every recording does, whichever sampler makes it: it has a folder and a target, runs until
// it is stopped, and sees its command out.
#pragma once

#include "job/guest.h"
#include "job/record_job.h"
#include "store/artifact.h"

struct take {
	const struct record_request *request;
	struct artifact *artifact;
	const char *folder; // the hidden one
	struct quarry quarry;
	struct guest *guest;	// NULL unless the target is a command
	const char *stopped_by; // "duration", "enter", "signal" or "exit"
};

// Attaches, or holds the command before its exec. Call take_cleanup even after an error.
struct error *take_open(const struct record_request *request, bool suspends_dotnet,
			struct take *take);
void take_cleanup(struct take *take);

// Says that it is recording, and returns once it is stopped. The pump is run whenever its
// descriptor is readable, and at least every `tick_ns`.
struct error *take_run(struct take *take, struct pump pump, uint64_t tick_ns);

// Ends a command, and says how it ended in `ending` and in *how, which the caller frees. For any
// other target *how is NULL.
struct error *take_end(struct take *take, GString *ending, char **how);

// Puts the folder in place; or, given an error, which it returns, keeps it as <folder>.failed.
struct error *take_finish(struct take *take, struct error *err);
