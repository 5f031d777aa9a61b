// Samples a target into a perf.data, unwinding as it goes.
#pragma once

#include "model/measurement.h"
#include "probe/sampler.h"
#include "runtime/allocation_counter.h"
#include "trace/wall_clock.h"

struct recording;

// Sampling is on when this returns. The target's files are opened into the module set.
struct error *recording_start(struct probe_target target, struct sampler_spec spec,
			      struct module_set *modules, const char *path, struct recording **out);
struct pump recording_pump(struct recording *recording);
// If the spec asks for them. See deep_stacks_enable.
void recording_read_deep_stacks(struct recording *recording, bool enabled);

// From now on, records are held back until they are released or the recording stops. Then only
// the time that the filter keeps is written.
void recording_hold(struct recording *recording, time_filter *filter, void *context);
struct error *recording_release(struct recording *recording);

uint64_t recording_samples(const struct recording *recording); // As far as it has been written.
uint64_t recording_switches(const struct recording *recording);

// Stops sampling, and completes the file unless its samples come late.
struct error *recording_stop(struct recording *recording);
// Completes such a one: from the counter if there is one and it is open, with the totals in
// `sampling`, or else from the notes that have been put beside the file.
struct error *recording_complete(struct recording *recording,
				 const struct allocation_counter *counter,
				 struct sampling *sampling);

// The pid_t of each process that was sampled, in that order. The caller unrefs it.
GArray *recording_processes(const struct recording *recording);

void recording_close(struct recording *recording); // Accepts NULL.
DEFINE_SCOPED(recording, recording_close)
