// Notes where each process has its stack, its heap and libc.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void note_addresses(void)
{
	FILE *file = fopen("addresses", "a");
	fprintf(file, "%lu %lu %lu\n", (uintptr_t)&file % 4096, (uintptr_t)file % (32 << 20),
		(uintptr_t)stdout);
	fclose(file);
}
