// A worker whose cost and faults are set by macros, for the two sides of a comparison.
#include <hot_path.h>

#include <pthread.h>
#include <signal.h>

#ifndef PARSE
#define PARSE 1000
#endif
#ifndef ANSWER
#define ANSWER 42
#endif
#ifndef MOST_RECORDS
#define MOST_RECORDS 1000
#endif

static volatile int parse_steps = PARSE, write_steps = 1000;

#define STAGE(name, factor)                                                                        \
	__attribute__((noinline)) static uint64_t name(uint64_t state, int steps)                  \
	{                                                                                          \
		while (steps--)                                                                    \
			state = (state ^ state >> 7) * (factor);                                   \
		return state;                                                                      \
	}

STAGE(parse_string, 0x9e3779b97f4a7c15)
STAGE(write_string, 0xbf58476d1ce4e5b9)

#ifdef SPINNER
// Keeps the process runnable between its turns.
static void *spin(void *unused)
{
	for (;;)
		HP_KEEP(unused);
	return NULL;
}
#endif

HP_OPERATION(work, c)
{
	hp_check(c, hp_int(c, "records") <= MOST_RECORDS, "too many records");
#ifdef SPINNER
	pthread_t spinner;
	pthread_create(&spinner, NULL, spin, NULL);
#endif
	uint64_t state = 1;
	HP_MEASURE(c) {
		state = write_string(parse_string(state, parse_steps), write_steps);
#ifdef SLEEP_US
		usleep(SLEEP_US);
#endif
#ifdef CRASH
		raise(SIGSEGV);
#endif
	}
	HP_KEEP(state);
	int answer = ANSWER;
	hp_result(c, &answer, sizeof answer);
}

HP_OPERATION(steady, c)
{
	uint64_t state = 1;
	HP_MEASURE(c) {
		state = write_string(state, write_steps);
	}
	HP_KEEP(state);
}

static void *parse_a_while(void *state)
{
	HP_KEEP(parse_string((uintptr_t)state, 1000 * parse_steps));
	return NULL;
}

HP_OPERATION(brief_threads, c)
{
	HP_MEASURE(c) {
		pthread_t threads[2];
		for (int i = 0; i < 2; i++)
			pthread_create(&threads[i], NULL, parse_a_while, threads);
		for (int i = 0; i < 2; i++)
			pthread_join(threads[i], NULL);
	}
}

HP_MAIN()
