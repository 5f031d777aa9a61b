// What the kernel lets this user do with perf events.
#pragma once

#include "base/error.h"

#include <stdbool.h>

// An error, with the setting that it saw and the fix, if the kernel allows no perf events.
// Otherwise says whether they may also watch the kernel. `sees_kernel` may be NULL.
struct error *access_check(bool *sees_kernel);

// The error for an event that was refused with this errno.
struct error *access_refusal(int cause, const char *event);

// Whether this errno means that the machine does not have the event.
bool access_means_unsupported(int cause);
