// Turns a perf.data from any recorder into the kind that an artifact folder has.
#pragma once

#include "model/host.h"
#include "trace/symbols/module_set.h"

// Writes folder/perf.data, with every event's samples unwound, and copies in the perf maps and JIT
// dumps of the sampled processes. Gives the modules that can name it, what the file tells of its
// host, and why it is partial, or NULL. `origin` is the path, or the file that it was unpacked
// from.
struct error *import_recording(const char *path, const char *origin, const char *folder,
			       struct module_set **modules, struct host *host,
			       const char **partial);
