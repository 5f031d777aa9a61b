// host.txt: the machine, and what else happened on it during the run.
#pragma once

#include "model/host.h"

#include <glib.h>

// Appends a line for each fact. One that the machine did not tell reads "unknown".
void host_text_write(GString *out, const struct host *host);

// A line with how many CPUs the programs saw, if that is known. A measurement may be NULL.
void host_text_cpus_seen(GString *out, const GPtrArray *measurements);
