// Samples a worker's loop, for as long as a trustworthy profile takes.
#pragma once

#include "bench/worker/worker.h"
#include "model/measurement.h"
#include "model/profile.h"
#include "trace/recording.h"

#define SAMPLES_WANTED 2000

struct sample_pass;

// On the CPU, a rate at which the wanted samples take a small part of what the counted loop did.
// A wall profile's is low, since slowing the loop would shrink the share of its waits.
uint64_t sample_pass_frequency(enum profile_kind kind, const struct measurement *counted);

// A copy of a launch whose workers can be sampled, with what their runtime needs for that.
struct launch *sample_pass_launch(const struct launch *launch, enum profile_kind kind);

// Starts recording into folder/perf.data.
struct error *sample_pass_start(struct worker *worker, struct sampler_spec spec, const char *folder,
				struct sample_pass **out);
void sample_pass_close(struct sample_pass *pass); // Accepts NULL.
DEFINE_SCOPED(sample_pass, sample_pass_close)

// Runs one batch.
struct error *sample_pass_run(struct sample_pass *pass, uint64_t iterations, struct batch *batch);
// The same, but keeps no sample of it.
struct error *sample_pass_skip(struct sample_pass *pass, uint64_t iterations);
uint64_t sample_pass_samples(const struct sample_pass *pass);
const struct module_set *sample_pass_modules(const struct sample_pass *pass);

// Runs batches until there are enough samples, or it is clear that the loop is mostly asleep.
struct error *sample_pass_fill(struct sample_pass *pass, const struct measurement *counted);

// Stops recording and finishes the worker, since some runtimes write their perf map at exit. Then
// moves the maps into the folder, writes symbols.json there, and builds the profile.
// The counter is for a profile of allocations alone: see recording_complete.
struct error *sample_pass_finish(struct sample_pass *pass, const struct allocation_counter *counter,
				 struct profile **profile, struct sampling *sampling);
