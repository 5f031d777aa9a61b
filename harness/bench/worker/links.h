// The records of what builds have linked, from which a program can be linked again in another
// order. adapters/link/ makes and uses them.
#pragma once

#include "base/error.h"

// Takes over a build's environment, and gives it one in which its links are recorded.
char **links_record(char **environment);

// The folder of a file's record, for the caller to free; or NULL if no build of ours linked the
// file as it is now.
char *links_find(const char *path);

// Links it again, unless `output` is there already. The libraries in the output's folder come
// before any others. Several processes may ask for one output at once.
struct error *links_relink(const char *record, unsigned seed, const char *output);
