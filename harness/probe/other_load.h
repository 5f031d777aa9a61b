// What programs other than the runner and its children are doing on the machine.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

struct other_load_mark {
	cpu_set_t cpus;
	double total_ticks, taken_ticks, own_ns;
};

// For some CPUs, on which the runner then keeps its work; or with NULL for all.
struct other_load_mark other_load_mark(const cpu_set_t *cpus);

// All the time of those CPUs since then, and what others and the hypervisor have had of it. That is
// known only to a few ticks, and so may be below 0. A child's time is the runner's once it has been
// reaped.
void other_load_times(const struct other_load_mark *mark, double *others_ns, double *total_ns);

// The same as a share; NAN if that was too brief to tell.
double other_load_since(const struct other_load_mark *mark);

// Whether any thread but the caller and a worker's first wants a CPU at this instant.
bool other_load_is_running(pid_t worker);
