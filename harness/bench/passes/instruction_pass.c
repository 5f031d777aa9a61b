#include "bench/passes/instruction_pass.h"

#include "base/text.h"
#include "bench/passes/callgrind.h"
#include "bench/worker/cpus.h"
#include "bench/worker/warm_up.h"
#include "probe/counters.h"
#include "probe/event.h"
#include "runtime/environment.h"

#include <string.h>
#include <sys/resource.h>

#define PAGE_BYTES 4096
#define PADDING "HOT_PATH_PADDING"
// glibc picks its string functions by these features, which differ between current CPUs. With
// ERMS, a copy of any length is also a single instruction.
#define PINNED_FEATURES "glibc.cpu.hwcaps=-AVX512F,-AVX512VL,-AVX512BW,-ERMS,-FSRM,-RTM"

static size_t stack_bytes(char **words)
{
	size_t bytes = 0;
	for (; *words; words++)
		bytes += sizeof *words + strlen(*words) + 1;
	return bytes;
}

// String functions take other paths at other alignments, and the stack starts below the arguments
// and the environment. Padding those to whole pages keeps a folder's name out of the count.
static void steady(struct launch *launch)
{
	launch->settings = environment_prepend(launch->settings, "GLIBC_TUNABLES", PINNED_FEATURES);
	launch_set(launch, PADDING, "");
	g_auto(GStrv) argv = NULL;
	g_auto(GStrv) environment = NULL;
	launch_process(launch, &argv, &environment);
	// The program's path is there a second time, as AT_EXECFN. Two variables will name the
	// worker's folder for maps.
	size_t used = stack_bytes(launch->argv) + strlen(launch->argv[0]) +
		      stack_bytes(environment) + 2 * strlen(g_get_tmp_dir());
	g_autofree char *padding = g_strnfill(PAGE_BYTES - used % PAGE_BYTES, 'x');
	launch_set(launch, PADDING, padding);
}

static struct error *open_pmu(struct probe_target target, struct counters **counters)
{
	g_autoptr(GArray) events = NULL;
	TRY(event_parse_list("instructions", &events));
	TRY(counters_open(target, events, true, counters));
	counters_enable(*counters, true);
	return NULL;
}

static struct error *read_pmu(struct counters *counters, struct counter *instructions)
{
	counters_enable(counters, false);
	g_autoptr(GArray) totals = g_array_new(FALSE, TRUE, sizeof(struct counter));
	TRY(counters_read(counters, totals));
	*instructions = g_array_index(totals, struct counter, totals->len - 1);
	return NULL;
}

// Some virtual machines open the event and then count nothing, so it is tried on the runner.
static bool has_pmu(void)
{
	SCOPED(counters) struct counters *counters = NULL;
	struct counter own = { 0 };
	SCOPED(error)
	struct error *err = open_pmu((struct probe_target){ .pid = getpid() }, &counters);
	if (!err)
		err = read_pmu(counters, &own);
	return !err && own.total > 0;
}

static struct error *count_with_pmu(struct worker *worker, uint64_t iterations,
				    double *instructions)
{
	SCOPED(counters) struct counters *counters = NULL;
	TRY(open_pmu(worker_target(worker), &counters));
	struct pump pump = counters_pump(counters);
	struct batch batch;
	TRY(worker_run(worker, iterations, &pump, &batch));
	struct counter counted;
	TRY(read_pmu(counters, &counted));
	if (isnan(counted.total) || counted.running < 0.999)
		return error_hint(error_new(FAULT_MEASURE, "the instruction counter did not run "
							   "for the whole batch"),
				  "stop other programs that use hardware counters, and try again");
	// Only the runner could stop the counter.
	*instructions = batch.pauses ? NAN : counted.total;
	return NULL;
}

static struct error *count_batch(struct callgrind *callgrind, struct worker *worker,
				 uint64_t iterations, double *instructions)
{
	if (!callgrind)
		return count_with_pmu(worker, iterations, instructions);
	struct batch batch = { .iterations = iterations };
	TRY(callgrind_count(callgrind, worker, worker_run, &batch, instructions));
	if (!batch.pauses)
		return NULL;
	// What a pause costs is the difference that one more makes.
	double trials[2];
	for (size_t i = 0; i < G_N_ELEMENTS(trials); i++)
		TRY(callgrind_count(callgrind, worker, worker_run_pauses,
				    &(struct batch){ .iterations = i + 1 }, &trials[i]));
	*instructions -= batch.pauses * (trials[1] - trials[0]);
	return NULL;
}

// Valgrind writes a crashed program's core into the project, whatever the system's pattern says.
static struct error *start_without_core(const struct launch *launch, struct worker **worker)
{
	cpu_set_t cpus;
	TRY(cpus_declared(launch->bench_case->program, &cpus));
	struct rlimit usual;
	getrlimit(RLIMIT_CORE, &usual);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, usual.rlim_max });
	struct error *err = worker_start(launch, (struct worker_options){ .cpus = &cpus }, worker);
	setrlimit(RLIMIT_CORE, &usual);
	return err;
}

static struct error *count_loop(const struct launch *launch, struct callgrind *callgrind,
				uint64_t iterations, double *per_op)
{
	SCOPED(worker) struct worker *worker = NULL;
	TRY(start_without_core(launch, &worker));
	// Or the count would be of cold code, and of its compiler.
	const struct program *program = launch->bench_case->program;
	if (!callgrind && !program->is_command && runtime_specs[program->runtime]->quiet_ns)
		TRY(warm_up(worker, 0, &(struct pace){ 0 }));
	iterations = worker_batch_size(worker, iterations);
	double first, empty = 0, full = 0;
	if (!launch->bench_case->program->is_command) {
		// The first batches pay for binding symbols and filling pools. The empty one goes
		// first, so that a worker that cannot be counted fails at once.
		TRY(count_batch(callgrind, worker, 0, &first));
		TRY(count_batch(callgrind, worker, iterations, &first));
		TRY(count_batch(callgrind, worker, 0, &empty));
	}
	TRY(count_batch(callgrind, worker, iterations, &full));
	TRY(worker_finish(worker));
	if (full <= empty)
		return error_hint(
			error_new(FAULT_MEASURE, "the loop ran no more instructions than "
						 "an empty batch"),
			"keep its work with HP_KEEP, and let no thread run between batches");
	*per_op = (full - empty) / (double)iterations;
	return NULL;
}

static struct error *count_by(bool uses_pmu, const struct launch *launch, uint64_t iterations,
			      struct measurement *measurement)
{
	SCOPED(launch) struct launch *counted = launch_copy(launch);
	SCOPED(callgrind) struct callgrind *callgrind = NULL;
	if (!uses_pmu)
		TRY(callgrind_open(counted, &callgrind));
	steady(counted);
	double per_op = NAN;
	struct error *err = count_loop(counted, callgrind, iterations, &per_op);
	TRY(callgrind ? callgrind_explain(err) : err);
	measurement->instructions_per_op = per_op;
	measurement->instructions_source = text_intern(callgrind ? "callgrind" : "pmu");
	return NULL;
}

struct error *instruction_pass(const struct launch *launch, uint64_t iterations,
			       struct measurement *measurement)
{
	TRY(count_by(has_pmu(), launch, iterations, measurement));
	if (!isnan(measurement->instructions_per_op))
		return NULL;
	return error_wrap(count_by(false, launch, iterations, measurement),
			  "a hardware counter would include the untimed work");
}
