// What programs other than the runner and its children are doing on the machine.
#pragma once

#include "model/host.h"

#include <sys/types.h>

struct other_load_mark {
	struct host_load load;
	double own_ns;
};

struct other_load_mark other_load_mark(void);

// The share of all the CPUs' time that others and the hypervisor have had since then; NAN if that
// was too brief to tell. A child's time is the runner's once it has been reaped.
double other_load_since(struct other_load_mark mark);

// Whether any thread but the caller and a worker's first wants a CPU at this instant.
bool other_load_is_running(pid_t worker);
