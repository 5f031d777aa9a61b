// Samples a worker's loop, for as long as a trustworthy profile takes.
#pragma once

#include "bench/worker/worker.h"
#include "model/measurement.h"
#include "model/profile.h"
#include "trace/recording.h"

#define SAMPLES_WANTED 2000

struct sample_pass;

// A rate, up to 4,999 Hz, at which the wanted samples take less than the counted loop did.
uint64_t sample_pass_frequency(const struct measurement *counted);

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
struct error *sample_pass_finish(struct sample_pass *pass, struct profile **profile,
				 struct sampling *sampling);
