// Keeps runners out of each other's way in one project: a build rewrites the very program that
// another runner may be about to start. Many may start programs at once; a build is alone.
#pragma once

#include "base/error.h"

// Each waits for its turn, which lasts until the caller closes *fd. That is -1 where there are no
// locks. An error only if interrupted.
struct error *build_lock_to_build(const char *root, int *fd);
struct error *build_lock_to_start(const char *root, int *fd);
// False if it would have to wait, which a runner that has a turn elsewhere must not do.
bool build_lock_try_to_build(const char *root, int *fd);

// Takes over the environment of a program that runs during a turn, and returns it changed so that
// a runner which that program starts does not wait for the turn to end.
char **build_lock_share(char **environment, const char *root);
