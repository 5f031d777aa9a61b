#include "helpers/python/frames.h"

#include <stdlib.h>
#include <string.h>

#define WEAK __attribute__((weak, visibility("default")))
#define AT(type, object, offset) (*(type const *)((object) + (offset)))
#define TYPE_OFFSET 8
#define REFERENCE_TAGS 3
// Owners from this one on are the interpreter's own frames, which have no function.
#define FIRST_SHIM_OWNER 3
#define INSTRUCTION_BYTES 2

// None of these allocates, takes a lock or needs the GIL.
extern WEAK const char PyCode_Type[], PyUnicode_Type[];
WEAK const char *Py_GetVersion(void);
WEAK const char *PyGILState_GetThisThreadState(void);
WEAK int PyCode_Addr2Line(const void *code, int offset);
WEAK long PyUnicode_GetLength(const void *text);
WEAK uint32_t PyUnicode_ReadChar(const void *text, long index);

// Where a version keeps what has no such function, on a 64-bit machine with a GIL.
struct layout {
	int minor;
	int top, inner_top; // in the thread's state, and in what that points to if it is not -1
	int previous, code, instruction, owner; // in a frame
	// In a code object. With no `bytecode`, an instruction is a number and not a pointer.
	int name, file, bytecode;
};

static const struct layout layouts[] = {
	{ 8, 24, -1, 24, 32, 104, 0, 112, 104, 0 },  { 9, 24, -1, 24, 32, 104, 0, 112, 104, 0 },
	{ 10, 24, -1, 24, 32, 96, 0, 112, 104, 0 },  { 11, 56, 8, 48, 32, 56, 69, 128, 112, 184 },
	{ 12, 56, 0, 8, 0, 56, 70, 128, 112, 192 },  { 13, 72, -1, 8, 0, 56, 70, 128, 112, 200 },
	{ 14, 72, -1, 8, 0, 56, 74, 128, 112, 208 }, { 15, 72, -1, 8, 0, 56, 74, 128, 112, 208 },
};

static const struct layout *layout;

bool frames_prepare(void)
{
	const char *version = Py_GetVersion && PyCode_Addr2Line ? Py_GetVersion() : "";
	if (strncmp(version, "3.", 2) != 0 || strstr(version, "free-threading") ||
	    sizeof(void *) != 8)
		return false;
	for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
		if (layouts[i].minor == strtol(version + 2, NULL, 10))
			layout = &layouts[i];
	return layout != NULL;
}

static int offset_in(const char *frame, const char *code)
{
	if (layout->bytecode)
		return (int)(AT(const char *, frame, layout->instruction) -
			     (code + layout->bytecode));
	return AT(int, frame, layout->instruction) * (layout->minor == 10 ? INSTRUCTION_BYTES : 1);
}

size_t frames_read(const void *root, struct python_frame *frames, size_t most)
{
	const char *thread = PyGILState_GetThisThreadState();
	const char *frame = thread ? AT(const char *, thread, layout->top) : NULL;
	if (frame && layout->inner_top >= 0)
		frame = AT(const char *, frame, layout->inner_top);
	size_t count = 0;
	for (size_t steps = 0; frame && count < most && steps < 2 * most;
	     steps++, frame = AT(const char *, frame, layout->previous)) {
		if (layout->owner && frame[layout->owner] >= FIRST_SHIM_OWNER)
			continue;
		const char *code = (const char *)(AT(uintptr_t, frame, layout->code) &
						  ~(uintptr_t)REFERENCE_TAGS);
		if (code == root)
			break;
		if (AT(const char *, code, TYPE_OFFSET) != PyCode_Type)
			return 0;
		frames[count++] = (struct python_frame){ code, offset_in(frame, code) };
	}
	return count;
}

uint64_t frames_identity(const char *code)
{
	return AT(uint64_t, code, layout->name) ^ AT(uint64_t, code, layout->file) << 16;
}

// An instruction that the compiler made up, such as a jump back, goes with the one before it.
int frames_line(struct python_frame frame)
{
	int line = PyCode_Addr2Line(frame.code, frame.offset);
	for (int tries = 0; line < 0 && tries < 64; tries++)
		line = PyCode_Addr2Line(frame.code, frame.offset -= INSTRUCTION_BYTES);
	return line > 0 ? line : 0;
}

static void copy_text(const char *object, char *text, size_t size)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	long length = AT(const char *, object, TYPE_OFFSET) == PyUnicode_Type
			      ? PyUnicode_GetLength(object)
			      : 0;
	const char *end = text + size - 1;
	for (long i = 0; i < length && text + sizeof leads <= end; i++) {
		uint32_t letter = PyUnicode_ReadChar(object, i);
		// A byte of a path that was not UTF-8 is kept as a surrogate.
		bool is_byte = letter >= 0xdc80 && letter <= 0xdcff;
		int more = is_byte ? 0 : (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
		*text++ = (char)(letter < ' ' ? ' ' : leads[more] | letter >> 6 * more);
		while (more--)
			*text++ = (char)(0x80 | (letter >> 6 * more & 0x3f));
	}
	*text = '\0';
}

void frames_name(const char *code, char *text, size_t size)
{
	copy_text(AT(const char *, code, layout->name), text, size);
}

void frames_file(const char *code, char *text, size_t size)
{
	copy_text(AT(const char *, code, layout->file), text, size);
}
