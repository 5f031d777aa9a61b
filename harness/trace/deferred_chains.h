// Joins samples to the user's frames that the kernel sends after them.
#pragma once

#include "trace/formats/snapshot.h"

struct deferred_chains;

struct deferred_chains *deferred_chains_new(record_sink *sink, void *context);
void deferred_chains_free(struct deferred_chains *chains);
DEFINE_SCOPED(deferred_chains, deferred_chains_free)

// Passes any record on, and a sample once it is whole.
struct error *deferred_chains_take(struct deferred_chains *chains, struct record *record);
// Passes on the samples whose frames never came.
struct error *deferred_chains_finish(struct deferred_chains *chains);
