// What a dying process leaves in $HOT_PATH_MAPS/crash-PID: this struct, the top of the stack, and
// then the text of /proc/PID/maps.
#pragma once

#include "probe/registers.h"

#define CRASH_NOTE_PREFIX "crash-"
#define CRASH_STACK_BYTES (256 << 10)

struct crash_note {
	int32_t pid, tid;
	int32_t signal, code; // as in siginfo_t
	uint64_t address;
	uint64_t registers[REGISTER_COUNT]; // by DWARF's numbers
};
