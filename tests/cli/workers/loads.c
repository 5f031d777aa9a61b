// Loops whose counts and stacks are known in advance.
#include "spin.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#define PAGES 100

NOT_INLINED static void touch_pages(size_t pages)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	volatile char *memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise((void *)memory, pages * page, MADV_NOHUGEPAGE);
	for (size_t i = 0; i < pages; i++)
		memory[i * page] = 1;
	munmap((void *)memory, pages * page);
}

NOT_INLINED static void work(void)
{
	SPIN(20000);
}

NOT_INLINED static void prepare(void)
{
	touch_pages(20000);
	SPIN(300000000);
}

HP_OPERATION(long_set_up, c)
{
	prepare();
	HP_MEASURE(c)
		work();
	prepare();
}

HP_OPERATION(faults, c)
{
	HP_MEASURE(c)
		touch_pages(PAGES);
}

NOT_INLINED static void *on_thread(void *unused)
{
	touch_pages(PAGES);
	SPIN(2000000);
	return unused;
}

NOT_INLINED static void in_child(void)
{
	touch_pages(10 * PAGES);
	SPIN(2000000);
}

HP_OPERATION(new_threads_and_children, c)
{
	HP_MEASURE(c) {
		pthread_t thread;
		pthread_create(&thread, NULL, on_thread, NULL);
		pthread_join(thread, NULL);
		if (!fork()) {
			in_child();
			_exit(0);
		}
		wait(NULL);
	}
}

static pthread_barrier_t turn;

static void *serve(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&turn);
		on_thread(unused);
		pthread_barrier_wait(&turn);
	}
	return NULL;
}

HP_OPERATION(old_thread, c)
{
	pthread_t thread;
	pthread_barrier_init(&turn, NULL, 2);
	pthread_create(&thread, NULL, serve, NULL);
	HP_MEASURE(c) {
		pthread_barrier_wait(&turn);
		pthread_barrier_wait(&turn);
	}
}

HP_OPERATION(naps, c)
{
	HP_MEASURE(c) {
		SPIN(2000000);
		usleep(500);
	}
}

HP_OPERATION(system_calls, c)
{
	static char zeros[1 << 20];
	int source = open("/dev/zero", O_RDONLY);
	HP_MEASURE(c) {
		hp_check(c, read(source, zeros, sizeof zeros) > 0, "cannot read");
		SPIN(8000);
	}
}

static void handler(__attribute__((unused)) int number)
{
	SPIN(100000);
}

HP_OPERATION(signals, c)
{
	signal(SIGUSR1, handler);
	HP_MEASURE(c)
		raise(SIGUSR1);
}

HP_OPERATION(vdso, c)
{
	struct timespec now;
	HP_MEASURE(c)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

NOT_INLINED static void descend(int64_t depth) // NOLINT(misc-no-recursion)
{
	char frame[1000] = "";
	if (depth)
		descend(depth - 1);
	else
		SPIN(100000);
	HP_KEEP(&frame);
}

HP_OPERATION(deep, c)
{
	int64_t depth = hp_int(c, "depth");
	HP_MEASURE(c)
		descend(depth);
}

HP_OPERATION(tally, c)
{
	uint64_t iterations = 0;
	puts("set up");
	HP_MEASURE(c) {
		work();
		iterations++;
	}
	fprintf(stderr, "ran %lu\n", iterations);
}

HP_OPERATION(echo, c)
{
	printf("%s|%s|%ld|%g|%s|%s\n", getenv("DOTNET_PerfMapEnabled"),
	       getenv("COMPlus_PerfMapEnabled"), hp_int(c, "records"), hp_number(c, "ratio"),
	       hp_string(c, "label"), hp_input(c, NULL));
	HP_MEASURE(c)
		work();
	hp_result(c, hp_input(c, NULL), strlen(hp_input(c, NULL)));
}

HP_MAIN()
