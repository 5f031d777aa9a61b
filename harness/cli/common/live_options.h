// The target of a command that observes a live process.
#pragma once

#include "base/error.h"
#include "model/case.h"

#include <sys/types.h>

struct error *live_option_pid(const char *typed, pid_t *pid);
// Also gives a short name for a folder, and a title. The caller frees both.
struct error *live_option_process(const char *typed, pid_t *pid, char **name, char **title);

struct error *live_option_runtime(const char *typed, const char *const *argv,
				  enum runtime *runtime);
