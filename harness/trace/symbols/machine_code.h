// Decodes this architecture's machine code.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct machine_code {
	uint64_t address; // of its first byte
	const uint8_t *bytes;
	size_t size;
};

struct instruction {
	uint64_t address;
	uint64_t target; // of a direct jump or call; or 0
	char text[192];	 // in Intel's order on x86-64
};

// Of struct instruction. Bytes that are not understood are shown as they are.
GArray *machine_code_decode(struct machine_code code);

// How far a function's prologue moves the stack pointer below the frame pointer. False if it sets
// up no frame.
bool machine_code_frame_bytes(struct machine_code code, uint64_t *bytes);
