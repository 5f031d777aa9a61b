#include "support.h"

#include "base/child.h"
#include "trace/symbols/placement.h"

// Each macro is one thing that a change could touch. GAP is the unrelated code.
static const char source[] =
	"#include <stdlib.h>\n"
	"#include <string.h>\n"
	"#ifndef BOUND\n#define BOUND 1000\n#endif\n"
	"#ifndef FACTOR\n#define FACTOR 1.25\n#endif\n"
	"#ifndef TEXT\n#define TEXT \"aeiou\"\n#endif\n"
	"#ifndef ENTRY\n#define ENTRY 7\n#endif\n"
	"#ifndef NAME\n#define NAME \"two\"\n#endif\n"
	"#ifndef CALLEE\n#define CALLEE first\n#endif\n"
	"#ifndef IMPORT\n#define IMPORT strspn\n#endif\n"
	"#ifndef ROUNDS\n#define ROUNDS 300\n#endif\n"
	"#ifndef COLD\n#define COLD 1\n#endif\n"
	"#define APART __attribute__((noipa))\n"
	"#define QUOTE(x) #x\n"
	"#define SKIP(n) __asm__(\".text; .skip \" QUOTE(n) \", 0x90\");\n"
	"SKIP(GAP)\n"
	"volatile double sink;\n"
	"static const int table[] = { 3, 5, ENTRY, 11 };\n"
	"const char *names[] = { \"one\", NAME };\n"
	"APART int first(int x) { return x + 1; }\n"
	"APART int second(int x) { return x + 2; }\n"
	"APART int cold(const char *s) { return strspn(s, s + COLD) + strcspn(s, s + 2); }\n"
	"APART void hot(int rounds) {\n"
	"  for (int i = 0; i < BOUND; i++) {\n"
	"    sink = sink * FACTOR + table[i & 3] + IMPORT(names[i & 1], TEXT);\n"
	"    switch (CALLEE(rounds)) {\n"
	"    case 0: sink += i; break; case 1: sink -= i; break; case 2: sink *= i; break;\n"
	"    case 3: sink /= i; break; case 4: sink = i; break; case 5: return;\n"
	"    }\n"
	"  }\n"
	"}\n"
	"APART int caller(void) { hot(ROUNDS); return 0; }\n"
	"int main(void) { return caller(); }\n";

struct build {
	struct module_set *modules;
	struct module *module;
	struct profile *profile;
};

// A stack whose innermost frame is at the start of a function.
static uint32_t add_call(struct build *build, uint32_t parent, const char *name)
{
	SCOPED(layout) struct layout *layout = binary_layout(build->module->binary);
	const struct item *item = layout_item_named(layout, name);
	assert_non_null(item);
	uint64_t offset = 0;
	while (binary_address(build->module->binary, offset) != item->span.start)
		offset++;
	const struct symbol *symbol = module_set_symbol(build->modules, build->module, offset);
	struct function function = {
		.name = g_array_index(symbol->frames, struct symbol_frame, 0).function,
		.module = build->module->label,
	};
	struct frame frame = { .function = profile_add_function(build->profile, function) };
	return profile_add_node(build->profile, parent, profile_add_frame(build->profile, frame));
}

static void add_samples(struct build *build, uint32_t node, uint64_t samples)
{
	uint32_t thread = profile_add_thread(build->profile, (struct thread){ 1, 1, "program" });
	profile_add_tally(build->profile, (struct tally){ .thread = thread,
							  .node = node,
							  .samples = samples,
							  .weight = samples });
}

static struct build build_with(const char *flags, uint64_t cold_samples)
{
	const char *folder = support_folder();
	support_write(folder, "program.c", source);
	g_autofree char *line = g_strdup_printf(
		"gcc -O2 -fno-toplevel-reorder -fno-builtin -fPIE -pie %s program.c -o program",
		flags);
	assert_ok(
		child_run(&(struct child_spec){ .argv = (const char *[]){ "sh", "-c", line, NULL },
						.folder = folder },
			  NULL));
	g_autofree char *path = g_build_filename(folder, "program", NULL);
	struct build build = { .modules = module_set_new(), .profile = profile_new() };
	build.module = module_set_add(build.modules, &(struct mapping_record){ .path = path }, 0);
	uint32_t caller = add_call(&build, PROFILE_ROOT, "caller");
	add_samples(&build, add_call(&build, caller, "hot"), 100 - cold_samples);
	add_samples(&build, add_call(&build, caller, "cold"), cold_samples);
	return build;
}

static enum hot_code compare(const char *base_flags, const char *head_flags, uint64_t cold_samples)
{
#ifndef __x86_64__
	skip();
#endif
	struct build builds[] = { build_with(base_flags, cold_samples),
				  build_with(head_flags, cold_samples) };
	struct placement found = placement_compare(
		(const struct profile *[]){ builds[BASE].profile, builds[HEAD].profile },
		(const struct module_set *[]){ builds[BASE].modules, builds[HEAD].modules });
	for (int side = 0; side < SIDES; side++) {
		profile_free(builds[side].profile);
		module_set_free(builds[side].modules);
	}
	return found.code;
}

static bool only_moved(const char *base_flags, const char *head_flags, uint64_t cold_samples)
{
	return compare(base_flags, head_flags, cold_samples) == HOT_CODE_MOVED;
}

static enum hot_code with(const char *change)
{
	g_autofree char *flags = g_strconcat("-DGAP=48 ", change, NULL);
	return compare("-DGAP=16", flags, 2);
}

static void unrelated_code_before_a_function_only_moves_it(G_GNUC_UNUSED void **state)
{
	assert_int_equal(with(""), HOT_CODE_MOVED);
}

static void other_ways_of_linking_are_followed(G_GNUC_UNUSED void **state)
{
	const char *ways[] = { "-fuse-ld=lld", "-fno-plt", "-fPIC -shared", "-no-pie",
			       "-fcf-protection -Wl,-z,ibtplt" };
	for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
		g_autofree char *base = g_strconcat(ways[i], " -DGAP=16", NULL);
		g_autofree char *moved = g_strconcat(ways[i], " -DGAP=8240", NULL);
		g_autofree char *changed = g_strconcat(moved, " -DNAME='\"six\"'", NULL);
		if (!only_moved(base, moved, 2) || only_moved(base, changed, 2))
			fail_msg("with %s", ways[i]);
	}
}

static void the_same_place_in_a_cache_line_is_no_move(G_GNUC_UNUSED void **state)
{
	assert_int_equal(compare("-DGAP=16", "-DGAP=16", 2), HOT_CODE_SAME);
	assert_int_equal(compare("-DGAP=16", "-DGAP=80", 2), HOT_CODE_SAME);
}

static void a_changed_bound_is_a_change(G_GNUC_UNUSED void **state)
{
	assert_int_equal(with("-DBOUND=1040"), HOT_CODE_OTHER);
	// By just as much as a displacement would.
	assert_int_equal(with("-DBOUND=968"), HOT_CODE_OTHER);
}

static void a_changed_constant_is_a_change(G_GNUC_UNUSED void **state)
{
	assert_int_equal(with("-DFACTOR=1.5"), HOT_CODE_OTHER);
	assert_int_equal(with("-DENTRY=8"), HOT_CODE_OTHER_DATA);
	assert_int_equal(with("-DTEXT='\"aeioy\"'"), HOT_CODE_OTHER_DATA);
}

static void a_constant_behind_an_absolute_address_is_compared(G_GNUC_UNUSED void **state)
{
	const char *base = "-fno-pie -no-pie -DGAP=16";
	assert_true(only_moved(base, "-fno-pie -no-pie -DGAP=48", 2));
	assert_false(only_moved(base, "-fno-pie -no-pie -DGAP=48 -DENTRY=8", 2));
	assert_false(only_moved(base, "-fno-pie -no-pie -DGAP=48 -DTEXT='\"aeioy\"'", 2));
}

static void another_callee_is_a_change(G_GNUC_UNUSED void **state)
{
	assert_int_equal(with("-DCALLEE=second"), HOT_CODE_OTHER);
	assert_int_equal(with("-DIMPORT=strcspn"), HOT_CODE_OTHER);
}

static void another_argument_from_a_caller_is_a_change(G_GNUC_UNUSED void **state)
{
	assert_int_equal(with("-DROUNDS=340"), HOT_CODE_OTHER_CALLER);
}

static void a_changed_function_matters_only_if_it_is_hot(G_GNUC_UNUSED void **state)
{
	assert_true(only_moved("-DGAP=16", "-DGAP=48 -DCOLD=3", 2));
	assert_false(only_moved("-DGAP=16", "-DGAP=48 -DCOLD=3", 20));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(unrelated_code_before_a_function_only_moves_it),
		cmocka_unit_test(other_ways_of_linking_are_followed),
		cmocka_unit_test(the_same_place_in_a_cache_line_is_no_move),
		cmocka_unit_test(a_changed_bound_is_a_change),
		cmocka_unit_test(a_changed_constant_is_a_change),
		cmocka_unit_test(a_constant_behind_an_absolute_address_is_compared),
		cmocka_unit_test(another_callee_is_a_change),
		cmocka_unit_test(another_argument_from_a_caller_is_a_change),
		cmocka_unit_test(a_changed_function_matters_only_if_it_is_hot),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
