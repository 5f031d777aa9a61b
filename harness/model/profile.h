// A call tree of named samples. Its size follows the number of distinct stacks.
#pragma once

#include "base/scoped.h"

#include <stdbool.h>
#include <stdint.h>

// Functions, frames, nodes and threads are known by their index in the profile's arrays.
// Strings are interned (text_intern), valid UTF-8, and on one line.

// What a profile's weights stand for.
enum profile_kind {
	PROFILE_CPU,	     // events on a CPU: cycles, or nanoseconds of its clock
	PROFILE_WALL,	     // nanoseconds, on a CPU or off it
	PROFILE_ALLOCATIONS, // bytes
	PROFILE_KINDS,
};

// What the samples of a CPU profile are timed by.
enum sample_clock {
	CLOCK_AUTO,
	CLOCK_CYCLES,
	CLOCK_CPU,
	SAMPLE_CLOCKS,
};

// As the command line and JSON spell them.
extern const char *const sample_clock_names[SAMPLE_CLOCKS];
extern const char *const profile_kind_names[PROFILE_KINDS];
extern const char *const profile_kind_units[PROFILE_KINDS];

// The modules of frames that are no code. They end a stack, and say what its weight went to.
#define MODULE_WAIT "[wait]"
#define MODULE_TYPE "[type]"
// Those of the first that have no stack above them.
#define FRAME_UNSEEN_WAIT "[wait: not seen]"
#define FRAME_PREEMPTED "[preempted]"
#define FRAME_UNSEEN_KERNEL "[kernel, not sampled]"

#define FRAME_COLLECTOR "[garbage collector]"

enum origin {
	ORIGIN_NATIVE,
	ORIGIN_GENERATED,
	ORIGIN_INTERPRETED, // its own work shows as the interpreter's, in the frames below it
};

struct function {
	const char *name;   // "people_decode"; "libz.so.1+0x4a30" for a function that has none
	const char *module; // "libc.so.6", "[kernel]", "[generated]"; "" if it is not known
	bool unnamed;
	enum origin origin;
	bool is_foreign; // of the system, a runtime or a library that is installed
};

// A place in a function.
struct frame {
	uint32_t function;
	uint32_t line;	  // 0 if it is not known
	const char *file; // NULL if it is not known
	bool inlined;	  // compiled into its caller, the frame above
};

#define PROFILE_ROOT 0 // the node above every stack; it has no frame

// A stack: `frame`, called from the stack `parent`, whose index is always the lower.
struct node {
	uint32_t parent;
	uint32_t frame;
};

struct thread {
	int32_t pid, tid;
	const char *name;
};

// The samples that one thread took with one stack. Shares are shares of `weight`, the number of
// events that the samples stand for; on a clock, all samples weigh the same.
struct tally {
	uint32_t thread;
	uint32_t node;
	uint64_t samples;
	uint64_t weight;
	uint64_t calls;	  // of the allocator, where they are known
	uint64_t unfreed; // the part of the weight
};

struct profile {
	enum profile_kind kind;
	GArray *functions, *frames, *nodes, *threads, *tallies; // of the structs above
	uint64_t samples, weight;
	struct profile_index *index;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);
DEFINE_SCOPED(profile, profile_free)

// Each gives the index of an equal entry, which it adds if there is none. Any text is accepted.
uint32_t profile_add_function(struct profile *profile, struct function function);
uint32_t profile_add_frame(struct profile *profile, struct frame frame);
uint32_t profile_add_node(struct profile *profile, uint32_t parent, uint32_t frame);
uint32_t profile_add_thread(struct profile *profile, struct thread thread);
void profile_add_tally(struct profile *profile, struct tally tally);

// A weight in the unit of the profile's kind. Samples whose periods differ are scaled. `done`
// sums the weights so far, so that the errors of rounding a list of them do not add up.
uint64_t profile_amount(const struct profile *profile, uint64_t *done, uint64_t weight);

// A copy with the tallies that `keeps` accepts. It may change them.
struct profile *profile_select(const struct profile *profile,
			       bool (*keeps)(const struct profile *profile, struct tally *tally,
					     void *context),
			       void *context);
// Adds a profile's tallies to another, each at nodes[its own node].
void profile_move_tallies(struct profile *to, const struct profile *from, const uint32_t *nodes);
// Adds the innermost frame of one of `from`'s stacks below `parent`.
uint32_t profile_copy_node(struct profile *to, uint32_t parent, const struct profile *from,
			   uint32_t node);

static inline const struct tally *profile_tally(const struct profile *profile, guint index)
{
	return &g_array_index(profile->tallies, struct tally, index);
}

static inline const struct thread *profile_thread(const struct profile *profile, uint32_t thread)
{
	return &g_array_index(profile->threads, struct thread, thread);
}

static inline const struct node *profile_node(const struct profile *profile, uint32_t node)
{
	return &g_array_index(profile->nodes, struct node, node);
}

// The innermost frame of a stack other than PROFILE_ROOT.
static inline const struct frame *profile_node_frame(const struct profile *profile, uint32_t node)
{
	return &g_array_index(profile->frames, struct frame, profile_node(profile, node)->frame);
}

static inline const struct function *profile_function(const struct profile *profile,
						      uint32_t function)
{
	return &g_array_index(profile->functions, struct function, function);
}

// The function of that frame.
static inline const struct function *profile_node_function(const struct profile *profile,
							   uint32_t node)
{
	return profile_function(profile, profile_node_frame(profile, node)->function);
}
