#include "support.h"

#include "probe/counters.h"
#include "probe/event.h"
#include "probe/process.h"
#include "probe/ring.h"
#include "probe/sampler.h"

#include <math.h>
#include <string.h>

static struct counter combined(const struct reading *by_pmu, size_t pmus)
{
	struct counter counter = { 0 };
	counters_combine(by_pmu, pmus, &counter);
	return counter;
}

static void a_count_that_shared_the_hardware_is_scaled_and_marked(G_GNUC_UNUSED void **state)
{
	struct counter whole = combined(&(struct reading){ 3000, 800, 800 }, 1);
	assert_near(whole.total, 3000, 0);
	assert_near(whole.running, 1, 0);
	struct counter shared = combined(&(struct reading){ 3000, 800, 200 }, 1);
	assert_near(shared.total, 12000, 0);
	assert_near(shared.running, 0.25, 0);
}

static void the_kinds_of_core_are_summed_before_any_scaling(G_GNUC_UNUSED void **state)
{
	struct reading moved[] = { { 9000, 1000, 750 }, { 1000, 1000, 250 } };
	assert_near(combined(moved, 2).total, 10000, 0);
	assert_near(combined(moved, 2).running, 1, 0);
	struct reading stayed[] = { { 0, 1000, 0 }, { 7000, 1000, 1000 } };
	assert_near(combined(stayed, 2).total, 7000, 0);
	struct reading shared[] = { { 4000, 1000, 400 }, { 500, 1000, 100 } };
	assert_near(combined(shared, 2).total, 9000, 0);
	assert_near(combined(shared, 2).running, 0.5, 0);
}

static void an_event_that_never_ran_is_absent_and_not_zero(G_GNUC_UNUSED void **state)
{
	struct counter starved = combined(&(struct reading){ 0, 1000, 0 }, 1);
	assert_true(isnan(starved.total));
	assert_string_equal(starved.absence, "not counted");
	assert_true(isnan(combined(NULL, 0).total));
	assert_string_equal(combined(NULL, 0).absence, "not supported");
}

static void assert_attr(const GArray *attrs, guint index, uint32_t type, uint64_t config)
{
	assert_int_equal(g_array_index(attrs, struct perf_event_attr, index).type, type);
	assert_int_equal(g_array_index(attrs, struct perf_event_attr, index).config, config);
}

static void a_hybrid_cpu_gets_an_event_for_each_kind_of_core(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder();
	g_autofree char *devices = g_strconcat(root, "/sys/bus/event_source/devices", NULL);
	g_autoptr(GArray) events = NULL;
	assert_ok(event_parse_list("instructions,r00c0", &events));
	const struct event *event = &g_array_index(events, struct event, 0);

	support_write(devices, "cpu_core/type", "4\n");
	support_write(devices, "cpu_core/cpus", "0-11\n");
	support_write(devices, "uncore_imc/type", "17\n");
	support_write(devices, "uncore_imc/cpumask", "0\n");
	g_autoptr(GArray) uniform = event_attrs(root, &event[1]);
	assert_int_equal(uniform->len, 1);
	assert_attr(uniform, 0, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);

	support_write(devices, "cpu_atom/type", "10\n");
	support_write(devices, "cpu_atom/cpus", "12-19\n");
	g_autoptr(GArray) clock = event_attrs(root, &event[0]);
	assert_int_equal(clock->len, 1);
	g_autoptr(GArray) generic = event_attrs(root, &event[1]);
	assert_int_equal(generic->len, 2);
	assert_attr(generic, 0, PERF_TYPE_HARDWARE, 10ULL << 32 | PERF_COUNT_HW_INSTRUCTIONS);
	assert_attr(generic, 1, PERF_TYPE_HARDWARE, 4ULL << 32 | PERF_COUNT_HW_INSTRUCTIONS);
	assert_string_equal(event_name(&g_array_index(generic, struct perf_event_attr, 0)),
			    "instructions");
	g_autoptr(GArray) raw = event_attrs(root, &event[2]);
	assert_attr(raw, 0, 10, 0xc0);
	assert_attr(raw, 1, 4, 0xc0);
}

static void a_large_record_is_whole_wherever_it_wraps_the_ring(G_GNUC_UNUSED void **state)
{
	enum {
		RING_BYTES = 32768,
		RECORD_BYTES = 16392
	};
	g_autofree struct perf_event_mmap_page *page = g_malloc0(sizeof *page + RING_BYTES);
	page->data_offset = sizeof *page;
	page->data_size = RING_BYTES;
	struct ring ring = { .page = page };
	uint8_t written[RECORD_BYTES], *data = (uint8_t *)(page + 1);
	for (int round = 0; round < RING_BYTES / 8; round++) {
		for (size_t i = 0; i < sizeof written; i++)
			written[i] = (uint8_t)((i + round) % 251);
		memcpy(written, &(struct perf_event_header){ .size = RECORD_BYTES }, 8);
		for (size_t i = 0; i < sizeof written; i++)
			data[page->data_head++ % RING_BYTES] = written[i];

		assert_null(ring_peek(&ring));
		assert_true(ring_refresh(&ring));
		const struct perf_event_header *record = ring_peek(&ring);
		assert_int_equal(memcmp(record, written, sizeof written), 0);
		ring_pop(&ring, record);
		assert_int_equal(page->data_tail, page->data_head);
		assert_false(ring_refresh(&ring));
	}
	g_free(ring.unwrapped);
}

static void a_name_with_brackets_and_newlines_shifts_no_field(G_GNUC_UNUSED void **state)
{
	g_autoptr(GString) text = g_string_new("7 (a) R 1 (\n) S");
	struct process_stat stat;
	for (int field = 4; field <= 39; field++) {
		assert_false(process_stat_parse(text->str, &stat));
		g_string_append_printf(text, " %d", field == 8 ? -1 : field);
	}
	assert_true(process_stat_parse(text->str, &stat));
	assert_string_equal(stat.name, "a) R 1 (\n");
	assert_int_equal(stat.state, 'S');
	assert_int_equal(stat.parent, 4);
	assert_int_equal(stat.user_ticks, 14);
	assert_int_equal(stat.cpu, 39);
	assert_false(process_stat_parse("7 (a)", &stat));
	assert_false(process_stat_parse("", &stat));

	assert_true(process_stat_read(getpid(), &stat));
	assert_int_equal(stat.parent, getppid());
}

static void a_default_frequency_stays_well_below_the_kernels_limit(G_GNUC_UNUSED void **state)
{
	const char *root = support_folder(), *limit = "proc/sys/kernel/perf_event_max_sample_rate";
	assert_int_equal(sampler_safe_frequency(root, 9999), 9999);
	support_write(root, limit, "100000\n");
	assert_int_equal(sampler_safe_frequency(root, 9999), 9999);
	support_write(root, limit, "10000\n");
	assert_int_equal(sampler_safe_frequency(root, 9999), 5000);
	support_write(root, limit, "1\n");
	assert_int_equal(sampler_safe_frequency(root, 9999), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_count_that_shared_the_hardware_is_scaled_and_marked),
		cmocka_unit_test(the_kinds_of_core_are_summed_before_any_scaling),
		cmocka_unit_test(an_event_that_never_ran_is_absent_and_not_zero),
		cmocka_unit_test(a_hybrid_cpu_gets_an_event_for_each_kind_of_core),
		cmocka_unit_test(a_default_frequency_stays_well_below_the_kernels_limit),
		cmocka_unit_test(a_large_record_is_whole_wherever_it_wraps_the_ring),
		cmocka_unit_test(a_name_with_brackets_and_newlines_shifts_no_field),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
