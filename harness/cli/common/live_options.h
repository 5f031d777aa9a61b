// The target of a command that observes a live process.
#pragma once

#include "cli/common/arguments.h"
#include "live/target/session.h"

struct error *live_option_pid(const char *typed, pid_t *pid);

// Fills in the target, the title and the default folder, from the command that is the operands, or
// else a pid, or else the whole machine. `pid` and `runtime` are as typed, or NULL.
struct error *live_option_target(const struct arguments *arguments, const char *pid,
				 const char *runtime, struct session_request *request);

#define OPTION_EXIT_CODE                                                                           \
	{                                                                                          \
		"exit-code", 0, NULL, "Exit with the command's own code", NULL, false              \
	}
// With that option, an error whose fault is the code, unless that is 0.
struct error *live_option_exit_code(const struct arguments *arguments, int code);
