// Whether this machine's hardware counters can be relied on.
#pragma once

#include <sched.h>
#include <stdbool.h>

// Tried on the runner, once: some virtual machines open the event, and it never fires.
bool pmu_samples_cycles(void);

// On a hybrid CPU, keeps the performance cores of a set, if it has that many. Gives the kind that
// the set then has: "performance", "efficiency" or "mixed". NULL for any other CPU. `root` is "",
// or a folder that has a sys/.
const char *pmu_prefer_performance(const char *root, cpu_set_t *cpus, int fewest);
