// The machine that a measurement was taken on. What it does not tell is NULL or NAN.
// Strings are interned (text_intern), so these structs copy freely.
#pragma once

#include <stdbool.h>

// What happened on the machine between two moments.
struct host_load {
	double elapsed_ns;
	double total_ticks; // over all CPUs
	double steal_ticks;
	double busy_ticks;
	double throttled_periods; // of the runner's cgroup
	double throttled_ns;
};

struct host {
	const char *cpu_model;
	const char *architecture;
	int cpus_online;
	int cpus_allowed;
	double memory_bytes;
	const char *kernel;
	const char *system;	    // "Debian GNU/Linux 12 (bookworm)"
	const char *governor;	    // "performance"
	const char *turbo;	    // "on", "off"
	const char *smt;	    // "on", "off"
	const char *power_source;   // "mains", "battery"
	const char *virtualisation; // "none", "kvm"
	const char *container;	    // "none", "docker"
	double cpu_limit;	    // of the cgroup, in CPUs; INFINITY if there is none
	double memory_limit_bytes;  // likewise
	double perf_event_paranoid;
	struct host_load load; // during the run
};
