// Loops that allocate and wait. With PLAIN, a program that takes the iterations of the first.
#include <hot_path.h>

#include <stdlib.h>
#include <time.h>

// About a nanosecond a step.
static __attribute__((noinline)) void spin(int steps)
{
	for (uint64_t state = 1; steps > 0; steps--) {
		state = state * state + 12345;
		HP_KEEP(state);
	}
}

// Its stacks have many depths, as a parser's have.
static __attribute__((noinline)) void allocate(unsigned depth) // NOLINT(misc-no-recursion)
{
	void *block = malloc(16 + 24 * (size_t)depth);
	HP_KEEP(block);
	spin(700);
	if (depth)
		allocate(depth - 1);
	free(block);
}

#ifdef PLAIN
int main(int argc, char **argv)
{
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 0; left > 0; left--)
		allocate(9);
}
#else
HP_OPERATION(allocate, c)
{
	HP_MEASURE(c) {
		allocate(9);
	}
}

// Works and sleeps for about as long each, or only works.
HP_OPERATION(wait, c)
{
	int64_t each_ns = hp_int(c, "each_us") * 1000, sleeps = hp_int(c, "sleeps");
	HP_MEASURE(c) {
		spin((int)each_ns);
		if (sleeps)
			nanosleep(&(struct timespec){ .tv_nsec = each_ns }, NULL);
	}
}

HP_MAIN()
#endif
