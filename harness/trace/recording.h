// Samples a target into a perf.data, unwinding as it goes.
#pragma once

#include "probe/sampler.h"
#include "trace/symbols/module_set.h"

struct recording;

// Sampling is on when this returns. The target's files are opened into the module set.
struct error *recording_start(struct probe_target target, struct sampler_spec spec,
			      struct module_set *modules, const char *path, struct recording **out);
struct pump recording_pump(struct recording *recording);
// Drops the samples from before that time which have not been pumped yet.
void recording_ignore_until(struct recording *recording, uint64_t time_ns);
uint64_t recording_samples(const struct recording *recording); // As far as it has been pumped.
uint64_t recording_switches(const struct recording *recording);

// Stops sampling, and completes the file.
struct error *recording_finish(struct recording *recording);

// The pid_t of each process that was sampled, in that order. The caller unrefs it.
GArray *recording_processes(const struct recording *recording);

void recording_close(struct recording *recording); // Accepts NULL.
DEFINE_SCOPED(recording, recording_close)
