// Turns sampled allocations into records. A sample's period is the bytes that it stands for.
#pragma once

#include "runtime/allocation_counter.h"
#include "trace/formats/snapshot.h"
#include "trace/symbols/module_set.h"

struct error *allocation_samples_counted(const struct allocation_counter *counter,
					 record_sink *sink, void *context);
// Those in a process's notes, which are taken out of that file.
struct error *allocation_samples_noted(const char *folder, pid_t pid, struct module_set *modules,
				       record_sink *sink, void *context);
