#include "support.h"

#include "live/watch/circular_trace.h"
#include "probe/stream.h"
#include "trace/formats/perf_reader.h"

#define ELDER 100

struct saved {
	uint64_t samples, first_ns, others;
	GString *state; // each name and mapping, with its pid
};

static struct saved save(struct circular_trace *trace, struct period period)
{
	g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	g_autoptr(GArray) events = g_array_new(FALSE, FALSE, sizeof(struct stream_event));
	struct stream_event event = { .attr = { .type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1 },
				      .ids = ids };
	g_array_append_val(events, event);
	g_autofree char *path = g_build_filename(support_folder(), "perf.data", NULL);
	assert_ok(circular_trace_save(trace, period, events, path, NULL));

	SCOPED(perf_reader) struct perf_reader *reader = NULL;
	assert_ok(perf_reader_open(path, &reader));
	struct saved saved = { .state = g_string_new(NULL) };
	for (;;) {
		struct record record;
		assert_ok(perf_reader_next(reader, &record));
		if (!record.type)
			return saved;
		if (record.type != PERF_RECORD_SAMPLE)
			saved.others++;
		else if (!saved.samples++)
			saved.first_ns = record.time_ns;
		if (record.type == PERF_RECORD_COMM)
			g_string_append_printf(saved.state, "%d %s\n", record.pid, record.name);
		if (record.type == PERF_RECORD_MMAP2)
			g_string_append_printf(saved.state, "%d %s %lu\n", record.pid,
					       record.mapping.path, record.mapping.inode);
	}
}

static void add(struct circular_trace *trace, pid_t pid, uint64_t time_ns, struct record record)
{
	record.pid = record.tid = pid;
	record.time_ns = time_ns;
	circular_trace_add(trace, &record);
}

static struct record mapping_of(const char *path, uint64_t start)
{
	return (struct record){ .type = PERF_RECORD_MMAP2,
				.mapping = { .start = start,
					     .size = 4096,
					     .inode = 7,
					     .is_code = true,
					     .path = path } };
}

static const uint64_t chain[] = { PERF_CONTEXT_USER, 4100 };
static const struct record sample = { .type = PERF_RECORD_SAMPLE,
				      .sample = { .chain = chain, .chain_length = 2 } };

static void the_living_keep_their_names_and_the_dead_take_no_room(G_GNUC_UNUSED void **state)
{
	SCOPED(module_set) struct module_set *modules = module_set_new();
	SCOPED(circular_trace) struct circular_trace *trace = circular_trace_new(4096, modules);
	const struct record fork = { .type = PERF_RECORD_FORK, .parent = { ELDER, ELDER } };
	add(trace, ELDER, 0, (struct record){ .type = PERF_RECORD_COMM, .name = "elder" });
	add(trace, ELDER, 0, mapping_of("/absent/early.so", 4096));
	add(trace, ELDER + 1, 1, fork);
	for (pid_t pid = 1000; pid < 11000; pid++) {
		add(trace, pid, pid, fork);
		add(trace, pid, pid, mapping_of("/absent/brief.so", 8192));
		add(trace, pid, pid, (struct record){ .type = PERF_RECORD_EXIT });
		add(trace, ELDER, pid, mapping_of("//anon", 65536));
		add(trace, ELDER, pid, sample);
	}
	struct saved saved = save(trace, (struct period){ 0, UINT64_MAX });
	g_autoptr(GString) text = saved.state;
	assert_in_range(saved.samples, 3, 10);
	assert_in_range(saved.others, 12, 50);
	assert_int_equal(saved.first_ns, 11000 - saved.samples);
	assert_int_equal(circular_trace_whole_since(trace), saved.first_ns - 1);
	assert_contains(text->str, "100 elder\n100 /absent/early.so 7\n");
	assert_contains(text->str, "101 elder\n101 /absent/early.so 7\n");
}

static void only_the_samples_of_the_period_are_saved(G_GNUC_UNUSED void **state)
{
	SCOPED(module_set) struct module_set *modules = module_set_new();
	SCOPED(circular_trace) struct circular_trace *trace = circular_trace_new(1 << 20, modules);
	add(trace, ELDER, 0, mapping_of("/absent/early.so", 4096));
	for (uint64_t time_ns = 1; time_ns <= 100; time_ns++)
		add(trace, ELDER, time_ns, sample);
	struct saved saved = save(trace, (struct period){ 41, 60 });
	g_autoptr(GString) text = saved.state;
	assert_int_equal(saved.samples, 20);
	assert_int_equal(saved.first_ns, 41);
	assert_contains(text->str, "early.so");
}

static void only_the_samples_of_a_process_s_last_program_are_withdrawn(G_GNUC_UNUSED void **state)
{
	SCOPED(module_set) struct module_set *modules = module_set_new();
	SCOPED(circular_trace) struct circular_trace *trace = circular_trace_new(1 << 20, modules);
	const struct record exec = { .type = PERF_RECORD_COMM,
				     .misc = PERF_RECORD_MISC_COMM_EXEC,
				     .name = "sh" };
	add(trace, ELDER, 1, sample);
	add(trace, ELDER, 2, exec);
	add(trace, ELDER, 3, sample);
	add(trace, ELDER, 4, mapping_of("/absent/early.so", 4096));
	add(trace, ELDER + 1, 5, sample);
	add(trace, ELDER, 6, sample);
	circular_trace_withdraw(trace, ELDER);
	add(trace, ELDER, 7, sample);
	struct saved saved = save(trace, (struct period){ 0, UINT64_MAX });
	g_autoptr(GString) text = saved.state;
	assert_int_equal(saved.samples, 3);
	assert_int_equal(saved.first_ns, 1);
	assert_contains(text->str, "100 sh\n100 /absent/early.so");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_living_keep_their_names_and_the_dead_take_no_room),
		cmocka_unit_test(only_the_samples_of_the_period_are_saved),
		cmocka_unit_test(only_the_samples_of_a_process_s_last_program_are_withdrawn),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
