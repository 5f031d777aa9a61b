// Where a process's stack, heap and libraries lie can change its speed by 5% or more. The kernel
// draws those places anew for each process. If both sides of a pair get one draw, that luck
// cancels.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

// Adds the draw with that seed to the environment, which it takes over. The program must then be
// started with the kernel's own randomising off.
char **addresses_draw(char **environment, char *const *argv, uint32_t seed);

// False for a program that glibc's loader did not start. Its addresses were the same in every draw.
bool addresses_were_drawn(pid_t pid);
