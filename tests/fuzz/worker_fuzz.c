// The worker's side of the protocol, in hot_path.h: on any lines, and on those of any --set.
#include "support.h"

#include "bench/project/filter.h"
#include "bench/project/override.h"
#include "bench/worker/protocol.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

// A worker leaves its memory to its exit, which here ends only one input.
static jmp_buf ended;
static GHashTable *blocks;

static void *resize_block(void *block, size_t size)
{
	g_hash_table_steal(blocks, block);
	block = realloc(block, size);
	g_hash_table_add(blocks, block);
	return block;
}

#define realloc resize_block
#define free(block) g_hash_table_remove(blocks, block)
#define _exit(code) longjmp(ended, code) // NOLINT(bugprone-reserved-identifier)
#include "hot_path.h"
#undef realloc
#undef free
#undef _exit

typedef void operation(hp_context *c, const struct param *param);

// False if the worker gave up.
static bool serve(const void *lines, size_t size, operation *run, const struct param *param)
{
	hp_context c = { .from_runner = memfd_create("orders", 0),
			 .to_runner = memfd_create("replies", 0),
			 .schedstat = -1,
			 .counts = -1 };
	fuzz_require(pwrite(c.from_runner, lines, size, 0) == (ssize_t)size);
	blocks = g_hash_table_new_full(NULL, NULL, free, NULL);
	volatile bool finished = false;
	if (!setjmp(ended)) {
		hp_read_case_(&c);
		run(&c, param);
		finished = true;
	}
	g_hash_table_unref(blocks);
	close(c.from_runner);
	close(c.to_runner);
	return finished;
}

static void take_orders(hp_context *c, G_GNUC_UNUSED const struct param *param)
{
	for (const struct hp_param_ *given = c->params; given; given = given->next)
		HP_KEEP(g_str_equal(given->type, "number") ? hp_number(c, given->name)
							   : (double)hp_int(c, given->name));
	while (hp_next_(c))
		fuzz_require(c->running && !c->stopped);
}

static void expect_value(hp_context *c, const struct param *param)
{
	fuzz_require(g_str_equal(hp_string(c, param->name), param->text));
	if (param->type == PARAM_INTEGER)
		fuzz_require(hp_int(c, param->name) == g_ascii_strtoll(param->text, NULL, 10));
	if (param->type == PARAM_NUMBER)
		fuzz_require(hp_number(c, param->name) == g_ascii_strtod(param->text, NULL));
}

static void set_and_send(enum param_type type, const char *typed)
{
	const struct param declared = { "p", type, "1" };
	const struct program program = { 0 };
	struct bench_case plain = { "op", "s", &declared, 1, .origin = "cases.lua:1" };
	plain.program = &program;
	const struct bench_case *set = &plain;
	const char *const words[] = { typed, NULL };
	g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
	if (fuzz_passes(override_apply(words, copies, &set))) {
		g_autofree char *lines = protocol_describe_case(set, NULL, false, false);
		fuzz_require(serve(lines, strlen(lines), expect_value, set->params));
	}
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	g_ptr_array_add(cases, (void *)set);
	if (fuzz_passes(filter_cases(words, cases)))
		fuzz_require(cases->len == 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	// A worker really makes as many pauses as it is told to.
	if (!memmem(data, size, "pause ", 6))
		serve(data, size, take_orders, NULL);
	g_autofree char *typed = fuzz_text(data, size);
	for (enum param_type type = PARAM_INTEGER; type <= PARAM_BOOLEAN; type++)
		set_and_send(type, typed);
	return 0;
}
