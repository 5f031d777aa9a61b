// A loop whose untimed part outweighs its timed one in every way that the runner can count.
#include "spin.h"

#include <sys/mman.h>

#ifndef STEPS
#define STEPS 20000
#endif
#ifndef PREPARATION
#define PREPARATION 60000
#endif

static void allocate(size_t size)
{
	void *block = malloc(size);
	HP_KEEP(block);
	free(block);
}

static void fault(void)
{
	char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	*page = 1;
	munmap(page, 1);
}

NOT_INLINED static void prepare(void)
{
	SPIN(PREPARATION);
	allocate(1000);
	fault();
}

NOT_INLINED static void work(void)
{
	SPIN(STEPS);
	allocate(24);
}

HP_OPERATION(paused, c)
{
	HP_MEASURE(c) {
		HP_UNTIMED(c) {
			prepare();
		}
		work();
	}
}

HP_OPERATION(plain, c)
{
	HP_MEASURE(c) {
		work();
	}
}

HP_MAIN()
