// Times one case alone, a fresh process at a time.
#pragma once

#include "bench/worker/warm_up.h"
#include "model/measurement.h"

// Zero it, and set the launch. The first process fills in the rest.
struct single_run {
	const struct launch *launch;
	struct pace pace;
	cpu_set_t cpus;
	GPtrArray *own_files; // see fresh_pages_files
	bool includes_others; // a time so far holds waiting behind other programs
};

// Runs a process for about that long, and adds its figure to the measurement. Counters are added
// too, where the kernel allows them.
struct error *single_run_process(struct single_run *run, double duration_ns,
				 struct measurement *measurement);
void single_run_cleanup(struct single_run *run);
