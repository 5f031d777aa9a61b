// How a process ended, even one that is not the runner's child.
#pragma once

#include <stdbool.h>
#include <sys/types.h>

// For a process whose pidfd has become readable. Gives its status as waitpid does, and leaves it
// unreaped. False if the kernel does not tell: before Linux 6.15, once its parent has reaped it.
bool exit_status_read(pid_t pid, int pidfd, int *status);

// Whether it died of a fault or an abort.
bool exit_status_is_fault(int status);
