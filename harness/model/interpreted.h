// A profile as the author of an interpreted program sees it.
#pragma once

#include "model/profile.h"

bool interpreted_is_present(const struct profile *profile);
bool interpreted_has_lines(const struct profile *profile);

// The same samples with the interpreted functions alone, each charged with the native code that
// ran for it. A stack with none of them stays as it is. NULL if the profile has none at all.
struct profile *interpreted_profile(const struct profile *profile);
