// Which CPUs a case runs on.
#pragma once

#include "bench/worker/worker.h"

// The CPUs that a program starts on: as many as it declares, or all that the runner may use.
struct error *cpus_declared(const struct program *program, cpu_set_t *cpus);

// The one CPU that a worker last ran on. Two runners thus tend to pick different ones.
cpu_set_t cpus_current(const struct worker *worker);

// Moves all of a worker's threads and children.
void cpus_confine(const struct worker *worker, const cpu_set_t *cpus);

// Keeps the runner itself off these CPUs, if that leaves it any. NULL frees it again.
void cpus_avoid(const cpu_set_t *cpus);
// Keeps the runner on these.
void cpus_join(const cpu_set_t *cpus);
