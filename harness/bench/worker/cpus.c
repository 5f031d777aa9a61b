#include "bench/worker/cpus.h"

#include "base/file.h"
#include "probe/cgroup.h"
#include "probe/pmu.h"
#include "probe/process.h"

// As the runner was started, before it moved itself.
static cpu_set_t allowed_cpus(void)
{
	static cpu_set_t allowed;
	if (!CPU_COUNT(&allowed))
		sched_getaffinity(0, sizeof allowed, &allowed);
	return allowed;
}

static cpu_set_t lane;

GArray *cpus_for_lanes(void)
{
	cpu_set_t allowed = allowed_cpus();
	pmu_prefer_performance("", &allowed, 1);
	double limit = cgroup_read("", getpid()).cpu_limit;
	GArray *cpus = g_array_new(FALSE, FALSE, sizeof(int));
	g_autoptr(GHashTable) cores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (int i = 0, own = MAX(sched_getcpu(), 0); i < CPU_SETSIZE; i++) {
		int cpu = (own + i) % CPU_SETSIZE;
		if (!CPU_ISSET(cpu, &allowed) || (cpus->len && cpus->len + 1 > limit))
			continue;
		char *siblings = file_peek(
			"/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list", cpu);
		if (!siblings || g_hash_table_add(cores, siblings))
			g_array_append_val(cpus, cpu);
	}
	return cpus;
}

void cpus_take_lane(int cpu)
{
	CPU_ZERO(&lane);
	CPU_SET(cpu, &lane);
}

cpu_set_t cpus_of_lane(void)
{
	return lane;
}

struct error *cpus_declared(const struct program *program, cpu_set_t *cpus)
{
	*cpus = program->cpus == 1 && CPU_COUNT(&lane) ? lane : allowed_cpus();
	if (program->cpus > CPU_COUNT(cpus))
		return error_hint(error_new(FAULT_MEASURE,
					    "%s: cpus = %d, and only %d may be used here",
					    program->origin, program->cpus, CPU_COUNT(cpus)),
				  "lower it, or set cpus = \"all\"");
	if (program->cpus > 0)
		pmu_prefer_performance("", cpus, program->cpus);
	// The lowest go first: they take most of the interrupts.
	for (int cpu = 0; program->cpus > 0 && CPU_COUNT(cpus) > program->cpus; cpu++)
		CPU_CLR(cpu, cpus);
	return NULL;
}

int cpus_seen(const struct program *program, const cpu_set_t *of_loop)
{
	// Each run starts where the launcher is.
	if (program->is_command)
		return CPU_COUNT(of_loop);
	cpu_set_t allowed = allowed_cpus();
	return program->cpus > 0 ? program->cpus : CPU_COUNT(&allowed);
}

cpu_set_t cpus_current(const struct worker *worker)
{
	if (CPU_COUNT(&lane))
		return lane;
	struct process_stat stat;
	int cpu = process_stat_read(worker_target(worker).pid, &stat) ? stat.cpu : sched_getcpu();
	// A worker that happened to be on a slow core would give another figure from run to run.
	cpu_set_t one, fast = allowed_cpus();
	if (pmu_prefer_performance("", &fast, 1) && !CPU_ISSET(cpu, &fast))
		for (cpu = CPU_SETSIZE - 1; !CPU_ISSET(cpu, &fast);)
			cpu--;
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	return one;
}

void cpus_confine(const struct worker *worker, const cpu_set_t *cpus)
{
	g_autoptr(GArray) tids = process_descendant_threads(worker_target(worker).pid);
	for (guint i = 0; i < tids->len; i++)
		sched_setaffinity(g_array_index(tids, pid_t, i), sizeof *cpus, cpus);
}

void cpus_avoid(const cpu_set_t *cpus)
{
	cpu_set_t allowed = allowed_cpus(), rest = allowed;
	for (int cpu = 0; cpus && cpu < CPU_SETSIZE; cpu++)
		if (CPU_ISSET(cpu, cpus))
			CPU_CLR(cpu, &rest);
	sched_setaffinity(0, sizeof rest, CPU_COUNT(&rest) ? &rest : &allowed);
}

void cpus_join(const cpu_set_t *cpus)
{
	allowed_cpus();
	sched_setaffinity(0, sizeof *cpus, cpus);
}
