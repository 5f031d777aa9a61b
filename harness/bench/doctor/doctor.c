#include "bench/doctor/doctor.h"

#include "base/clock.h"
#include "base/guardian.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"
#include "bench/rounds/scheduler.h"
#include "probe/access.h"
#include "probe/host.h"
#include "probe/pmu.h"
#include "runtime/runtime.h"

#include <math.h>

#define HORIZON_NS (12 * NS_PER_MS) // its worker has no later costs
#define WORKER_TIMEOUT_NS (60 * NS_PER_S)
#define MOST_STEAL 0.01
#define WANTED_RESOLUTION 0.01

// With a fix, it is a warning; with no detail, unknown.
static void note(struct doctor_report *report, const char *name, const char *detail,
		 const char *fix)
{
	struct check check = { name, fix ? CHECK_WARNING : CHECK_OK, text_intern(detail),
			       text_intern(fix) };
	if (!detail)
		check = (struct check){ name, CHECK_UNKNOWN, "this host does not tell", NULL };
	g_array_append_val(report->checks, check);
}

static void note_error(struct doctor_report *report, const char *name, const struct error *err,
		       const char *usual_fix)
{
	note(report, name, err->message, err->hint ? err->hint : usual_fix);
}

static void check_perf(struct doctor_report *report)
{
	bool sees_kernel;
	SCOPED(error) struct error *err = access_check(&sees_kernel);
	if (err) {
		note_error(report, "perf", err, "run this with sudo");
		note(report, "pmu", NULL, NULL);
		return;
	}
	if (sees_kernel)
		note(report, "perf", "user and kernel code can be profiled", NULL);
	else
		note(report, "perf", "user code can be profiled, but not the kernel",
		     "for kernel frames: sudo sysctl kernel.perf_event_paranoid=1");
	if (pmu_samples_cycles())
		note(report, "pmu", "hardware counters work", NULL);
	else
		note(report, "pmu", "no hardware counters, so samples are taken on the CPU clock",
		     "for cycles and cache misses, use bare metal or a VM with a virtual PMU");
}

static void check_setting(struct doctor_report *report, const char *name, const char *value,
			  const char *wanted, const char *fix)
{
	note(report, name, value, g_strcmp0(value, wanted) ? fix : NULL);
}

static void check_host(struct doctor_report *report)
{
	const struct host *host = &report->host;
	check_setting(report, "governor", host->governor, "performance",
		      "sudo cpupower frequency-set --governor performance");
	check_setting(report, "turbo", host->turbo, "off",
		      "as root, write 1 to intel_pstate/no_turbo, or 0 to cpufreq/boost, in "
		      "/sys/devices/system/cpu");
	check_setting(report, "smt", host->smt, "off",
		      "echo off | sudo tee /sys/devices/system/cpu/smt/control");

	double steal = host->load.steal_ticks / host->load.total_ticks;
	g_autofree char *stolen = g_strdup_printf("%s of the CPUs' time during the comparison",
						  quantity_percent(steal).text);
	note(report, "steal", isnan(steal) ? NULL : stolen,
	     steal > MOST_STEAL ? "use an instance with dedicated cores" : NULL);

	if (!isfinite(host->cpu_limit)) {
		note(report, "throttling", isnan(host->cpu_limit) ? NULL : "no CPU limit", NULL);
		return;
	}
	g_autofree char *limit =
		g_strdup_printf("a limit of %g CPUs; periods throttled during the comparison: %s",
				host->cpu_limit, quantity_count(host->load.throttled_periods).text);
	note(report, "throttling", limit,
	     host->load.throttled_periods > 0 || host->cpu_limit < host->cpus_allowed
		     ? "give whole CPUs in place of a quota, as with docker run --cpuset-cpus"
		     : NULL);
}

static void check_runtimes(struct doctor_report *report)
{
	for (enum runtime runtime = RUNTIME_NATIVE + 1; runtime < RUNTIME_COUNT; runtime++) {
		const struct runtime_spec *spec = runtime_specs[runtime];
		g_autofree char *path = g_find_program_in_path(spec->programs[0]);
		const char *cached = runtime_cached_folder(runtime);
		if (cached || path)
			note(report, runtime_names[runtime], cached ? cached : path, NULL);
		else
			note(report, runtime_names[runtime],
			     "not found; only its own workers need it", spec->install);
	}
}

static struct error *compare_identical(uint64_t budget_ns, struct doctor_report *report)
{
	g_autofree char *folder = NULL;
	TRY(guardian_scratch_folder(&folder));
	g_autofree char *worker = home_path("hot-path-yardstick");
	g_autofree char *log = g_build_filename(folder, "worker.log", NULL);
	struct program program = { .run = (const char *const[]){ worker, NULL },
				   .root = folder,
				   .origin = "doctor" };
	struct bench_case noise = { .operation = "yardstick",
				    .scenario = "doctor",
				    .program = &program,
				    .threshold = NAN,
				    .origin = "doctor" };
	// No interval fits inside a threshold of 0, so the whole budget is used.
	struct gate_goal goal = { .metrics = METRIC_BIT(METRIC_TIME),
				  .threshold = 0,
				  .budget_ns = budget_ns,
				  .horizon.horizon.duration_ns = HORIZON_NS,
				  .schedule = SCHEDULE_TURNS };
	SCOPED(gate_case)
	struct gate_case *one =
		gate_case_new((const struct bench_case *[]){ &noise, &noise },
			      (const struct program *[]){ &program, &program }, goal);
	for (enum side side = BASE; side < SIDES; side++)
		one->context.launches[side] = launch_new(&noise, NULL, log, WORKER_TIMEOUT_NS);
	TRY(scheduler_run_one(one, NULL));
	const struct decision *decision = &one->decisions[METRIC_TIME];
	report->change = decision->found.change;
	report->pairs = (int)decision_evidence(decision).count;
	// The true change is zero, so an interval that is off centre counts against the host.
	report->resolution = fmax(fabs(report->change.low), fabs(report->change.high));
	return NULL;
}

static void check_resolution(struct doctor_report *report)
{
	g_autofree char *detail = g_strdup_printf(
		"a change of %.2f%% can be resolved, by %d pairs of identical workers",
		100 * report->resolution, report->pairs);
	note(report, "resolution",
	     isfinite(report->resolution) ? detail : "too few pairs to resolve any change",
	     report->resolution <= WANTED_RESOLUTION
		     ? NULL
		     : "stop other work, raise --budget, or compare with --metric instructions");
}

struct error *doctor_run(uint64_t budget_ns, struct doctor_report *report)
{
	*report = (struct doctor_report){ .checks = g_array_new(FALSE, FALSE, sizeof(struct check)),
					  .change = INTERVAL_UNKNOWN,
					  .resolution = NAN };
	host_read("", &report->host);
	struct host_load before = host_load_read("");
	SCOPED(error) struct error *err = compare_identical(budget_ns, report);
	TRY(interrupt_check());
	report->host.load = host_load_between(before, host_load_read(""));

	check_perf(report);
	check_host(report);
	check_runtimes(report);
	if (err)
		note_error(report, "resolution", err, "install profile-hot-path again");
	else
		check_resolution(report);
	return NULL;
}

void doctor_report_cleanup(struct doctor_report *report)
{
	g_clear_pointer(&report->checks, g_array_unref);
}
