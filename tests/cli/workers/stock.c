// A plain program for stock perf: two threads spin in three functions, and one touches new pages.
#include <pthread.h>
#include <sys/mman.h>

#define SPINNER(name, steps)                                                                       \
	__attribute__((noinline)) static void name(void)                                           \
	{                                                                                          \
		for (volatile int step = 0; step < (steps); step++)                                \
			continue;                                                                  \
	}

#ifndef HOTTEST
#define HOTTEST sixty
#endif

SPINNER(HOTTEST, 600000)
SPINNER(thirty, 300000)
SPINNER(ten, 100000)

static void *spin(void *unused)
{
	for (int round = 0; round < 60; round++) {
		HOTTEST();
		thirty();
		ten();
	}
	return unused;
}

static void touch_pages(size_t size)
{
	char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	for (size_t at = 0; pages != MAP_FAILED && at < size; at += 4096)
		pages[at] = 1;
}

int main(void)
{
	pthread_t other;
	if (pthread_create(&other, NULL, spin, NULL))
		return 1;
	touch_pages(16 << 20);
	spin(NULL);
	return pthread_join(other, NULL);
}
