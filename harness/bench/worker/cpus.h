// Which CPUs a case runs on.
#pragma once

#include "bench/worker/worker.h"

// The CPUs that a program starts on: as many as it declares, or all that the runner may use.
struct error *cpus_declared(const struct program *program, cpu_set_t *cpus);

// How many it counts, when its loop runs on those.
int cpus_seen(const struct program *program, const cpu_set_t *of_loop);

// A CPU of each physical core that the runner may use, within its CPU limit: an array of int for
// the caller to free. The runner's own is first, so that two runners tend to differ.
GArray *cpus_for_lanes(void);
// From now on, a case that wants one CPU gets this one.
void cpus_take_lane(int cpu);
cpu_set_t cpus_of_lane(void);

// The lane's CPU, or else the one that a worker last ran on.
cpu_set_t cpus_current(const struct worker *worker);

// Moves all of a worker's threads and children.
void cpus_confine(const struct worker *worker, const cpu_set_t *cpus);

// Keeps the runner itself off these CPUs, if that leaves it any. NULL frees it again.
void cpus_avoid(const cpu_set_t *cpus);
// Keeps the runner on these.
void cpus_join(const cpu_set_t *cpus);
