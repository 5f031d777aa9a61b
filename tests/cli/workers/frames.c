// Notes where its own code lies in physical memory, which the kernel tells only to root.
#include <hot_path.h>

void note_frame(const char *log)
{
	uint64_t state = 0;
	int page_map = open("/proc/self/pagemap", O_RDONLY);
	if (pread(page_map, &state, 8, (off_t)((uintptr_t) && here / getpagesize() * 8)) != 8)
		abort();
here:;
	FILE *file = fopen(log, "a");
	fprintf(file, "%s %lu\n", state >> 61 & 1 ? "shared" : "own", state & ((1UL << 55) - 1));
	fclose(file);
}

HP_OPERATION(note, c)
{
	HP_MEASURE(c) {
		HP_KEEP(c);
	}
	note_frame("frames");
}

#ifndef LIBRARY
HP_MAIN()
#endif
