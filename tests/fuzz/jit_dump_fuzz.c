// A JIT dump, and the names and lines that are found in it.
#include "support.h"

#include "runtime/notes_writer.h"
#include "trace/symbols/generated.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(struct jit_code));
	jit_dump_parse((const char *)data, size, codes);
	fuzz_write("jit-1.dump", data, size);
	fuzz_passes(notes_writer_run(fuzz_path("left"), NULL, 1, fuzz_folder()));
	struct generated *generated;
	fuzz_require(!generated_load(fuzz_folder(), 1, &generated));
	for (guint i = 0; i < codes->len; i++) {
		const struct jit_code *code = &g_array_index(codes, struct jit_code, i);
		fuzz_require(*code->name && code->span.start < code->span.end);
		fuzz_require(generated_find(generated, code->span.end - 1, code->until_ns));
		generated_find(generated, code->span.start, code->from_ns - 1);
		fuzz_require(generated_symbol(generated, code, 9)->frames->len);
	}
	generated_free(generated);
	return 0;
}
