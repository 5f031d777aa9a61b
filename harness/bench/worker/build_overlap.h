// Whether two builds might write the same file. Both could then succeed, one of them with the other
// side's code, and a regression would read as `same`.
#pragma once

#include "model/case.h"

// It goes by their folders, and by the paths in their lines, in the scripts that those name and in
// their top build files. A needless yes costs only time.
bool build_overlap_is_likely(const struct program *one, const struct program *other);
