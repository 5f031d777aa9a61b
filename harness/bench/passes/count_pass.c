#include "bench/passes/count_pass.h"

#include "bench/worker/batch.h"
#include "probe/counters.h"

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
	batch_add(&batch, measurement);
	measurement->ns_per_op = batch.elapsed_ns / measurement->iterations;
	// On several CPUs this is a lower bound.
	if (measurement->cpus == 1 || !worker_target(worker).is_launcher)
		measurement->contended =
			fmax(1 - batch_time_ns(&batch, true) / batch.elapsed_ns, 0);
	g_array_append_val(measurement->process_ns_per_op, measurement->ns_per_op);
	return NULL;
}
