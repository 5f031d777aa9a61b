// Reads the calling thread's Python frames, in a signal handler or inside malloc.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct python_frame {
	const char *code; // the object
	int offset;	  // of its instruction, in bytes
};

// False if this process has no CPython that it knows. Call it before the rest.
bool frames_prepare(void);

// The innermost first, up to a frame of the code `root`, which is left out. The interpreter may
// have been stopped half way through changing them, so this and the rest can fault.
size_t frames_read(const void *root, struct python_frame *frames, size_t most);

// Tells code objects apart that have had the same address.
uint64_t frames_identity(const char *code);
int frames_line(struct python_frame frame);
// Each writes one line's worth of UTF-8, with its NUL.
void frames_name(const char *code, char *text, size_t size);
void frames_file(const char *code, char *text, size_t size);
