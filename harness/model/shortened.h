// A profile for the formats that spell out every stack. Those grow with the number of stacks times
// their depth, where a call tree grows with its nodes alone.
#pragma once

#include "model/profile.h"

#define FRAME_LEFT_OUT "[calls left out]"

// A copy whose stacks, as lines of names, fit in `most_bytes` if they can; NULL if the profile's
// own do. The lightest stacks keep their outer frames and their leaf, with FRAME_LEFT_OUT between.
// So each thread and each leaf keeps its weight. `share` is that of the stacks that were shortened.
struct profile *shortened_profile(const struct profile *profile, double most_bytes, double *share);
