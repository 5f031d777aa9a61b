// Times one case alone, a fresh process at a time.
#pragma once

#include "model/measurement.h"
#include "run/warm_up.h"

// Zero it, and set the launch. The first process fills in the rest.
struct solo {
	const struct launch *launch;
	struct pace pace;
	cpu_set_t cpus;
	GPtrArray *own_files; // see fresh_pages_files
	bool includes_others; // a time so far holds waiting behind other programs
};

// Runs a process for about that long, and adds its figure to the measurement. Counters are added
// too, where the kernel allows them.
struct error *solo_run_process(struct solo *solo, double duration_ns,
			       struct measurement *measurement);
void solo_cleanup(struct solo *solo);
