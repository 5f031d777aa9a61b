#include "bench/passes/count_pass.h"

#include "base/text.h"
#include "bench/worker/batch.h"
#include "probe/counters.h"
#include "probe/process.h"

static double own_count(const struct batch *batch, const char *name)
{
	if (g_str_equal(name, "task-clock") || g_str_equal(name, "cpu-clock"))
		return batch->cpu_ns;
	if (g_str_equal(name, "page-faults"))
		return batch->faults;
	return g_str_equal(name, "context-switches") ? batch->switches : NAN;
}

void count_pass_leave_out_untimed(const struct worker *worker, const struct batch *batch,
				  GArray *totals)
{
	if (!batch->pauses)
		return;
	g_autoptr(GArray) tree = process_with_descendants(worker_target(worker).pid);
	for (guint i = 0; i < totals->len; i++) {
		struct counter *counter = &g_array_index(totals, struct counter, i);
		if (counter->absence)
			continue;
		// A worker knows nothing of a child until that has ended.
		double total = tree->len > 1 ? NAN : own_count(batch, counter->name);
		*counter = (struct counter){ .name = counter->name, .total = total, .running = 1 };
		if (isnan(total)) {
			counter->absence = text_intern("cannot be paused");
			counter->running = NAN;
		}
	}
}

static struct error *count_batch(struct worker *worker, uint64_t iterations, const GArray *events,
				 struct batch *batch, GArray *totals)
{
	SCOPED(counters) struct counters *counters = NULL;
	TRY(counters_open(worker_target(worker), events, false, &counters));
	struct pump pump = counters_pump(counters);
	counters_enable(counters, true);
	TRY(worker_run(worker, iterations, &pump, batch));
	counters_enable(counters, false);
	return counters_read(counters, totals);
}

struct error *count_pass(struct worker *worker, uint64_t iterations, const GArray *events,
			 struct measurement *measurement)
{
	// The counters also see the worker take its order and report back. An empty batch shows how
	// much that is; task-clock is always the first event.
	struct batch batch;
	TRY(count_batch(worker, 0, events, &batch, measurement->counters));
	measurement->handover_ns = g_array_index(measurement->counters, struct counter, 0).total;

	TRY(count_batch(worker, iterations, events, &batch, measurement->counters));
	count_pass_leave_out_untimed(worker, &batch, measurement->counters);
	if (batch.pauses)
		measurement->handover_ns = 0;
	batch_add(&batch, measurement);
	measurement->ns_per_op = batch.elapsed_ns / measurement->iterations;
	// On several CPUs this is a lower bound.
	if (batch.pauses && isnan(batch.cpu_ns))
		measurement->contended = batch.waited_ns / batch.elapsed_ns;
	else if (measurement->cpus == 1 || !worker_target(worker).is_launcher)
		measurement->contended =
			fmax(1 - batch_time_ns(&batch, true) / batch.elapsed_ns, 0);
	g_array_append_val(measurement->process_ns_per_op, measurement->ns_per_op);
	return NULL;
}
