// Every process of the machine, with its use of the CPU right now.
#pragma once

#include "probe/process.h"
#include "runtime/naming.h"

struct process_list_row {
	pid_t pid;
	struct process_stat stat;
	uint64_t at_ns;
	double cpu_ns, cpu_percent, rss_bytes;
	struct naming naming;
};

// Takes half a second, and appends a row for each process that lived through it, busiest first.
// The runner's own are left out. An error only if interrupted.
struct error *process_list_read(GArray *rows);
