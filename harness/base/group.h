// Process groups.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// Sends it what Ctrl-C does, and gives it two seconds to end: make then deletes a half-written
// target, which it would otherwise take to be up to date, and a compiler its temporary files.
// Gives whether it did end.
bool group_interrupt(pid_t group);
