// What a dying process leaves. An input has only the top of the stack; the rest is zeros.
#include "program.h"

#include "base/file.h"
#include "probe/crash_note.h"
#include "report/text/crash.h"

#define STACK_GIVEN 512

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	program_provide();
	size_t head = MIN(size, sizeof(struct crash_note) + STACK_GIVEN);
	size_t whole = size + CRASH_STACK_BYTES - STACK_GIVEN;
	g_autofree uint8_t *note = g_malloc0(whole);
	memcpy(note, data, head);
	memcpy(note + whole - (size - head), data + head, size - head);
	fuzz_write(CRASH_NOTE_PREFIX "1", note, whole);
	const char *written = fuzz_write("crash.txt", NULL, 0);
	struct crash crash = { "It died", "in the loop", 1, fuzz_folder(), -1 };
	fuzz_require(!crash_write(&crash, fuzz_folder()));
	g_autofree char *text = file_peek("%s", written);
	fuzz_require(strstr(text, size > head ? "Stack of thread" : "There is no stack"));
	return 0;
}
