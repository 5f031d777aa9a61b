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
	const char *system;	      // "Debian GNU/Linux 12 (bookworm)"
	const char *frequency_driver; // "intel_pstate"
	const char *core_kind; // of a hybrid CPU, the one that a pinned worker gets: "performance"
	const char *governor;  // "performance"
	const char *turbo;     // "on", "off"
	const char *smt;       // "on", "off"
	const char *power_source;   // "mains", "battery"
	const char *virtualisation; // "none", "kvm"
	const char *container;	    // "none", "docker"
	double cpu_limit;	    // of the cgroup, in CPUs; INFINITY if there is none
	double memory_limit_bytes;  // likewise
	double perf_event_paranoid;
	struct host_load load; // during the run
	const char *mixed;     // how merged shards' kinds of host differed; NULL for one kind
};

struct host host_unknown(void); // Every fact is NULL, NAN or 0 CPUs.

// Why times from these two cannot be compared ("governor powersave against performance"),
// interned; NULL if they can. A mixed host differs from every host.
const char *host_difference(const struct host *one, const struct host *other);

// Makes `host` stand for both: facts that differ become unknown, and loads add up.
void host_join(struct host *host, const struct host *other);

// Whether the governor holds the clock down. With some drivers, powersave is the ordinary mode.
bool host_saves_power(const struct host *host);
