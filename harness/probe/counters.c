#include "probe/counters.h"

#include "base/text.h"
#include "probe/access.h"
#include "probe/event.h"
#include "probe/pmu.h"
#include "probe/process.h"
#include "probe/switches.h"

#include <errno.h>
#include <math.h>

// Where a handle's reading goes.
struct use {
	guint event, pmu;
	bool subtracts; // a launcher's own part
};

struct counters {
	GArray *events;
	bool user_only;
	GPtrArray *handles;
	GArray *uses;		   // one for each handle
	struct switches *switches; // in place of two counters that would read a false 0
};

static bool is_scheduler_event(const struct event *event)
{
	return event_is_software(event, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
	       event_is_software(event, PERF_COUNT_SW_CPU_MIGRATIONS);
}

static int open_one(struct counters *counters, struct perf_event_attr attr, pid_t tid,
		    struct use use)
{
	attr.read_format = HANDLE_READ_FORMAT;
	attr.disabled = 1;
	attr.inherit = !use.subtracts;
	attr.exclude_kernel = attr.exclude_hv = counters->user_only;
	struct handle *handle;
	// On any CPU: an event for each would look multiplexed when it is not.
	int cause = handle_open(&attr, tid, HANDLE_ANY, &handle);
	if (!cause) {
		g_ptr_array_add(counters->handles, handle);
		g_array_append_val(counters->uses, use);
	}
	return cause == ESRCH ? 0 : cause;
}

static struct error *open_event(struct counters *counters, guint index, struct probe_target target,
				const GArray *tids)
{
	const struct event *event = &g_array_index(counters->events, struct event, index);
	if (counters->user_only && is_scheduler_event(event))
		return counters->switches ? NULL : switches_open(target, &counters->switches);

	g_autoptr(GArray) attrs = event_attrs("", event);
	for (guint pmu = 0; pmu < attrs->len; pmu++) {
		struct perf_event_attr attr = g_array_index(attrs, struct perf_event_attr, pmu);
		int cause = 0;
		for (guint i = 0; i < tids->len && !cause; i++)
			cause = open_one(counters, attr, g_array_index(tids, pid_t, i),
					 (struct use){ index, pmu, false });
		if (!cause && target.is_launcher)
			cause = open_one(counters, attr, target.pid,
					 (struct use){ index, pmu, true });
		if (cause && !access_means_unsupported(cause))
			return access_refusal(cause, event->name);
	}
	return NULL;
}

struct error *counters_open(struct probe_target target, const GArray *events, bool user_only,
			    struct counters **out)
{
	bool sees_kernel;
	TRY(access_check(&sees_kernel));
	SCOPED(counters) struct counters *counters = g_new0(struct counters, 1);
	counters->events = g_array_copy((GArray *)events);
	counters->user_only = user_only || !sees_kernel;
	counters->handles = handle_array_new();
	counters->uses = g_array_new(FALSE, FALSE, sizeof(struct use));

	g_autoptr(GArray) tids = process_descendant_threads(target.pid);
	for (guint i = 0; i < events->len; i++)
		TRY(open_event(counters, i, target, tids));
	*out = g_steal_pointer(&counters);
	return NULL;
}

void counters_close(struct counters *counters)
{
	if (!counters)
		return;
	switches_close(counters->switches);
	g_ptr_array_unref(counters->handles);
	g_array_unref(counters->uses);
	g_array_unref(counters->events);
	g_free(counters);
}

void counters_enable(struct counters *counters, bool enabled)
{
	if (counters->switches)
		switches_enable(counters->switches, enabled);
	handle_array_enable(counters->handles, enabled);
}

struct pump counters_pump(struct counters *counters)
{
	return counters->switches ? switches_pump(counters->switches) : (struct pump){ 0 };
}

void counters_combine(const struct reading *by_pmu, size_t pmus, struct counter *counter)
{
	// On a hybrid CPU, each PMU's event is enabled all the time but runs only on its own kind
	// of core. Scaling them one by one would count the same work several times.
	struct reading sum = { 0 };
	for (size_t i = 0; i < pmus; i++) {
		sum.value += by_pmu[i].value;
		sum.running_ns += by_pmu[i].running_ns;
		sum.enabled_ns = MAX(sum.enabled_ns, by_pmu[i].enabled_ns);
	}
	counter->total = counter->running = NAN;
	if (!pmus) {
		counter->absence = text_intern("not supported");
	} else if (!sum.running_ns && sum.enabled_ns) {
		counter->absence = text_intern("not counted");
	} else {
		bool shared = sum.running_ns < sum.enabled_ns;
		counter->running = shared ? (double)sum.running_ns / (double)sum.enabled_ns : 1;
		counter->total = round((double)sum.value / counter->running);
	}
}

static uint64_t less(uint64_t total, uint64_t part)
{
	return total > part ? total - part : 0;
}

static struct error *read_handles(struct counters *counters, guint event, struct counter *counter)
{
	g_autoptr(GArray) by_pmu = g_array_new(FALSE, TRUE, sizeof(struct reading));
	for (guint i = 0; i < counters->uses->len; i++) {
		const struct use *use = &g_array_index(counters->uses, struct use, i);
		if (use->event != event)
			continue;
		struct reading one;
		TRY(handle_read(counters->handles->pdata[i], &one));
		g_array_set_size(by_pmu, MAX(by_pmu->len, use->pmu + 1));
		struct reading *sum = &g_array_index(by_pmu, struct reading, use->pmu);
		if (use->subtracts)
			*sum = (struct reading){ less(sum->value, one.value),
						 less(sum->enabled_ns, one.enabled_ns),
						 less(sum->running_ns, one.running_ns) };
		else
			*sum = (struct reading){ sum->value + one.value,
						 sum->enabled_ns + one.enabled_ns,
						 sum->running_ns + one.running_ns };
	}
	counters_combine((struct reading *)by_pmu->data, by_pmu->len, counter);
	// Some virtual machines open hardware events that never count.
	if (!counter->total &&
	    g_array_index(counters->events, struct event, event).type != PERF_TYPE_SOFTWARE &&
	    !pmu_samples_cycles())
		*counter = (struct counter){ .name = counter->name,
					     .total = NAN,
					     .running = NAN,
					     .absence = text_intern("not counted") };
	return NULL;
}

static struct error *read_event(struct counters *counters, guint index, struct counter *counter)
{
	const struct event *event = &g_array_index(counters->events, struct event, index);
	*counter = (struct counter){ .name = event->name, .running = 1 };
	if (!counters->switches || !is_scheduler_event(event)) {
		// The clocks run on in the kernel, whatever is excluded.
		counter->user_only = counters->user_only &&
				     !event_is_software(event, PERF_COUNT_SW_TASK_CLOCK) &&
				     !event_is_software(event, PERF_COUNT_SW_CPU_CLOCK);
		return read_handles(counters, index, counter);
	}
	double count, migrations;
	TRY(switches_read(counters->switches, &count, &migrations));
	counter->total = event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ? count : migrations;
	if (isnan(counter->total))
		counter->absence = text_intern("not counted");
	return NULL;
}

struct error *counters_read(struct counters *counters, GArray *totals)
{
	g_array_set_size(totals, counters->events->len);
	for (guint i = 0; i < totals->len; i++)
		TRY(read_event(counters, i, &g_array_index(totals, struct counter, i)));
	return NULL;
}
