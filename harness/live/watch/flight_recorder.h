// Samples the picked members of a process tree into a circular trace, and sees to their perf maps.
#pragma once

#include "live/watch/circular_trace.h"
#include "live/watch/process_tree.h"
#include "live/watch/watch_request.h"

struct flight_recorder;

// Sampling is on when this returns. The process tree is told of each new process. The arguments
// must outlive it.
struct error *flight_recorder_open(const struct watch_settings *settings, struct session *session,
				   struct process_tree *tree, struct flight_recorder **out);
void flight_recorder_close(struct flight_recorder *recorder); // Accepts NULL.

int flight_recorder_fd(struct flight_recorder *recorder); // Readable when it must be drained.
// Takes what the kernel has, and forgets the samples before a time.
struct error *flight_recorder_drain(struct flight_recorder *recorder, uint64_t needed_from_ns);
uint64_t flight_recorder_whole_since(const struct flight_recorder *recorder);
struct module_set *flight_recorder_modules(struct flight_recorder *recorder);

// Writes perf.data, and the perf maps that it needs.
struct error *flight_recorder_save(struct flight_recorder *recorder, struct period period,
				   const char *folder);

struct hottest {
	const char *function; // NULL if there are no samples
	uint64_t samples, all_samples;
};

// The function that was running most in a part of the period that was saved to the folder.
struct error *flight_recorder_hottest(struct flight_recorder *recorder, struct period period,
				      const char *folder, struct hottest *hottest);
