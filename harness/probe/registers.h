// This architecture's registers, as perf samples them and as DWARF numbers them.
#pragma once

#include <stdint.h>

#if defined(__x86_64__)

enum {
	REGISTER_FP = 6,
	REGISTER_SP = 7,
	REGISTER_PC = 16,
	REGISTER_COUNT,
};
// Perf's number for each DWARF register.
#define REGISTER_PERF_NUMBERS                                                                      \
	{                                                                                          \
		0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8                          \
	}
#define REGISTER_SAMPLE_MASK 0xff01ffULL
#define REGISTER_CODE_ADDRESS_MASK UINT64_MAX
#define REGISTER_PTRACE_SP rsp // in a struct user_regs_struct
#define REGISTER_PTRACE_PC rip
#define REGISTER_CALLS_PUSH 1 // their return address on the stack

#elif defined(__aarch64__)

enum {
	REGISTER_FP = 29,
	REGISTER_LINK = 30,
	REGISTER_SP = 31,
	REGISTER_PC = 32,
	REGISTER_COUNT,
};
#define REGISTER_PERF_NUMBERS                                                                      \
	{                                                                                          \
		0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,  \
			23, 24, 25, 26, 27, 28, 29, 30, 31, 32                                     \
	}
#define REGISTER_SAMPLE_MASK ((1ULL << REGISTER_COUNT) - 1)
// Pointer authentication signs a return address in its upper bits.
#define REGISTER_CODE_ADDRESS_MASK ((1ULL << 48) - 1)
#define REGISTER_CALLS_PUSH 0
#define REGISTER_PTRACE_SP sp
#define REGISTER_PTRACE_PC pc

#else
#error "profile-hot-path unwinds stacks on x86-64 and AArch64 only"
#endif
