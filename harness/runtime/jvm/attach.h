// Requests to a HotSpot JVM, through its attach socket.
#pragma once

#include "runtime/process_view.h"

// Whether it listens already, or can safely be asked to.
bool jvm_can_attach(const struct process_view *view);
// Has it write /tmp/perf-PID.map for the code that it has now. Needs JDK 17.
struct error *jvm_write_map(const struct process_view *view);
struct error *jvm_keeps_frame_pointers(const struct process_view *view, bool *keeps);
