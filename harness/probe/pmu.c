#include "probe/pmu.h"

#include "base/clock.h"
#include "base/file.h"
#include "probe/event.h"
#include "probe/handle.h"

#include <unistd.h>

#define TRIAL_PERIOD 200000
#define TRIAL_NS (10 * NS_PER_MS) // of CPU time: a hundred periods and more

static bool try_cycles(void)
{
	static const struct event cycles = { "cycles", PERF_TYPE_HARDWARE,
					     PERF_COUNT_HW_CPU_CYCLES };
	g_autoptr(GArray) attrs = event_attrs("", &cycles);
	g_autoptr(GPtrArray) handles = handle_array_new(), rings = g_ptr_array_new();
	for (guint i = 0; i < attrs->len; i++) {
		struct perf_event_attr attr = g_array_index(attrs, struct perf_event_attr, i);
		attr.sample_period = TRIAL_PERIOD;
		attr.exclude_kernel = attr.exclude_hv = 1;
		struct handle *handle;
		if (handle_open(&attr, 0, HANDLE_ANY, &handle))
			return false;
		g_ptr_array_add(handles, handle);
		g_ptr_array_add(rings, handle_map(handle, sysconf(_SC_PAGESIZE)));
	}
	for (uint64_t end_ns = clock_thread_ns() + TRIAL_NS; clock_thread_ns() < end_ns;) {
		for (volatile int spin = 0; spin < 20000; spin++)
			continue;
		for (guint i = 0; i < rings->len; i++) {
			struct perf_event_mmap_page *ring = rings->pdata[i];
			if (ring && __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE))
				return true;
		}
	}
	return false;
}

bool pmu_samples_cycles(void)
{
	static int works = -1;
	if (works < 0)
		works = try_cycles();
	return works;
}

const char *pmu_prefer_performance(const char *root, cpu_set_t *cpus, int fewest)
{
	g_autofree char *list = file_peek("%s/sys/bus/event_source/devices/cpu_core/cpus", root);
	if (!list || !*list)
		return NULL;
	g_autoptr(GArray) numbers = handle_cpus(list);
	cpu_set_t fast;
	CPU_ZERO(&fast);
	for (guint i = 0; i < numbers->len; i++)
		CPU_SET(g_array_index(numbers, int, i), &fast);
	CPU_AND(&fast, &fast, cpus);
	if (CPU_COUNT(&fast) < fewest)
		return CPU_COUNT(&fast) ? "mixed" : "efficiency";
	*cpus = fast;
	return "performance";
}
