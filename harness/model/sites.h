// Where in the user's own code a profile's waits and allocations come from.
#pragma once

#include "model/profile.h"

// Whether a stack ends in a wait or a type, rather than in code.
bool sites_is_label(const struct profile *profile, uint32_t node);
// Whether a stack's weight is time off the CPU.
bool sites_is_off_cpu(const struct profile *profile, uint32_t node);

// The share of the weight whose stacks end in a frame of that name.
double sites_share_of(const struct profile *profile, const char *label);

// The nearest frame of a stack that is the user's own. Failing that, its innermost code outside
// the kernel; or PROFILE_ROOT.
uint32_t sites_own_frame(const struct profile *profile, uint32_t node);

struct site {
	const struct function *function; // NULL for weight with no stack
	const struct frame *frame;
	const char *label; // the wait or the type; or NULL
	uint64_t weight, calls, unfreed;
};

// Of struct site, the heaviest first. Time on the CPU has one for each function, with no frame.
// They point into the profile.
GArray *sites_rank(const struct profile *profile);

// A copy with that thread alone, or with all the others.
struct profile *sites_of_thread(const struct profile *profile, int32_t tid, bool is_wanted);
// A copy without the threads that hardly ran beside that one, which it counts.
struct profile *sites_without_idle(const struct profile *profile, int32_t tid, int *idle);
