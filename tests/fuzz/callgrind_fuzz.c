// Callgrind's dumps of one batch. In an input, a form feed ends each dump.
#include "support.h"

#include "base/file.h"
#include "bench/passes/callgrind.h"

#define OPTION "--callgrind-out-file="
#define MOST_DUMPS 8

static const char *input, *input_end;
static char *dumps_folder;
// Closing a watch on a folder is slow, so one serves every input.
static struct callgrind *callgrind;

static void finish(void)
{
	callgrind_close(callgrind);
}

// Writes the dumps as a worker under Callgrind would.
static struct error *write_dumps(G_GNUC_UNUSED struct worker *worker,
				 G_GNUC_UNUSED uint64_t iterations, const struct pump *pump,
				 G_GNUC_UNUSED struct batch *batch)
{
	for (int part = 1; part <= MOST_DUMPS && input < input_end; part++) {
		const char *end = memchr(input, '\f', input_end - input);
		g_autofree char *path = g_strdup_printf("%s/1.%d", dumps_folder, part);
		unlink(path);
		TRY(file_write(path, input, (end ? end : input_end) - input));
		TRY(pump->run(pump->context));
		input = end ? end + 1 : input_end;
	}
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!callgrind) {
		static const char *const run[] = { "worker", NULL };
		static const struct program program = { .run = run, .root = "/" };
		static const struct bench_case bench_case = { "a", "b", .program = &program };
		SCOPED(launch) struct launch *launch = launch_new(&bench_case, NULL, "log", 1);
		fuzz_require(!callgrind_open(launch, &callgrind) && !atexit(finish));
		for (char **word = launch->wrapper; *word; word++)
			if (g_str_has_prefix(*word, OPTION))
				dumps_folder = g_path_get_dirname(*word + strlen(OPTION));
		fuzz_replace_proc();
	}
	input = (const char *)data;
	input_end = input + size;
	double instructions;
	struct batch batch = { .iterations = 1 };
	if (fuzz_passes(callgrind_count(callgrind, NULL, write_dumps, &batch, &instructions)))
		fuzz_require(instructions < 0x1p63 && memmem(data, size, "totals: ", 8));
	return 0;
}
