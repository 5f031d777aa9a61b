#include "support.h"

#include "base/interrupt.h"
#include "base/span.h"
#include "runtime/map_files.h"
#include "trace/symbols/generated.h"
#include "trace/unwind/machine.h"

#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>

static const struct perf_event_attr attr = {
	.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN |
		       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
	.sample_regs_user = 3,
};

#define THREAD (7ULL << 32 | 7)
enum {
	CHAIN_LENGTH = 3,
	STACK_USED = 12
};
static const uint64_t sample_body[] = {
	0x1000, THREAD, 99, 2, 0x1000, 0x2000, PERF_SAMPLE_REGS_ABI_64, 11, 22, 16, 1, 2, 8,
};

// In a block of its exact size, so that a sanitizer sees any read past the end.
static struct perf_event_header *encoded(uint32_t type, const void *body, size_t size)
{
	struct perf_event_header *header = g_malloc(sizeof *header + size);
	*header = (struct perf_event_header){ .type = type, .size = sizeof *header + size };
	memcpy(header + 1, body, size);
	return header;
}

static bool decodes(uint32_t type, const void *body, size_t size)
{
	g_autofree struct perf_event_header *header = encoded(type, body, size);
	struct record record;
	return record_decode(&attr, header, &record);
}

static void a_sample_gives_its_chain_registers_and_stack(G_GNUC_UNUSED void **state)
{
	g_autofree struct perf_event_header *header =
		encoded(PERF_RECORD_SAMPLE, sample_body, sizeof sample_body);
	struct record record;
	assert_true(record_decode(&attr, header, &record));
	assert_int_equal(record.pid, 7);
	assert_int_equal(record.time_ns, 99);
	assert_int_equal(record.sample.chain_length, 2);
	assert_int_equal(record.sample.chain[1], 0x2000);
	assert_int_equal(record.sample.registers[1], 22);
	assert_int_equal(record.sample.stack_size, 8);
}

static void a_record_cut_anywhere_is_malformed(G_GNUC_UNUSED void **state)
{
	for (size_t size = 0; size < sizeof sample_body; size++)
		assert_false(decodes(PERF_RECORD_SAMPLE, sample_body, size));
	const struct {
		uint64_t fields[8];
		char path[8];
	} mapping = { { THREAD, 0x1000, 0x1000 }, "/bin/sh" };
	for (size_t size = 0; size <= sizeof mapping; size++)
		assert_int_equal(decodes(PERF_RECORD_MMAP2, &mapping, size),
				 size == sizeof mapping);
}

static void a_length_beyond_the_record_is_malformed(G_GNUC_UNUSED void **state)
{
	const size_t lengths[] = { CHAIN_LENGTH, STACK_USED };
	for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
		g_autofree uint64_t *body = g_memdup2(sample_body, sizeof sample_body);
		// In bytes, this many words overflow to the true length.
		body[lengths[i]] += 1ULL << 61;
		assert_false(decodes(PERF_RECORD_SAMPLE, body, sizeof sample_body));
	}
}

static void a_perf_map_is_read_as_runtimes_write_it(G_GNUC_UNUSED void **state)
{
	const char *folder = support_folder();
	support_write(folder, "perf-7.map",
		      "\uFEFF0x1000 0x100 void List<T>::Add(a; b)\r\n"
		      "not a line\n\n"
		      "2010 10 first\n"
		      "2000 100 later\n"
		      "2080 10 latest\n"
		      "3000 10 no newline");
	struct generated *names;
	assert_ok(generated_load(folder, 7, &names));
	assert_string_equal(generated_find(names, 0x10ff, 0)->name, "void List<T>::Add(a; b)");
	assert_null(generated_find(names, 0x1100, 0));
	assert_string_equal(generated_find(names, 0x2010, 0)->name, "later");
	assert_string_equal(generated_find(names, 0x2080, 0)->name, "latest");
	assert_string_equal(generated_find(names, 0x2090, 0)->name, "later");
	assert_string_equal(generated_find(names, 0x3000, 0)->name, "no newline");
	generated_free(names);

	assert_ok(generated_load(folder, 8, &names));
	assert_null(generated_find(names, 0x1000, 0));
	generated_free(names);
}

static void a_map_that_is_being_written_is_copied_less_its_half_line(G_GNUC_UNUSED void **state)
{
	const char *live = support_folder(), *kept = support_folder();
	support_write(live, "perf-7.map", "1000 10 whole\n2000 10 half a li");
	assert_ok(map_files_copy((struct map_source){ .folder = live, .pid = 7 }, kept));
	struct generated *names;
	assert_ok(generated_load(kept, 7, &names));
	assert_string_equal(generated_find(names, 0x1000, 0)->name, "whole");
	assert_null(generated_find(names, 0x2000, 0));
	generated_free(names);
}

static void every_span_that_holds_an_address_is_found(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct span));
	for (int i = 0; i < 200; i++) {
		struct span span = { .start = g_rand_int_range(dice, 0, 1000) };
		span.end = span.start + g_rand_int_range(dice, 0, i % 20 ? 10 : 300);
		g_array_append_val(spans, span);
	}
	span_sort(spans);
	for (uint64_t address = 0; address < 1300; address++) {
		const struct span *found = NULL;
		for (guint i = spans->len; i--;) {
			const struct span *span = &g_array_index(spans, struct span, i);
			if (span->start <= address && address < span->end)
				assert_ptr_equal(found = span_find(spans, address, found), span);
		}
		assert_null(span_find(spans, address, found));
	}
}

enum {
	SPACES = 300,
	ADDRESSES = 64
};

static void a_space_stays_as_it_was_when_others_are_made_from_it(G_GNUC_UNUSED void **state)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(1);
	struct address_space *spaces[SPACES] = { NULL };
	static uint64_t offsets[SPACES][ADDRESSES]; // 0 where nothing is mapped
	for (int i = 1; i < SPACES; i++) {
		int from = g_rand_int_range(dice, MAX(i - 4, 0), i);
		struct mapping added = { .start = g_rand_int_range(dice, 0, ADDRESSES - 8),
					 .file_offset = 1000 * i };
		added.end = added.start + g_rand_int_range(dice, 1, 9);
		spaces[i] = address_space_with(spaces[from], added);
		memcpy(offsets[i], offsets[from], sizeof offsets[i]);
		for (uint64_t at = added.start; at < added.end; at++)
			offsets[i][at] = mapping_offset(&added, at);
	}
	for (int i = 0; i < SPACES; i++) {
		for (uint64_t at = 0; at < ADDRESSES; at++) {
			const struct mapping *next = address_space_next(spaces[i], at);
			assert_int_equal(next && next->start <= at ? mapping_offset(next, at) : 0,
					 offsets[i][at]);
		}
		address_space_release(spaces[i]);
	}
}

static void map(struct machine *machine, const char *path, uint64_t start, uint64_t size)
{
	struct record record = {
		.type = PERF_RECORD_MMAP2,
		.pid = 7,
		.mapping = { .start = start, .size = size, .is_code = true, .path = path },
	};
	machine_apply(machine, &record);
}

static void assert_at(struct machine *machine, pid_t pid, uint64_t address, const char *path,
		      uint64_t offset)
{
	const struct mapping *mapping = machine_find(machine, pid, address);
	assert_non_null(mapping);
	assert_string_equal(mapping->module->path, path);
	assert_int_equal(mapping_offset(mapping, address), offset);
}

static void a_new_mapping_replaces_only_what_it_covers(G_GNUC_UNUSED void **state)
{
	SCOPED(module_set) struct module_set *modules = module_set_new();
	SCOPED(machine) struct machine *machine = machine_new(modules, false);
	map(machine, "/absent/a", 0x1000, 0x8000);
	map(machine, "/absent/b", 0x3000, 0x1000);
	assert_at(machine, 7, 0x2fff, "/absent/a", 0x1fff);
	assert_at(machine, 7, 0x3000, "/absent/b", 0);
	assert_at(machine, 7, 0x4000, "/absent/a", 0x3000);
	map(machine, "/absent/c", 0x2000, 0x3000);
	assert_at(machine, 7, 0x3000, "/absent/c", 0x1000);
	assert_at(machine, 7, 0x5000, "/absent/a", 0x4000);
	assert_null(machine_find(machine, 7, 0x9000));
}

static void a_child_inherits_mappings_until_it_execs(G_GNUC_UNUSED void **state)
{
	SCOPED(module_set) struct module_set *modules = module_set_new();
	SCOPED(machine) struct machine *machine = machine_new(modules, false);
	map(machine, "/absent/a", 0x1000, 0x1000);
	struct record fork = { .type = PERF_RECORD_FORK, .pid = 8, .tid = 8, .parent = { 7, 7 } };
	machine_apply(machine, &fork);
	assert_at(machine, 8, 0x1000, "/absent/a", 0);
	struct record exec = { .type = PERF_RECORD_COMM,
			       .misc = PERF_RECORD_MISC_COMM_EXEC,
			       .pid = 8,
			       .tid = 8,
			       .name = "other" };
	machine_apply(machine, &exec);
	assert_null(machine_find(machine, 8, 0x1000));
	assert_at(machine, 7, 0x1000, "/absent/a", 0);
}

static void a_mapped_file_that_shrinks_ends_the_runner_with_a_message(G_GNUC_UNUSED void **state)
{
	const char *path = support_write(support_folder(), "perf.data", "PERFILE2");
	const char *log = support_write(support_folder(), "log", "");
	pid_t child = fork();
	if (!child) {
		dup2(open(log, O_WRONLY), STDERR_FILENO);
		interrupt_install();
		const char *mapped =
			g_mapped_file_get_contents(g_mapped_file_new(path, FALSE, NULL));
		_exit(truncate(path, 0) ? 1 : *(const volatile char *)mapped);
	}
	int status = 0;
	waitpid(child, &status, 0);
	assert_true(WIFEXITED(status) && WEXITSTATUS(status) == FAULT_MEASURE);
	g_autofree char *said = NULL;
	assert_true(g_file_get_contents(log, &said, NULL, NULL));
	assert_contains(said, "cut short");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_gives_its_chain_registers_and_stack),
		cmocka_unit_test(a_record_cut_anywhere_is_malformed),
		cmocka_unit_test(a_length_beyond_the_record_is_malformed),
		cmocka_unit_test(a_perf_map_is_read_as_runtimes_write_it),
		cmocka_unit_test(a_map_that_is_being_written_is_copied_less_its_half_line),
		cmocka_unit_test(every_span_that_holds_an_address_is_found),
		cmocka_unit_test(a_space_stays_as_it_was_when_others_are_made_from_it),
		cmocka_unit_test(a_new_mapping_replaces_only_what_it_covers),
		cmocka_unit_test(a_child_inherits_mappings_until_it_execs),
		cmocka_unit_test(a_mapped_file_that_shrinks_ends_the_runner_with_a_message),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
