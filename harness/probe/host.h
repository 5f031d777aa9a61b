// Reads the facts of this machine, and what happens on it over time.
#pragma once

#include "model/host.h"

// `root` is "" for this machine; tests give a folder that holds a proc/, sys/ and etc/.

// Fills in all but `load`, whose figures it sets to NAN. An unknown number of CPUs is 0.
void host_read(const char *root, struct host *host);

// The running totals at this moment.
struct host_load host_load_read(const char *root);

// What happened between two readings. A total that went backwards counts as zero.
struct host_load host_load_between(struct host_load before, struct host_load after);
