// Ctrl-C, SIGTERM and SIGHUP as an ordinary error, so that cleanup runs on the way out.
#pragma once

#include "base/error.h"

#include <poll.h>
#include <stdbool.h>
#include <stdint.h>

// Also turns SIGPIPE and SIGXFSZ into the errors of the calls that caused them, and the SIGBUS
// of a mapped file that has shrunk into a message and exit code 2.
void interrupt_install(void);

// A time limit: SIGALRM interrupts once clock_now_ns() reaches it. 0 lifts it.
void interrupt_at(uint64_t deadline_ns);

int interrupt_signal(void);	     // The signal that arrived, or 0.
struct error *interrupt_check(void); // An error once a signal has arrived.
// Takes the signal that arrived as a request to stop, so that later calls do not fail on it.
// Gives its number, or 0. A further signal interrupts as usual.
int interrupt_take(void);

// While they are held, the signals wait, and nothing is interrupted.
void interrupt_hold(bool is_held);

// poll() until a descriptor is ready or clock_now_ns() reaches the deadline; an error if
// interrupted. The caller looks at `revents`, which are all 0 at the deadline.
struct error *interrupt_poll(struct pollfd *fds, size_t count, uint64_t deadline_ns);
