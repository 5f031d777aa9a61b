// The layout of a JIT dump (tools/perf/Documentation/jitdump-specification.txt in Linux).
#pragma once

#include <stdint.h>

#define JIT_DUMP_MAGIC 0x4A695444
#define JIT_DUMP_CPU_TIMESTAMPS 1

struct jit_file_header {
	uint32_t magic, version, size, machine, unused, pid;
	uint64_t time_ns, flags;
};

enum {
	JIT_RECORD_LOAD,
	JIT_RECORD_MOVE,
	JIT_RECORD_LINES, // of the next load
};

struct jit_record_header {
	uint32_t type, size;
	uint64_t time_ns;
};

// The name and the code follow.
struct jit_load {
	uint32_t pid, tid;
	uint64_t mapped_at, address, size, index;
};

struct jit_move {
	uint32_t pid, tid;
	uint64_t mapped_at, old_address, new_address, size, index;
};
