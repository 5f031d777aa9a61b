#include "model/measurement.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

// A pause also leaves the CPU's caches and predictors colder, by up to a few times its cost.
#define MOST_PAUSE_COST 0.05

struct measurement *measurement_new(const struct bench_case *bench_case)
{
	struct measurement *measurement = g_new(struct measurement, 1);
	*measurement = (struct measurement){
		.params = g_array_new(FALSE, FALSE, sizeof(struct param)),
		.input_bytes = NAN,
		.framework_ns_per_op = NAN,
		.warm_up_ns = NAN,
		.iterations = NAN,
		.horizon_iterations = NAN,
		.ns_per_op = NAN,
		.ns_per_op_low = NAN,
		.ns_per_op_high = NAN,
		.untimed_ns_per_op = NAN,
		.pause_cost_ns_per_op = NAN,
		.ratio = INTERVAL_UNKNOWN,
		.process_ns_per_op = g_array_new(FALSE, FALSE, sizeof(double)),
		.counters = g_array_new(FALSE, FALSE, sizeof(struct counter)),
		.handover_ns = NAN,
		.gauge_ns = NAN,
		.contended = NAN,
		.crowded = NAN,
		.processed = PROCESSED_UNKNOWN,
		.allocations_per_op = NAN,
		.bytes_per_op = NAN,
		.collections_per_op = NAN,
		.instructions_per_op = NAN,
		.peak_rss_bytes = NAN,
		.sampling = SAMPLING_UNKNOWN,
	};
	if (!bench_case)
		return measurement;

	measurement->operation = text_intern(bench_case->operation);
	measurement->scenario = text_intern(bench_case->scenario);
	measurement->note = text_intern(bench_case->note);
	measurement->runtime = bench_case->program->runtime;
	measurement->framework_reason = text_intern(bench_case->program->own.reason);
	measurement->is_command = bench_case->program->is_command && !measurement->framework_reason;
	measurement->discards_output = measurement->is_command && !bench_case->program->output_to;
	for (size_t i = 0; i < bench_case->param_count; i++) {
		struct param param = bench_case->params[i];
		param.name = text_intern(param.name);
		param.text = text_intern(param.text);
		g_array_append_val(measurement->params, param);
	}
	return measurement;
}

void repeats_add(struct repeats *repeats, double figure)
{
	if (!isnan(figure) && repeats->count < MOST_REPEATS)
		repeats->figures[repeats->count++] = figure;
}

void measurement_add_peak(struct measurement *measurement, double rss_bytes)
{
	measurement->peak_rss_bytes = fmax(measurement->peak_rss_bytes, rss_bytes);
	repeats_add(&measurement->repeats[METRIC_MEMORY], rss_bytes);
}

struct measurement *measurement_copy(const struct measurement *measurement)
{
	struct measurement *copy = g_memdup2(measurement, sizeof *measurement);
	copy->params = g_array_copy(measurement->params);
	copy->process_ns_per_op = g_array_copy(measurement->process_ns_per_op);
	copy->counters = g_array_copy(measurement->counters);
	return copy;
}

void measurement_free(struct measurement *measurement)
{
	if (!measurement)
		return;
	g_array_unref(measurement->params);
	g_array_unref(measurement->process_ns_per_op);
	g_array_unref(measurement->counters);
	g_free(measurement);
}

const struct counter *measurement_counter(const struct measurement *measurement, const char *name)
{
	for (guint i = 0; i < measurement->counters->len; i++) {
		const struct counter *counter =
			&g_array_index(measurement->counters, struct counter, i);
		if (!strcmp(counter->name, name))
			return counter;
	}
	return NULL;
}

double measurement_per_op(const struct measurement *measurement, const char *counter)
{
	const struct counter *found = measurement_counter(measurement, counter);
	return found ? found->total / measurement->iterations : NAN;
}

double measurement_whole_ns_per_op(const struct measurement *measurement)
{
	return measurement->ns_per_op + fmax(measurement->untimed_ns_per_op, 0);
}

bool measurement_is_swamped_by_pauses(const struct measurement *measurement)
{
	return measurement->pause_cost_ns_per_op > MOST_PAUSE_COST * measurement->ns_per_op;
}

double measurement_sampled_ns_per_op(const struct measurement *measurement)
{
	const struct sampling *sampling = &measurement->sampling;
	double cpu_ns = measurement_per_op(measurement, "task-clock");
	double seen = 1 - sampling->unseen;
	if (isnan(cpu_ns) && measurement->untimed_ns_per_op > 0) {
		cpu_ns = (double)sampling->samples * 1e9 / sampling->frequency_hz /
			 sampling->iterations;
		seen = 1;
	}
	// In a loop of a few iterations, the counter holds more of the hand-over than of the loop.
	double most_ns = measurement->ns_per_op * measurement->cpus;
	if (measurement->cpus > 0 && cpu_ns > most_ns)
		cpu_ns = most_ns;
	return cpu_ns * seen;
}
