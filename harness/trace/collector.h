// Samples a target and unwinds each sample as it arrives.
#pragma once

#include "probe/sampler.h"
#include "trace/formats/snapshot.h"
#include "trace/symbols/module_set.h"

struct collector;

// Sampling is still off. The target's files will be opened into the module set. The sink gets each
// record in order of time: a sample with its call chain, a mapping with its build id. The
// samples of further events have no chain. A wall profile also has polls: see wait_poller.h.
// Close it even after an error.
struct error *collector_open(struct probe_target target, struct sampler_spec spec,
			     struct module_set *modules, record_sink *sink, void *context,
			     struct collector **out);
void collector_close(struct collector *collector); // Accepts NULL.

const GArray *collector_events(const struct collector *collector); // of struct stream_event

// Switches sampling on, and gives the sink the names and mappings that are there already.
struct error *collector_start(struct collector *collector);
struct pump collector_pump(struct collector *collector);
// If the spec asks for them. See deep_stacks_enable.
void collector_read_deep_stacks(struct collector *collector, bool enabled);
// Switches sampling off, and gives the sink the rest.
struct error *collector_stop(struct collector *collector);
