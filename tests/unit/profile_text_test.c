#include "sketch.h"

#include "report/profile/profile_text.h"
#include "report/text/width.h"

#define START "_start|__libc_start_main@libc.so.6|main|~hp_main|hp_operation_serialize#9|"

static const char *written(struct sketch *sketch)
{
	profile_text_write(sketch->out, &sketch->subject);
	return sketch_words(sketch);
}

static void assert_summary_fits(struct sketch *sketch)
{
	profile_text_summary(sketch->out, &sketch->subject);
	g_auto(GStrv) lines = g_strsplit(sketch->out->str, "\n", -1);
	assert_in_range(g_strv_length(lines) - 1, 5, 22);
	for (char **line = lines; *line; line++)
		assert_in_range(width_of(*line), 0, WIDTH_SCREEN);
}

static void a_loop_of_inlined_functions_shows_its_split(void **state)
{
	sketch_add(*state, 1200, START "~sixty#1");
	sketch_add(*state, 600, START "~thirty#2");
	sketch_add(*state, 200, START "~ten#3");
	const char *text = written(*state);
	assert_contains(text, " 100.0% 100.0% 1,000 hp_operation_serialize codec\n"
			      " 60.0% 60.0% 600 sixty (inlined)\n"
			      " 30.0% 30.0% 300 thirty (inlined)\n"
			      " 10.0% 10.0% 100 ten (inlined)\n");
	assert_contains(text, " 60.0% 600 hp_operation_serialize > sixty\n");
	assert_contains(text, " 60.0% 600 src/codec.c:1 sixty\n");
	assert_contains(text, "grade good\n");
}

static void small_inlined_parts_do_not_displace_hotter_functions(void **state)
{
	for (int i = 0; i < 20; i++) {
		g_autofree char *stack = g_strdup_printf("big|~part%d", i);
		sketch_add(*state, 60, stack);
	}
	sketch_add(*state, 800, "second");
	assert_summary_fits(*state);
	assert_contains(sketch_words(*state), "40.0% 40.0% 400 second");
}

static void costs_leave_out_unseen_kernel_time(void **state)
{
	struct sketch *sketch = *state;
	sketch_add(sketch, 2000, "work");
	sketch->measurement->sampling.unseen = 0.25;
	assert_contains(written(sketch), "100.0% 100.0% 750.0 work");
}

static void a_recording_with_no_iterations_has_no_costs(void **state)
{
	struct sketch *sketch = *state;
	SCOPED(measurement) struct measurement *bare = measurement_new(NULL);
	sketch->subject.measurement = bare;
	sketch->subject.host = NULL;
	sketch_add(sketch, 30, "work");
	sketch->thread = profile_add_thread(sketch->profile, (struct thread){ 8, 9, "pool" });
	sketch_add(sketch, 10, "work");
	const char *text = written(sketch);
	assert_contains(text, "100.0% 100.0% work codec\n");
	assert_contains(text, "25.0% 10 8 9 pool\n");
	assert_lacks(text, "iter");
}

static void a_sleeping_loop_is_explained(void **state)
{
	sketch_counter(*state, 0)->total = 1e7;
	const char *text = written(*state);
	assert_contains(text, "99.0% of the time was off the CPU");
	assert_contains(text, "no samples were taken");
	assert_lacks(text, "Hottest");
}

static void the_header_says_what_the_figure_really_is(void **state)
{
	struct sketch *sketch = *state;
	sketch->measurement->alias = "old-name";
	sketch->measurement->is_command = true;
	sketch->measurement->ns_per_op = 0.25;
	const char *text = written(sketch);
	assert_contains(text, "old-name is really serialize");
	assert_contains(text, "start-up is included\n warning as fast as an empty loop");
}

static void long_names_are_shortened_on_the_screen_alone(void **state)
{
	struct sketch *sketch = *state;
	g_autofree char *filler = g_strnfill(3000, 'T');
	g_autofree char *name = g_strdup_printf("ns::map<%s>::find(%s)", filler, filler);
	sketch_add(sketch, 20, name);
	sketch_add_many(sketch, 3, 30);
	sketch->measurement->sampling.lost = sketch->measurement->sampling.truncated = 20;
	sketch->host.governor = "powersave";
	assert_summary_fits(sketch);
	assert_contains(sketch->out->str, "ns::map<...>::find(...)");
	assert_contains(written(sketch), name);
}

static void a_huge_profile_gives_a_small_report(void **state)
{
	sketch_add_many(*state, 1000, 50000);
	const char *text = written(*state);
	assert_in_range(strlen(text), 1, 30000);
	assert_contains(text, "f998 > f999 > f0\n");
	assert_contains(text, "and 50,800 more");
}

static void a_thread_that_changed_its_name_is_one_thread(void **state)
{
	struct sketch *sketch = *state;
	const struct thread threads[] = { { 7, 7, "runner" },
					  { 7, 7, "codec" },
					  { 7, 8, "codec" } };
	for (size_t i = 0; i < G_N_ELEMENTS(threads); i++) {
		sketch->thread = profile_add_thread(sketch->profile, threads[i]);
		sketch_add(sketch, 100, "work");
	}
	assert_contains(written(sketch), ", in 2 threads");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		sketch_test(a_loop_of_inlined_functions_shows_its_split),
		sketch_test(small_inlined_parts_do_not_displace_hotter_functions),
		sketch_test(costs_leave_out_unseen_kernel_time),
		sketch_test(a_recording_with_no_iterations_has_no_costs),
		sketch_test(a_sleeping_loop_is_explained),
		sketch_test(the_header_says_what_the_figure_really_is),
		sketch_test(a_thread_that_changed_its_name_is_one_thread),
		sketch_test(long_names_are_shortened_on_the_screen_alone),
		sketch_test(a_huge_profile_gives_a_small_report),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
