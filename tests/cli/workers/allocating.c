// Loops whose allocations are known.
#include <hot_path.h>

#include <malloc.h>
#include <pthread.h>
#include <sys/wait.h>

#ifndef BLOCKS
#define BLOCKS 1
#endif

static void use(void *block)
{
	HP_KEEP(block);
	free(block);
}

HP_OPERATION(none, c)
{
	void *block = malloc(100);
	HP_MEASURE(c) {
		for (int i = 0; i < 100; i++)
			HP_KEEP(block);
	}
	use(block);
}

HP_OPERATION(blocks, c)
{
	HP_MEASURE(c) {
		for (int i = 0; i < BLOCKS; i++)
			use(malloc(24));
	}
}

// 10 calls succeed, and ask for 1,023 bytes.
HP_OPERATION(family, c)
{
	size_t too_much = SIZE_MAX;
	const char *text = "1234567";
	HP_MEASURE(c) {
		HP_HIDE(too_much);
		HP_HIDE(text);
		void *block = malloc(1);
		HP_HIDE(block);
		use(realloc(block, 2));
		use(calloc(2, 2));
		use(strdup(text));
		use(reallocarray(NULL, 4, 4));
		use(memalign(64, 32));
		use(aligned_alloc(64, 64));
		hp_check(c, !posix_memalign(&block, 64, 128), "no memory");
		use(block);
		use(valloc(256));
		use(pvalloc(512));
		use(malloc(too_much));
		use(calloc(too_much, 2));
	}
}

static pthread_barrier_t turn;

static void *allocate_in_turn(void *unused)
{
	for (;;) {
		pthread_barrier_wait(&turn);
		use(malloc(24));
		pthread_barrier_wait(&turn);
	}
	return unused;
}

HP_OPERATION(threads, c)
{
	pthread_t thread;
	pthread_barrier_init(&turn, NULL, 4);
	for (int i = 0; i < 3; i++)
		pthread_create(&thread, NULL, allocate_in_turn, NULL);
	HP_MEASURE(c) {
		pthread_barrier_wait(&turn);
		pthread_barrier_wait(&turn);
	}
}

HP_OPERATION(child, c)
{
	HP_MEASURE(c) {
		if (!fork()) {
			use(malloc(24));
			_exit(0);
		}
		wait(NULL);
	}
}

HP_MAIN()
