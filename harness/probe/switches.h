// Context switches and migrations for a user who may not watch the kernel. The counters for both
// read 0 there, but the kernel still sends a record of each switch.
#pragma once

#include "probe/probe_target.h"

struct switches;

struct error *switches_open(struct probe_target target, struct switches **out); // Disabled.
void switches_close(struct switches *switches);					// Accepts NULL.

void switches_enable(struct switches *switches, bool enabled);
struct pump switches_pump(struct switches *switches);

// Both are NAN if records were lost.
struct error *switches_read(struct switches *switches, double *count, double *migrations);
