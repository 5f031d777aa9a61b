// A process's notes, which are first passed through the writer as its own.
#include "support.h"

#include "runtime/notes_writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_write("left/jit-1.notes", data, size);
	fuzz_passes(notes_writer_run(fuzz_path("left"), fuzz_folder(), 1, fuzz_folder()));
	SCOPED(code_notes) struct code_notes *notes = NULL;
	if (!fuzz_passes(code_notes_load(fuzz_folder(), 1, &notes)) || !notes)
		return 0;
	g_autofree struct noted_sample *allocation = g_new(struct noted_sample, 1);
	for (uint64_t offset = 0; offset < 64; offset += 7) {
		code_notes_frames(notes, 4096, 5, offset, allocation->frames);
		code_notes_collecting(notes, offset);
		for (uint32_t stack = code_notes_stack(notes, 1, offset); stack;
		     stack = code_notes_caller(notes, stack))
			code_notes_innermost(notes, stack);
	}
	for (size_t i = 0; i < code_notes_samples(notes); i++) {
		code_notes_sample(notes, i, allocation);
		fuzz_require(allocation->depth <= CODE_NOTES_MOST_FRAMES);
	}
	return 0;
}
