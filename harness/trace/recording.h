// Samples a target into a perf.data, unwinding as it goes.
#pragma once

#include "probe/sampler.h"
#include "trace/symbols/module_set.h"

struct recording;

// Sampling is on when this returns. The target's files are opened into the module set.
struct error *recording_start(struct probe_target target, struct sampler_spec spec,
			      struct module_set *modules, const char *path, struct recording **out);
struct pump recording_pump(struct recording *recording);

// From now on, records are held back until they are released or the recording finishes. Then a
// sample is written only if the filter keeps its time.
typedef bool sample_filter(void *context, uint64_t time_ns);
void recording_hold(struct recording *recording, sample_filter *keeps, void *context);
struct error *recording_release(struct recording *recording);

uint64_t recording_samples(const struct recording *recording); // As far as it has been written.
uint64_t recording_switches(const struct recording *recording);

// Stops sampling, and completes the file.
struct error *recording_finish(struct recording *recording);

// The pid_t of each process that was sampled, in that order. The caller unrefs it.
GArray *recording_processes(const struct recording *recording);

void recording_close(struct recording *recording); // Accepts NULL.
DEFINE_SCOPED(recording, recording_close)
