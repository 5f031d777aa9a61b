// host.txt: the machine, and what else happened on it during the run.
#pragma once

#include "model/host.h"

#include <glib.h>

// Appends a line for each fact. One that the machine did not tell reads "unknown".
void host_text_write(GString *out, const struct host *host);
