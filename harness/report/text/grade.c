#include "report/text/grade.h"

#include "base/quantity.h"
#include "model/interpreted.h"
#include "model/sites.h"
#include "runtime/runtime.h"

#include <math.h>
#include <string.h>

#define SEE_KERNEL "sudo sysctl kernel.perf_event_paranoid=1"
#define EMPTY_LOOP_NS 1.0
#define SHORT_LOOP_NS 10e6
#define NOTABLE_OFF_CPU 0.2
// A share's 95% interval is up to 3 points either way with 1,000 samples, and 10 with 100.
#define FAIR_SAMPLES 1000
#define POOR_SAMPLES 100
// One tick of steal is rounding, however short the run.
#define LEAST_STEAL_TICKS 2

static void G_GNUC_PRINTF(4, 5) add(struct grade *grade, enum grade_level level, const char *remedy,
				    const char *format, ...)
{
	if (level == GRADE_GOOD)
		return;
	va_list args;
	va_start(args, format);
	struct finding finding = { level, g_strdup_vprintf(format, args), remedy };
	va_end(args);
	g_array_append_val(grade->findings, finding);
	grade->level = MAX(grade->level, level);
}

// NAN is good.
static enum grade_level level_of(double share, double fair, double poor)
{
	if (share > poor)
		return GRADE_POOR;
	return share > fair ? GRADE_FAIR : GRADE_GOOD;
}

static double share_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : NAN;
}

// A counted loop of a few iterations is mostly the reading of the clock. The sampled one is long.
static double sampled_pace_ns(const struct sampling *sampling)
{
	double cpu_ns = (double)(sampling->samples + sampling->lost) * 1e9 / sampling->frequency_hz;
	return sampling->samples < FAIR_SAMPLES || sampling->kind != PROFILE_CPU
		       ? NAN
		       : cpu_ns / (1 - sampling->unseen) / sampling->iterations;
}

static double fastest_pace_ns(const struct measurement *measurement)
{
	return fmin(measurement->ns_per_op, sampled_pace_ns(&measurement->sampling));
}

bool grade_loop_looks_empty(const struct measurement *measurement)
{
	return fastest_pace_ns(measurement) < EMPTY_LOOP_NS &&
	       !measurement_is_swamped_by_pauses(measurement);
}

double grade_off_cpu_share(const struct measurement *measurement)
{
	double share = 1 - measurement_per_op(measurement, "task-clock") / measurement->ns_per_op;
	return share > NOTABLE_OFF_CPU && measurement->sampling.kind == PROFILE_CPU ? share : 0;
}

bool grade_can_sample_waits(const struct measurement *measurement)
{
	const struct runtime_spec *spec = runtime_specs[measurement->runtime];
	return !spec->refusals[PROFILE_WALL] ||
	       (spec->adapter_samples && !measurement->is_command &&
		!measurement->framework_reason);
}

static void check_loop(struct grade *grade, const struct measurement *measurement)
{
	if (grade_loop_looks_empty(measurement))
		add(grade, GRADE_POOR,
		    measurement->runtime == RUNTIME_NATIVE && !measurement->is_command
			    ? "inside HP_MEASURE, pass the inputs to HP_HIDE and the result to "
			      "HP_KEEP"
			    : "use the result of every iteration, and keep its inputs from the "
			      "compiler",
		    "an iteration took %s, " GRADE_EMPTY_LOOP,
		    quantity_duration(fastest_pace_ns(measurement)).text);
	if (measurement_is_swamped_by_pauses(measurement))
		add(grade, GRADE_POOR, SWAMPED_REMEDY,
		    SWAMPED_BY_PAUSES ": it took %s, and pausing %s",
		    quantity_duration(measurement->ns_per_op).text,
		    quantity_duration(measurement->pause_cost_ns_per_op).text);
	add(grade, level_of(measurement->contended, 0.1, 0.5),
	    "run it when the machine is idle; for one thread, bench and compare leave such time "
	    "out",
	    "other programs had the CPU for %s of the time, which the time per iteration includes",
	    quantity_percent(measurement->contended).text);
	double elapsed_ns = measurement->ns_per_op * measurement->iterations;
	if (elapsed_ns < SHORT_LOOP_NS)
		add(grade, GRADE_FAIR, "give more iterations",
		    "the measured loop took only %s, so the time per iteration is rough",
		    quantity_duration(elapsed_ns).text);
}

static void check_warm_up(struct grade *grade, const struct measurement *measurement)
{
	if (measurement->is_unsteady)
		add(grade, GRADE_POOR,
		    "look for code that the operation generates on every iteration",
		    "the code was still changing when the warm-up reached its limit, after %s",
		    quantity_duration(measurement->warm_up_ns).text);
	if (measurement->compiled_in_loop)
		add(grade, GRADE_FAIR, "run again, or give more iterations so that it weighs less",
		    GRADE_COMPILED_IN_LOOP);
}

static void check_sample_count(struct grade *grade, const struct measurement *measurement)
{
	uint64_t samples = measurement->sampling.samples;
	const char *remedy = measurement->sampling.source
				     ? "record for longer, or at a higher rate"
				     : "sample for longer, or raise --frequency";
	if (grade_off_cpu_share(measurement) > GRADE_MOSTLY_WAITING)
		remedy = grade_can_sample_waits(measurement)
				 ? "the loop mostly waits, and only time on a CPU is sampled: use "
				   "--sample wall"
				 : "the loop mostly waits, and only time on a CPU is sampled: run "
				   "it for longer";
	if (measurement->sampling.kind == PROFILE_WALL &&
	    runtime_specs[measurement->runtime]->adapter_samples)
		remedy = "polls thin out with many goroutines; --frequency 99 makes them go on for "
			 "longer";
	if (measurement->sampling.kind == PROFILE_ALLOCATIONS)
		remedy = "run it for longer; a program that allocates little gives few samples";
	if (measurement->sampling.is_foreign && !samples)
		return;
	// Then every allocation was taken, or there was none.
	if ((double)samples == measurement->sampling.allocation_calls ||
	    (measurement->sampling.kind == PROFILE_ALLOCATIONS && measurement->bytes_per_op == 0))
		return;
	if (!samples)
		add(grade, GRADE_POOR, remedy, "no samples were taken");
	else if (samples < FAIR_SAMPLES)
		add(grade, samples < POOR_SAMPLES ? GRADE_POOR : GRADE_FAIR, remedy,
		    "too few samples (%s): a share may be off by %.0f points",
		    quantity_count(samples).text, 98 / sqrt(samples));
}

// The module that holds the most samples with an unnamed leaf, or "". Adds all of those to `sum`.
static const char *least_named_module(const struct profile *profile, uint64_t *sum)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	const char *worst = "";
	size_t most = 0;
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		if (tally->node == PROFILE_ROOT)
			continue;
		const struct function *leaf = profile_node_function(profile, tally->node);
		if (!leaf->unnamed)
			continue;
		*sum += tally->samples;
		size_t count = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, leaf->module)) +
			       tally->samples;
		g_hash_table_insert(counts, (void *)leaf->module, GSIZE_TO_POINTER(count));
		if (count > most) {
			most = count;
			worst = leaf->module;
		}
	}
	return worst;
}

static void check_names(struct grade *grade, const struct subject *subject)
{
	const struct sampling *sampling = &subject->measurement->sampling;
	// Distributions strip their interpreters, whose work shows under its callers' names anyway.
	SCOPED(profile) struct profile *view = interpreted_profile(subject->profile);
	uint64_t in_view = 0;
	const char *module = least_named_module(view ?: subject->profile, &in_view);
	double unnamed = share_of(view ? in_view : sampling->unnamed, sampling->samples);
	const char *remedy =
		subject->measurement->runtime == RUNTIME_NATIVE
			? "build with -g and do not strip, or install the library's debug package"
			: "install the debug symbols of that module, or do not strip it";
	if (g_str_has_prefix(module, "libc.so"))
		remedy = "install the C library's debug package: sudo apt install libc6-dbg";
	else if (!strcmp(module, "[generated]"))
		remedy = "have the runtime write a perf map, /tmp/perf-PID.map; for Node or the "
			 "JVM, declare its `runtime`";
	else if (!strcmp(module, "[kernel]"))
		remedy = "let /proc/kallsyms show addresses: sudo sysctl kernel.kptr_restrict=0 "
			 "kernel.perf_event_paranoid=1";
	if (sampling->source && strcmp(module, "[generated]") != 0)
		remedy = "run report on the machine and boot that made the recording, with the "
			 "same binaries and their symbols";
	add(grade, level_of(unnamed, 0.05, 0.5), remedy,
	    "%s of the samples are in unnamed functions%s%s", quantity_percent(unnamed).text,
	    *module ? ", chiefly in " : "", module);
}

static void check_interpreter(struct grade *grade, const struct subject *subject)
{
	const struct runtime_spec *spec = runtime_specs[subject->measurement->runtime];
	if (spec->interpreter_advice && subject->profile->weight &&
	    !interpreted_is_present(subject->profile))
		add(grade, GRADE_POOR, spec->interpreter_advice,
		    "no %s function is named, only the interpreter's own", spec->title);
}

static void check_sampling(struct grade *grade, const struct measurement *measurement)
{
	const struct sampling *sampling = &measurement->sampling;
	if (sampling->partial)
		add(grade, GRADE_POOR, "copy the whole file, or record again and let that finish",
		    "the profile is partial: %s", sampling->partial);
	double lost = share_of(sampling->lost, sampling->samples + sampling->lost);
	add(grade, level_of(lost, 0.01, 0.1),
	    sampling->source ? "give perf record a lower -F, or a larger -m"
			     : "lower --frequency or --stack-size, or raise ulimit -l",
	    "%s of the samples were lost (%s)", quantity_percent(lost).text,
	    quantity_count(sampling->lost).text);
	if (sampling->lacks_stacks)
		add(grade, GRADE_FAIR, "record with perf record --call-graph dwarf",
		    "it was recorded without stacks, so no function has callers");
	if (!strcmp(sampling->event, SAMPLING_NETTRACE))
		add(grade, GRADE_FAIR, "trust total more than self, or record without --nettrace",
		    "self times are biased, since .NET samples a thread only at a safe point");
	if (sampling->throttled)
		add(grade, GRADE_FAIR, "sample at a lower frequency",
		    "the kernel throttled the sampling %s times, so some time has no samples",
		    quantity_count((double)sampling->throttled).text);
	double truncated = share_of(sampling->truncated, sampling->samples);
	const char *remedy = measurement->runtime == RUNTIME_NATIVE
				     ? "use --stack-size 64K, and build with unwind tables "
				       "(-fasynchronous-unwind-tables)"
				     : "use --stack-size 64K";
	add(grade, level_of(truncated, 0.01, 0.25),
	    sampling->source ? "record with perf record --call-graph dwarf,65528" : remedy,
	    "%s of the stacks were cut short, so callers' totals are too low",
	    quantity_percent(truncated).text);
	add(grade, level_of(sampling->unseen, 0.05, 0.5), SEE_KERNEL,
	    "%s of the CPU time was in the kernel, which this user may not sample",
	    quantity_percent(sampling->unseen).text);
}

static void check_waits(struct grade *grade, const struct profile *profile)
{
	double unseen = sites_share_of(profile, FRAME_UNSEEN_WAIT);
	double kernel = sites_share_of(profile, FRAME_UNSEEN_KERNEL);
	add(grade, level_of(unseen, 0.05, 0.5),
	    "sample for longer, with a CPU free for the profiler",
	    "%s of the time was in waits that ended before their stacks could be read",
	    quantity_percent(unseen).text);
	add(grade, level_of(kernel, 0.05, 0.5), SEE_KERNEL,
	    "%s of the time was in the kernel, which this user may not sample",
	    quantity_percent(kernel).text);
}

// With no CPU to spare, the polls hold up a lock's holder. And each switch is recorded.
static void check_slowing(struct grade *grade, const struct subject *subject)
{
	const struct measurement *measurement = subject->measurement;
	if (!measurement->sampling.loop_thread)
		return;
	SCOPED(profile)
	struct profile *loop =
		sites_of_thread(subject->profile, measurement->sampling.loop_thread, true);
	double slowing = subject_per_op(subject, loop->weight) / measurement->ns_per_op - 1;
	add(grade, level_of(slowing, 0.25, 1),
	    "lower --frequency, or leave a CPU free for the profiler",
	    "the loop took %s longer while it was sampled, and the tables are of that time",
	    quantity_percent(slowing).text);
}

// The time comes from a process without the runtime's names, and the samples from one with them.
static void check_cost_of_names(struct grade *grade, const struct subject *subject)
{
	const struct measurement *measurement = subject->measurement;
	if (!runtime_names_cost_time(measurement->runtime, measurement->is_command) ||
	    interpreted_has_lines(subject->profile))
		return;
	double sampled_ns = sampled_pace_ns(&measurement->sampling);
	double slowing = sampled_ns / measurement_per_op(measurement, "task-clock") - 1;
	add(grade, level_of(slowing, 0.25, 1),
	    "judge a change by compare or bench, which time it without the perf map",
	    "with the perf map on, an iteration used %s of CPU time, or %s more, so %s too large a "
	    "share",
	    quantity_duration(sampled_ns).text, quantity_percent(slowing).text,
	    measurement->is_command ? "start-up and calls have" : "code that makes many calls has");
}

static void check_host(struct grade *grade, const struct host *host)
{
	const struct host_load *load = &host->load;
	double steal = load->steal_ticks / load->total_ticks;
	if (load->steal_ticks >= LEAST_STEAL_TICKS)
		add(grade, level_of(steal, 0.02, 0.1), "run again, or use a dedicated host",
		    "the hypervisor took %s of the CPU time (steal)", quantity_percent(steal).text);
	if (load->throttled_periods > 0)
		add(grade, MAX(GRADE_FAIR, level_of(load->throttled_ns / load->elapsed_ns, 0, 0.1)),
		    "raise or remove the container's CPU limit",
		    "the CPU limit throttled the run (periods throttled: %s)",
		    quantity_count(load->throttled_periods).text);
	if (!g_strcmp0(host->power_source, "battery"))
		add(grade, GRADE_FAIR, "plug it in", "the machine ran on its battery");
	if (host_saves_power(host))
		add(grade, GRADE_FAIR, "sudo cpupower frequency-set -g performance",
		    "the CPU governor is powersave, so the clock speed may vary");
}

static int worst_first(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;
	return (int)b->level - (int)a->level;
}

static void clear_finding(void *finding)
{
	g_free(((struct finding *)finding)->seen);
}

struct grade *grade_new(const struct subject *subject)
{
	struct grade *grade = g_new0(struct grade, 1);
	grade->findings = g_array_new(FALSE, FALSE, sizeof(struct finding));
	g_array_set_clear_func(grade->findings, clear_finding);
	check_loop(grade, subject->measurement);
	check_warm_up(grade, subject->measurement);
	if (subject->measurement->sampling.event) {
		check_sampling(grade, subject->measurement);
		check_sample_count(grade, subject->measurement);
		check_waits(grade, subject->profile);
		check_slowing(grade, subject);
		check_cost_of_names(grade, subject);
		check_names(grade, subject);
		check_interpreter(grade, subject);
	}
	if (subject->host)
		check_host(grade, subject->host);
	g_array_sort(grade->findings, worst_first);
	return grade;
}

void grade_free(struct grade *grade)
{
	if (!grade)
		return;
	g_array_unref(grade->findings);
	g_free(grade);
}

const char *grade_name(enum grade_level level)
{
	static const char *const names[] = { "good", "fair", "poor" };
	return names[level];
}
