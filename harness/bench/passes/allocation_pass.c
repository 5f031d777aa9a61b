#include "bench/passes/allocation_pass.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "bench/worker/cpus.h"
#include "bench/worker/warm_up.h"
#include "helpers/allocations/shared_counts.h"
#include "runtime/environment.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

#define LIBRARY "hot-path-allocations.so"
#define MOST_WARM_UP 1000 // iterations

static const char *const bypass_reasons[BYPASS_COUNT] = {
	[BYPASS_OWN_MALLOC] = "the program has a malloc of its own",
	[BYPASS_OWN_NEW] = "the program has an operator new that does not call malloc",
	[BYPASS_SANITIZER] = "a sanitizer replaces malloc; build without -fsanitize",
	[BYPASS_GO] = "a Go program allocates without malloc",
};

struct allocated {
	uint64_t calls, bytes, iterations;
};

static struct error *count_batch(struct worker *worker, const struct shared_counts *counts,
				 uint64_t iterations, struct allocated *allocated)
{
	struct allocated before = { .calls = counts->calls, .bytes = counts->bytes };
	struct batch batch;
	TRY(worker_run(worker, iterations, NULL, &batch));
	*allocated = (struct allocated){ counts->calls - before.calls, counts->bytes - before.bytes,
					 batch.iterations };
	return NULL;
}

static struct error *count_loop(const struct launch *launch, const struct shared_counts *counts,
				uint64_t iterations, struct allocated *allocated)
{
	const struct program *program = launch->bench_case->program;
	cpu_set_t cpus;
	TRY(cpus_declared(program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus }, &worker));
	if (counts->bypass)
		return NULL;
	// Each run of a command starts cold, so only a worker has anything to warm.
	if (!program->is_command)
		TRY(count_batch(worker, counts, MIN(iterations, MOST_WARM_UP), allocated));
	TRY(count_batch(worker, counts, iterations, allocated));
	if (worker_has_untimed(worker) && counts->is_untimed != '0')
		return error_hint(
			error_new(FAULT_MEASURE, "the worker did not mark its untimed work"),
			"its binding must write to $" SHARED_COUNTS_VARIABLE " at each pause");
	return worker_finish(worker);
}

static struct error *count_preloaded(const struct launch *launch, const char *counts_path,
				     const struct shared_counts *counts, uint64_t iterations,
				     struct allocated *allocated)
{
	g_autofree char *library = home_path(LIBRARY);
	if (access(library, R_OK))
		return error_hint(error_errno(FAULT_MEASURE, "cannot open %s", library),
				  "build or install profile-hot-path again");
	SCOPED(launch) struct launch *counted = launch_copy(launch);
	launch_prepend(counted, "LD_PRELOAD", environment_preload_name(LIBRARY));
	launch_set(counted, SHARED_COUNTS_VARIABLE, counts_path);
	// Or AddressSanitizer would stop the program before the counter could recognise it.
	launch_prepend(counted, "ASAN_OPTIONS", "verify_asan_link_order=0");
	return count_loop(counted, counts, iterations, allocated);
}

static const char *reason_to_doubt(const struct shared_counts *counts)
{
	unsigned bypass = counts->bypass;
	if (bypass && bypass < BYPASS_COUNT)
		return bypass_reasons[bypass];
	if (counts->awaited)
		return "the program, or one that it starts, is linked statically or "
		       "runs without LD_PRELOAD";
	return NULL;
}

static struct error *count_in(const char *folder, const struct launch *launch, uint64_t iterations,
			      struct allocated *allocated, const char **why_not)
{
	g_autofree char *path = g_build_filename(folder, "counts", NULL);
	struct shared_counts start = {
		.awaited = 1,
		.launcher_parent = launch->bench_case->program->is_command ? getpid() : -1,
	};
	TRY(file_write(path, &start, sizeof start));
	SCOPED(fd) int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct shared_counts *counts = mmap(NULL, sizeof *counts, PROT_READ, MAP_SHARED, fd, 0);
	if (counts == MAP_FAILED)
		return error_errno(FAULT_MEASURE, "cannot map %s", path);

	struct error *err = count_preloaded(launch, path, counts, iterations, allocated);
	// A program with another allocator may well fail because of the counter.
	if (counts->bypass && !interrupt_signal())
		g_clear_pointer(&err, error_free);
	if (!err)
		*why_not = text_intern(reason_to_doubt(counts));
	munmap(counts, sizeof *counts);
	return error_wrap(err, "counting allocations");
}

static struct error *ask_runtime(const struct launch *launch, uint64_t iterations,
				 struct measurement *measurement)
{
	cpu_set_t cpus;
	TRY(cpus_declared(launch->bench_case->program, &cpus));
	SCOPED(worker) struct worker *worker = NULL;
	TRY(worker_start(launch, (struct worker_options){ .cpus = &cpus }, &worker));
	// Optimised code allocates less than its first tier.
	struct pace pace;
	TRY(warm_up(worker, 0, &pace));
	struct batch batch;
	TRY(worker_run(worker, iterations, NULL, &batch));
	TRY(worker_finish(worker));
	measurement->bytes_per_op = batch.allocated_bytes / (double)batch.iterations;
	measurement->allocations_per_op = batch.allocations / (double)batch.iterations;
	return NULL;
}

struct error *allocation_pass(const struct launch *launch, uint64_t iterations,
			      struct measurement *measurement, const char **why_not)
{
	measurement->allocations_per_op = measurement->bytes_per_op = NAN;
	*why_not = NULL;
	const struct program *program = launch->bench_case->program;
	if (runtime_of(program) != RUNTIME_NATIVE && !program->is_command)
		TRY(ask_runtime(launch, iterations, measurement));
	if (!isnan(measurement->allocations_per_op))
		return NULL;
	if (program->runtime != RUNTIME_NATIVE || !isnan(measurement->bytes_per_op)) {
		g_autofree char *reason = g_strdup_printf(
			"the %s runtime has a heap of its own, and gives %s",
			runtime_names[runtime_of(program)],
			isnan(measurement->bytes_per_op) ? "no figure for it here"
							 : "only its bytes; use --metric bytes");
		*why_not = text_intern(reason);
		return NULL;
	}

	g_autofree char *folder = NULL;
	TRY(guardian_scratch_folder(&folder));
	struct allocated allocated = { 0 };
	struct error *err = count_in(folder, launch, iterations, &allocated, why_not);
	guardian_remove_path(folder);
	if (!err && !*why_not) {
		measurement->allocations_per_op =
			(double)allocated.calls / (double)allocated.iterations;
		measurement->bytes_per_op = (double)allocated.bytes / (double)allocated.iterations;
	}
	return err;
}
