#include "probe/sampler.h"

#include "base/file.h"
#include "base/text.h"
#include "probe/access.h"
#include "probe/event.h"
#include "probe/pmu.h"
#include "probe/registers.h"

#include <sys/resource.h>

#define RING_BYTES (16 << 20)
#define SHARED_RING_BYTES (2 << 20)
// Deep stacks are cut short until the first of them has been seen.
#define DEEP_WAKEUP_SAMPLES 8

static uint64_t highest_frequency(const char *root)
{
	g_autofree char *text = file_peek("%s/proc/sys/kernel/perf_event_max_sample_rate", root);
	return text ? strtoull(text, NULL, 10) : UINT64_MAX;
}

// The kernel throttles sampling that reaches its limit in any one tick. It also lowers that limit,
// by a fifth at a time, while a hardware counter's interrupts are slow.
uint64_t sampler_safe_frequency(const char *root, uint64_t wanted_hz)
{
	return MIN(wanted_hz, MAX(highest_frequency(root) / 2, 1));
}

// A user may lock so much for each CPU, and then up to the process's limit. Each of two samplers
// gets half, less the page that heads a ring.
static size_t shared_ring_bytes(void)
{
	g_autofree char *text = file_peek("/proc/sys/kernel/perf_event_mlock_kb");
	struct rlimit limit;
	size_t bytes = SHARED_RING_BYTES;
	if (!text || getrlimit(RLIMIT_MEMLOCK, &limit) || !geteuid())
		return bytes;
	double each_cpu = strtod(text, NULL) * 1024 +
			  (double)limit.rlim_cur / (double)sysconf(_SC_NPROCESSORS_ONLN);
	while (bytes > STREAM_SMALLEST_RING_BYTES &&
	       2 * (double)(bytes + sysconf(_SC_PAGESIZE)) > each_cpu)
		bytes /= 2;
	return bytes;
}

static void add_further(GArray *attrs, const struct event *event)
{
	struct perf_event_attr first = g_array_index(attrs, struct perf_event_attr, 0);
	for (guint i = 0; i < attrs->len; i++)
		if (event_name(&g_array_index(attrs, struct perf_event_attr, i)) ==
		    text_intern(event->name))
			return;
	// The kernel's guess at a period is poor for events that come in bursts, so each is taken.
	bool is_exact = event->type == PERF_TYPE_SOFTWARE &&
			!event_is_software(event, PERF_COUNT_SW_CPU_CLOCK);
	g_autoptr(GArray) added = event_attrs("", event);
	for (guint i = 0; i < added->len; i++) {
		struct perf_event_attr *attr = &g_array_index(added, struct perf_event_attr, i);
		attr->freq = !is_exact;
		attr->sample_period = is_exact ? 1 : first.sample_freq;
		// One layout for all, with the stack and the chain left empty.
		attr->sample_type = first.sample_type;
		attr->sample_regs_user = first.sample_regs_user;
		attr->exclude_callchain_kernel = attr->exclude_callchain_user = 1;
		attr->exclude_kernel = attr->exclude_hv = first.exclude_kernel;
	}
	g_array_append_vals(attrs, added->data, added->len);
}

static struct error *add_all_further(GArray *attrs, struct sampler_spec spec, bool sees_kernel)
{
	static const struct event instructions = { "instructions", PERF_TYPE_HARDWARE,
						   PERF_COUNT_HW_INSTRUCTIONS };
	if (spec.with_instructions &&
	    g_array_index(attrs, struct perf_event_attr, 0).type == PERF_TYPE_HARDWARE)
		add_further(attrs, &instructions);
	for (guint i = 0; spec.further && i < spec.further->len; i++) {
		const struct event *event = &g_array_index(spec.further, struct event, i);
		if (!sees_kernel && (event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
				     event_is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS)))
			return error_hint(
				error_new(FAULT_MEASURE,
					  "%s happen in the kernel, which this user may not sample",
					  event->name),
				"leave that event out, or run this with sudo");
		// CPU time is known without it.
		if (!event_is_software(event, PERF_COUNT_SW_TASK_CLOCK))
			add_further(attrs, event);
	}
	return NULL;
}

static struct error *open_on(const struct event *event, struct probe_target target,
			     struct sampler_spec spec, bool sees_kernel, struct stream **out)
{
	g_autoptr(GArray) attrs = event_attrs("", event);
	for (guint i = 0; i < attrs->len; i++) {
		struct perf_event_attr *attr = &g_array_index(attrs, struct perf_event_attr, i);
		attr->freq = 1;
		attr->sample_freq = spec.frequency_hz;
		attr->sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
				    PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		attr->sample_regs_user = REGISTER_SAMPLE_MASK;
		attr->sample_stack_user = spec.stack_size;
		attr->wakeup_events = spec.reads_deep_stacks ? DEEP_WAKEUP_SAMPLES : 0;
		attr->exclude_kernel = attr->exclude_callchain_kernel = !sees_kernel;
		attr->exclude_hv = !sees_kernel;
		// A CPU has just one of these events, so each must tell of what happens there.
		attr->mmap = attr->mmap2 = attr->comm = attr->comm_exec = attr->task = 1;
		attr->context_switch =
			spec.kind == PROFILE_CPU ? spec.with_switches : !sampler_comes_late(spec);
	}
	TRY(add_all_further(attrs, spec, sees_kernel));
	return stream_open(target, attrs, spec.shares_memory ? shared_ring_bytes() : RING_BYTES,
			   out);
}

struct error *sampler_open(struct probe_target target, struct sampler_spec spec,
			   struct stream **out)
{
	static const struct event cycles = { "cycles", PERF_TYPE_HARDWARE,
					     PERF_COUNT_HW_CPU_CYCLES };
	static const struct event clock = { "cpu-clock", PERF_TYPE_SOFTWARE,
					    PERF_COUNT_SW_CPU_CLOCK };
	static const struct event none = { "dummy", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY };
	bool sees_kernel;
	TRY(access_check(&sees_kernel));
	uint64_t highest = highest_frequency("");
	if (spec.frequency_hz > highest)
		return error_hint(error_new(FAULT_MEASURE,
					    "cannot sample at %lu Hz: "
					    "kernel.perf_event_max_sample_rate is %lu",
					    spec.frequency_hz, highest),
				  "use --frequency %lu or less", highest);

	if (spec.kind != PROFILE_CPU)
		return open_on(sampler_comes_late(spec) ? &none : &clock, target, spec, sees_kernel,
			       out);
	if (spec.clock == CLOCK_CYCLES && !pmu_samples_cycles())
		return error_hint(error_new(FAULT_MEASURE, "this machine cannot sample cycles"),
				  "use --clock cpu-clock");
	if (spec.clock == CLOCK_CYCLES)
		return open_on(&cycles, target, spec, sees_kernel, out);
	// Only the clock tells exactly how much time went unseen in the kernel.
	if (spec.clock == CLOCK_CPU || !sees_kernel || !pmu_samples_cycles())
		return open_on(&clock, target, spec, sees_kernel, out);
	SCOPED(error) struct error *no_cycles = open_on(&cycles, target, spec, sees_kernel, out);
	return no_cycles ? open_on(&clock, target, spec, sees_kernel, out) : NULL;
}
