// The program that the seeds were recorded from: seeds/elf/program, built from program.c.
#pragma once

#include "support.h"

#include <fcntl.h>

// Makes it the file that the seeds' mappings name, /proc/self/fd/900.
static inline void program_provide(void)
{
	static bool is_there;
	if (is_there)
		return;
	SCOPED(fd) int fd = open("tests/fuzz/seeds/elf/program", O_RDONLY);
	is_there = dup2(fd, 900) >= 0;
	fuzz_require(is_there);
}
