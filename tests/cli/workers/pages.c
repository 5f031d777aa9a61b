// An ordinary program: pages COUNT [TIMES] touches COUNT fresh pages, and computes, TIMES times.
#include "spin.h"

#include <sys/mman.h>

NOT_INLINED static void compute(void)
{
	SPIN(5000000);
}

int main(int argc, char **argv)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE), size = strtoul(argv[1], NULL, 10) * page;
	for (long left = argc > 2 ? strtol(argv[2], NULL, 10) : 1; left; left--) {
		volatile char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
					     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		madvise((void *)memory, size, MADV_NOHUGEPAGE);
		for (size_t at = 0; at < size; at += page)
			memory[at] = 1;
		munmap((void *)memory, size);
		compute();
	}
	return 0;
}
