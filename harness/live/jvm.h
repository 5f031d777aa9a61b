// Requests to a HotSpot JVM, through its attach socket.
#pragma once

#include "live/resident.h"

// Whether it listens already, or can safely be asked to.
bool jvm_can_attach(const struct resident *resident);
// Has it write /tmp/perf-PID.map for the code that it has now. Needs JDK 17.
struct error *jvm_write_map(const struct resident *resident);
struct error *jvm_keeps_frame_pointers(const struct resident *resident, bool *keeps);
