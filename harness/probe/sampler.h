// Opens a stream of samples, each with the registers and the top of its stack.
#pragma once

#include "model/case.h"
#include "model/profile.h"
#include "probe/stream.h"

struct sampler_spec {
	enum profile_kind kind;
	bool is_noted; // the target takes the samples itself, and leaves them in its notes
	enum sample_clock clock;
	uint64_t frequency_hz;
	uint64_t stack_size; // a multiple of 8
	bool shares_memory;  // with a second sampler, which must be left some to lock
	enum unwinding unwinding;
	bool reads_deep_stacks; // see deep_stacks.h
	int sample_signal;  // that each sample sends to its thread, if that was there at the start;
			    // or 0
	bool with_switches; // a record each time that a task gets or leaves a CPU
	bool with_instructions; // as a further event, where cycles are sampled
	// Further events (struct event), or NULL. Their samples have periods to sum, and no stacks.
	const GArray *further;
};

// That rate, or a lower one if the kernel would throttle it. `root` is "" but in tests.
uint64_t sampler_safe_frequency(const char *root, uint64_t wanted_hz);

// Whether the samples are added when the recording has stopped. The stream then has none.
static inline bool sampler_comes_late(struct sampler_spec spec)
{
	return spec.kind == PROFILE_ALLOCATIONS || spec.is_noted;
}

// Samples on cycles if they work and the kernel may be sampled, or else on the CPU clock. The
// stream also tells of mappings, new tasks and their names. The events that are sampled with stacks
// come first. A wall profile is always on the clock, and has switches.
struct error *sampler_open(struct probe_target target, struct sampler_spec spec,
			   struct stream **out);
