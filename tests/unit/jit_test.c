#include "support.h"

#include "base/file.h"
#include "runtime/jit_dump.h"
#include "trace/symbols/generated.h"

#include <string.h>

static void put(GByteArray *dump, const void *data, size_t size)
{
	g_byte_array_append(dump, data, size);
}

static void put_load(GByteArray *dump, uint64_t time_ns, uint64_t address, const char *name)
{
	put(dump, (uint32_t[]){ 0, 56 + strlen(name) + 1 }, 8);
	put(dump, (uint64_t[]){ time_ns, 0, address, address, 0x10, 0 }, 48);
	put(dump, name, strlen(name) + 1);
}

static GByteArray *busy_dump(void)
{
	GByteArray *dump = g_byte_array_new();
	put(dump, (uint32_t[10]){ 0x4A695444, 1, 40 }, 40);
	put_load(dump, 100, 0x1000, "first");
	put_load(dump, 200, 0x1000, "second");
	put(dump, (uint32_t[]){ 1, 64 }, 8);
	put(dump, (uint64_t[]){ 300, 0, 0x2000, 0x1000, 0x2000, 0x10, 0 }, 56);
	return dump;
}

static void a_sample_gets_the_code_that_was_there_at_its_time(G_GNUC_UNUSED void **state)
{
	const char *folder = support_folder();
	g_autoptr(GByteArray) dump = busy_dump();
	g_autofree char *path = g_build_filename(folder, "jit-7.dump", NULL);
	assert_ok(file_write(path, dump->data, dump->len));
	support_write(folder, "perf-7.map",
		      "3000 10 JS:~run /a.js:1:2\n3010 10 JS:*run /a.js:1:2\n"
		      "3020 10 JS:*run /a.js:9:2\n");
	struct generated *names;
	assert_ok(generated_load(folder, 7, &names));
	assert_string_equal(generated_find(names, 0x1008, 150)->name, "first");
	assert_string_equal(generated_find(names, 0x1008, 250)->name, "second");
	assert_string_equal(generated_find(names, 0x2008, 350)->name, "second");
	assert_string_equal(generated_find(names, 0x3000, 0)->name, "run [a.js:1]");
	assert_string_equal(generated_find(names, 0x3010, 0)->name, "run [a.js:1]");
	assert_string_equal(generated_find(names, 0x3020, 0)->name, "run [a.js:9]");
	generated_free(names);
}

static void
an_address_that_is_used_again_and_again_keeps_its_times_apart(G_GNUC_UNUSED void **state)
{
	const char *folder = support_folder();
	g_autoptr(GByteArray) dump = busy_dump();
	for (uint64_t i = 0; i < 100; i++)
		put_load(dump, 1000 + 2 * i, 0x5000, i % 2 ? "odd" : "even");
	g_autofree char *path = g_build_filename(folder, "jit-7.dump", NULL);
	assert_ok(file_write(path, dump->data, dump->len));
	struct generated *names;
	assert_ok(generated_load(folder, 7, &names));
	for (int step = -199; step < 200; step++)
		assert_string_equal(generated_find(names, 0x5000, 1000 + abs(step))->name,
				    abs(step) / 2 % 2 ? "odd" : "even");
	generated_free(names);
}

static void a_dump_cut_anywhere_gives_its_whole_records(G_GNUC_UNUSED void **state)
{
	g_autoptr(GByteArray) dump = busy_dump();
	for (size_t size = 0; size <= dump->len; size++) {
		g_autofree char *part = g_memdup2(dump->data, size);
		g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(struct jit_code));
		jit_dump_parse(part, size, codes);
		assert_int_equal(codes->len, (size >= 102) + (size >= 165) + (size == dump->len));
	}
}

static void each_runtimes_names_lose_their_tier(G_GNUC_UNUSED void **state)
{
	static const char *const names[][2] = {
		{ "instance void [A] N.T::M(class [B]N.U,int32)[OptimizedTier1]",
		  "N.T::M(N.U, int32)" },
		{ "uint8[] [A] N.T::M(uint8[])[PreJIT]", "N.T::M(uint8[])" },
		{ "int32 [A] T::op_Explicit(valuetype T)[QuickJitted]",
		  "T::op_Explicit(T) to int32" },
		{ "JS:*get size /my project/list.js:12:3", "get size" },
		{ "JS:~ node:fs:1:1", "(anonymous)" },
		{ "int p.T.m(java.lang.String, int)", "p.T.m(String, int)" },
		{ "py::Parser.feed:/a:b/parser.py", "Parser.feed" },
		{ "RegExp.> src: '^a'+ /b.js:1$' flags: 'gi'", "RegExp:^a'+ /b.js:1$" },
		{ "StubRoutines (2)", "StubRoutines (2)" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		assert_string_equal(method_name_parse(names[i][0]).name, names[i][1]);
	assert_string_equal(method_name_parse(names[3][0]).file, "/my project/list.js");
	assert_int_equal(method_name_parse(names[3][0]).line, 12);
}

static void the_longest_names_are_still_understood(G_GNUC_UNUSED void **state)
{
	g_autoptr(GString) types = g_string_new(NULL);
	while (types->len < 3900)
		g_string_append(types, "class [A]N.U`1<int32[]>,");
	g_autofree char *dotnet =
		g_strdup_printf("T<%s> [A] T::M(%s)[Tier1]", types->str, types->str);
	g_autofree char *node = g_strdup_printf("JS:*%s /%s/a.js:1:2", types->str, types->str);
	assert_string_equal(method_name_parse(dotnet).module, "A");
	assert_null(strstr(method_name_parse(dotnet).name, "class"));
	assert_string_equal(method_name_parse(node).module, "a.js");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sample_gets_the_code_that_was_there_at_its_time),
		cmocka_unit_test(an_address_that_is_used_again_and_again_keeps_its_times_apart),
		cmocka_unit_test(a_dump_cut_anywhere_gives_its_whole_records),
		cmocka_unit_test(each_runtimes_names_lose_their_tier),
		cmocka_unit_test(the_longest_names_are_still_understood),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
