// Reads stacks that are deeper than a sample's copy. Each sample of such a thread sends it a
// signal, at which it stops under ptrace until its whole stack has been read. That makes it wait,
// so it is only for a CPU profile of a benchmark.
#pragma once

#include "probe/record.h"
#include "probe/stream.h"

struct deep_stacks;

// The stream's samples have copies of at most `copy_bytes`.
struct deep_stacks *deep_stacks_new(struct stream *stream, size_t copy_bytes);
void deep_stacks_free(struct deep_stacks *stacks); // Accepts NULL.

// It starts disabled. While it is enabled, the caller may not wait for the target to stop.
void deep_stacks_enable(struct deep_stacks *stacks, bool enabled);

// Takes a sample, as the kernel gave it, that did not unwind to its root. If it was too deep, the
// thread's later stacks are read. They are not if it may not be traced, or began after the stream.
void deep_stacks_note_cut(struct deep_stacks *stacks, const struct record *record);

// Points a sample at its whole stack, until the next call, if that was read before the thread
// moved.
void deep_stacks_extend(struct deep_stacks *stacks, struct record *record);
