// Times one case alone, a fresh process at a time. No process is ever stopped.
#pragma once

#include "bench/timing/horizon_plan.h"
#include "bench/worker/warm_up.h"

// Zero it, and set the launch and the plan. The first process fills in the rest.
struct solo_run {
	const struct launch *launch;
	struct horizon_plan plan;
	// Where it runs. Set beforehand, it is where a case goes that wants only one CPU.
	cpu_set_t cpus;
	// Beside other cases. Its first process then stops short of the horizon, and leaves
	// `iterations` 0, if it wants more than one CPU.
	bool shares_machine;
	// Its runtime's threads go to the loop's one CPU. That makes another program of it, but
	// is the only way to leave out other programs' time.
	bool confines_runtime;

	uint64_t iterations; // the horizon, which every later process repeats
	uint64_t step;	     // the fewest iterations that it can run at a time
	struct processed processed;
	bool was_cut; // by the plan's `longest_ns`
	struct pace pace;
	double setup_ns, life_ns; // until its loop, and until its exit
	bool can_stay;		  // see worker_can_stay
	bool writes_files;	  // see shared_files_are_written
	GPtrArray *own_files;	  // see fresh_pages_files
	bool has_stuck_pages;	  // its code could not be given other pages
};

void solo_run_cleanup(struct solo_run *run);

// What one process took over its timed batches.
struct process_times {
	struct batch total;
	double time_ns; // by batch_time_ns
	double cpu_ns;
	double wanted_ns; // see worker_wanted_cpu_ns; 0 for a process that is alone on one CPU
	double peak_rss_bytes;
	double calibration_ns; // see probe/calibration.h; only where counters were asked for
	struct pace pace;
};

void process_times_add(struct process_times *times, const struct batch *batch, bool is_alone,
		       int cpus);

static inline double process_times_per_op(const struct process_times *times)
{
	return times->time_ns / (double)times->total.iterations;
}

// With the untimed work, which is what horizons and turns are sized by.
static inline double process_times_whole_ns(const struct process_times *times)
{
	return times->time_ns + times->total.untimed_ns;
}

// Whether it is one process on one CPU, as batch_time_ns means it.
bool solo_run_is_alone(const struct solo_run *run);

// Runs a process over the horizon. `counters` may be NULL; otherwise the usual events are added to
// it, where the kernel allows them.
struct error *solo_run_process(struct solo_run *run, GArray *counters, struct process_times *times);

// Notes its horizon and its CPUs.
void solo_run_describe(const struct solo_run *run, struct measurement *measurement);

// The steps of that, for a caller that runs the batches itself. The first process must have run.
struct error *solo_run_start(struct solo_run *run, struct worker **worker);
void solo_run_reload_files(struct solo_run *run);
void solo_run_copy_pages(struct solo_run *run, const struct worker *worker);
// The iterations of a short warm-up. It is random, so that processes do not all meet a periodic
// cost at the same phase. It is 0 for a command, whose every run starts cold.
uint64_t solo_run_brief_warm_up(const struct solo_run *run);
