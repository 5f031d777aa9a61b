// Turns the samples that a process took of itself into records. A sample's period is the bytes or
// the nanoseconds that it stands for.
#pragma once

#include "model/profile.h"
#include "runtime/allocation_counter.h"
#include "trace/formats/snapshot.h"
#include "trace/symbols/module_set.h"

struct error *late_samples_counted(const struct allocation_counter *counter, record_sink *sink,
				   void *context);
// Those in a process's notes, which are taken out of that file.
struct error *late_samples_noted(const char *folder, pid_t pid, enum profile_kind kind,
				 struct module_set *modules, record_sink *sink, void *context);
