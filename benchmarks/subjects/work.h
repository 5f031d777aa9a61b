// One iteration is 100 equal units of table-driven scanning, 20 in each of five functions, so
// that a change of some units has a known size. These macros make the changes:
//
//	SPREAD=4	one more unit in each of the first four functions
//	THIRD=5		five more in the third
//	RARE=1000	that many more, in one iteration of 200
//	SLEEP=5		sleeps for that percentage of the CPU time; 0 does the book-keeping alone
//	PADDING=32	that many bytes of unrelated code before the functions
//	INSTRUCTIONS=1	that many more instructions, and SMALL for about 1,000 in all
//	ALLOCATIONS=1	that many more allocations than the usual 10
#pragma once

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#ifndef SPREAD
#define SPREAD 0
#endif
#ifndef THIRD
#define THIRD 0
#endif
#ifndef RARE
#define RARE 0
#endif
#ifndef SLEEP
#define SLEEP (-1)
#endif
#define QUOTED_(text) #text
#define QUOTED(text) QUOTED_(text)

#define UNIT_BYTES 64
#define PERIOD 200

// Read at run time, so that both sides of a comparison have the same instructions.
static volatile int units[5] = { 20 + (SPREAD > 0), 20 + (SPREAD > 1), 20 + (SPREAD > 2) + THIRD,
				 20 + (SPREAD > 3), 20 };
static volatile int rare_units = RARE, sleep_percent = SLEEP;
static uint8_t text[4096 + UNIT_BYTES], classes[256];

#ifdef PADDING
__attribute__((used, noinline)) static void unrelated(void)
{
	__asm__ __volatile__(".skip " QUOTED(PADDING) " - 4");
}
#endif

#define STAGE(name)                                                                                \
	__attribute__((noinline)) static uint64_t name(uint64_t state, int count)                  \
	{                                                                                          \
		__asm__ __volatile__("# " #name); /* or the five would be merged */                \
		for (int unit = 0; unit < count; unit++) {                                         \
			const uint8_t *at = text + state % 4096;                                   \
			uint64_t sum = 0;                                                          \
			for (int i = 0; i < UNIT_BYTES; i++)                                       \
				sum += classes[at[i]] ^ i;                                         \
			state = state * 31 + sum;                                                  \
		}                                                                                  \
		return state;                                                                      \
	}

STAGE(first_stage)
STAGE(second_stage)
STAGE(third_stage)
STAGE(fourth_stage)
STAGE(fifth_stage)

static int64_t clock_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

// A clock that stands still while a neighbour has the CPU.
static int64_t own_time_ns(void)
{
	static int schedstat;
	char line[96] = "", *waited;
	if (!schedstat)
		schedstat = open("/proc/thread-self/schedstat", O_RDONLY);
	if (pread(schedstat, line, sizeof line - 1, 0) <= 0 || strtol(line, &waited, 10) < 0)
		abort();
	return clock_ns(CLOCK_MONOTONIC) - strtol(waited, NULL, 10);
}

// A sleep overshoots, so what each really took comes off the next.
static void sleep_a_share(void)
{
	static int64_t owed_ns, cpu_ns;
	if (cpu_ns)
		owed_ns += (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns) * sleep_percent / 100;
	int64_t before_ns = own_time_ns();
	if (owed_ns > 0) {
		struct timespec pause = { 0, owed_ns };
		nanosleep(&pause, NULL);
	}
	int64_t took_ns = own_time_ns() - before_ns;
	if (owed_ns > 0)
		owed_ns -= took_ns > owed_ns ? took_ns : owed_ns;
	cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void work_set_up(void)
{
	prctl(PR_SET_TIMERSLACK, 1);
	for (size_t i = 0; i < sizeof text; i++)
		text[i] = classes[i % 256] = (uint8_t)(i * 2654435761U >> 13);
}

static uint64_t work(uint64_t state)
{
	static int since_rare;
#ifdef INSTRUCTIONS
	__asm__ __volatile__(".rept " QUOTED(INSTRUCTIONS) "\nnop\n.endr");
#endif
#ifdef ALLOCATIONS
	for (int i = 0; i < 10 + ALLOCATIONS; i++) {
		void *volatile block = malloc(32);
		free(block);
	}
#endif
#ifdef SMALL
	return first_stage(state, 2);
#endif
	state = first_stage(state, units[0]);
	state = second_stage(state, units[1]);
	state = third_stage(state, units[2]);
	state = fourth_stage(state, units[3]);
	state = fifth_stage(state, units[4]);
	if (++since_rare < PERIOD)
		return state;
	since_rare = 0;
	if (sleep_percent >= 0)
		sleep_a_share();
	return fifth_stage(state, rare_units);
}
