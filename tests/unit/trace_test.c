#include "support.h"

#include "trace/generated.h"
#include "trace/machine.h"

#include <string.h>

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
		      "0x1000 0x100 void List<T>::Add(a; b)\r\n"
		      "not a line\n\n"
		      "2010 10 first\n"
		      "2000 100 later\n"
		      "2080 10 latest\n"
		      "3000 10 half a li");
	struct generated *names;
	assert_ok(generated_load(folder, 7, &names));
	assert_string_equal(generated_find(names, 0x10ff, 0)->name, "void List<T>::Add(a; b)");
	assert_null(generated_find(names, 0x1100, 0));
	assert_string_equal(generated_find(names, 0x2010, 0)->name, "later");
	assert_string_equal(generated_find(names, 0x2080, 0)->name, "latest");
	assert_string_equal(generated_find(names, 0x2090, 0)->name, "later");
	assert_null(generated_find(names, 0x3000, 0));
	generated_free(names);

	assert_ok(generated_load(folder, 8, &names));
	assert_null(generated_find(names, 0x1000, 0));
	generated_free(names);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_gives_its_chain_registers_and_stack),
		cmocka_unit_test(a_record_cut_anywhere_is_malformed),
		cmocka_unit_test(a_length_beyond_the_record_is_malformed),
		cmocka_unit_test(a_perf_map_is_read_as_runtimes_write_it),
		cmocka_unit_test(a_new_mapping_replaces_only_what_it_covers),
		cmocka_unit_test(a_child_inherits_mappings_until_it_execs),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
