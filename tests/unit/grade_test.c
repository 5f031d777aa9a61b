#include "sketch.h"

#include "report/text/grade.h"

static void assert_finding(struct sketch *sketch, enum grade_level level, const char *seen,
			   const char *remedy)
{
	SCOPED(grade) struct grade *grade = grade_new(&sketch->subject);
	assert_int_equal(grade->findings->len, 1);
	assert_int_equal(grade->level, level);
	assert_contains(g_array_index(grade->findings, struct finding, 0).seen, seen);
	assert_contains(g_array_index(grade->findings, struct finding, 0).remedy, remedy);
}

static void what_is_unknown_is_no_finding(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 2000, "work");
	sketch->measurement->ns_per_op = sketch->measurement->sampling.unseen = NAN;
	SCOPED(grade) struct grade *grade = grade_new(&sketch->subject);
	assert_int_equal(grade->findings->len, 0);
	assert_string_equal(grade_name(grade->level), "good");
}

static void each_flaw_of_sampling_has_its_figure_and_remedy(void **state)
{
	struct sketch *sketch = *state;
	struct sampling *sampling = &sketch->measurement->sampling;
	assert_finding(sketch, GRADE_POOR, "no samples", "--frequency");
	sketch_add(sketch, 400, "work");
	assert_finding(sketch, GRADE_FAIR, "(400): a share may be off by 5 points", "--frequency");
	sketch_add(sketch, 1600, "work");
	sampling->lost = 500;
	assert_finding(sketch, GRADE_POOR, "20.0% of the samples were lost", "ulimit -l");
	sampling->lost = 0;
	sampling->truncated = 100;
	assert_finding(sketch, GRADE_FAIR, "5.0% of the stacks", "--stack-size 64K");
	sampling->truncated = 0;
	sampling->unseen = 0.9;
	assert_finding(sketch, GRADE_POOR, "90.0%", "kernel.perf_event_paranoid=1");
}

static void the_remedy_for_missing_names_fits_the_module(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 1800, "work");
	sketch_add(sketch, 200, "work|libz.so.1+0x4a30@libz.so.1");
	sketch->measurement->sampling.unnamed = 200;
	assert_finding(sketch, GRADE_FAIR, "chiefly in libz.so.1", "debug package");
	sketch_add(sketch, 3000, "work|[generated]+0x10@[generated]");
	sketch->measurement->sampling.unnamed = 3200;
	assert_finding(sketch, GRADE_POOR, "64.0%", "perf map");
}

static void a_remedy_is_possible_in_the_runtime(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 2000, "work");
	sketch->measurement->sampling.truncated = 100;
	assert_finding(sketch, GRADE_FAIR, "of the stacks", "-fasynchronous");
	assert_true(grade_can_sample_waits(sketch->measurement));
	sketch->measurement->runtime = RUNTIME_GO;
	SCOPED(grade) struct grade *grade = grade_new(&sketch->subject);
	assert_string_equal(g_array_index(grade->findings, struct finding, 0).remedy,
			    "use --stack-size 64K");
	assert_true(grade_can_sample_waits(sketch->measurement));
	sketch->measurement->is_command = true;
	assert_false(grade_can_sample_waits(sketch->measurement));
}

static void a_noisy_host_is_named(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 2000, "work");
	sketch->host.load = (struct host_load){ 1e9, 200, 10, 100, 0, 0 };
	assert_finding(sketch, GRADE_FAIR, "5.0%", "dedicated host");
	sketch->host.load = (struct host_load){ 1e9, 4, 1, 3, 5, 4e8 };
	assert_finding(sketch, GRADE_POOR, "throttled", "CPU limit");
	sketch->host = (struct host){ .power_source = "battery" };
	assert_finding(sketch, GRADE_FAIR, "battery", "plug");
	sketch->host = (struct host){ .governor = "powersave" };
	assert_finding(sketch, GRADE_FAIR, "powersave", "performance");
	assert_false(host_saves_power(
		&(struct host){ .governor = "powersave", .frequency_driver = "intel_pstate" }));
}

static void short_and_empty_loops_are_called_out(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 2000, "work");
	sketch->measurement->ns_per_op = 2;
	assert_finding(sketch, GRADE_FAIR, "only 2.000 ms", "more iterations");
	sketch->measurement->ns_per_op = 0.3;
	sketch->measurement->iterations = 1e9;
	assert_finding(sketch, GRADE_POOR, "empty loop", "HP_KEEP");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sketch_test(what_is_unknown_is_no_finding),
		sketch_test(each_flaw_of_sampling_has_its_figure_and_remedy),
		sketch_test(the_remedy_for_missing_names_fits_the_module),
		sketch_test(a_remedy_is_possible_in_the_runtime),
		sketch_test(a_noisy_host_is_named),
		sketch_test(short_and_empty_loops_are_called_out),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
