// Loops whose cost has known causes: a line, two sites that allocate, and three waits.
#include "../spin.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static NOT_INLINED void mix(void)
{
	SPIN(1000);
	SPIN(301);
	SPIN(600);
}

static NOT_INLINED void stir(void)
{
	SPIN(500);
}

HP_OPERATION(lines, c)
{
	HP_MEASURE(c) {
		mix();
		stir();
	}
}

static NOT_INLINED void *make_large(void)
{
	void *block = malloc(300);
	HP_KEEP(block);
	return block;
}

static NOT_INLINED void make_small(void)
{
	for (int i = 0; i < 5; i++) {
		char *text = strdup("nineteen characters");
		HP_KEEP(text);
		free(text);
	}
}

HP_OPERATION(allocate, c)
{
	int64_t leak_every = hp_int(c, "leak_every"), count = 0;
	HP_MEASURE(c) {
		void *block = make_large(); // NOLINT(clang-analyzer-unix.Malloc)
		if (!leak_every || ++count % leak_every)
			free(block);
		make_small();
	}
}

static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t unit_ns;
static int ends[2];
static sem_t asked, locked;

static int64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void nap(int units)
{
	nanosleep(&(struct timespec){ .tv_nsec = units * unit_ns }, NULL);
}

// Holds both locks before the loop wants them, lets each go in turn, and then fills the pipe.
static void *hinder(void *unused)
{
	for (;;) {
		sem_wait(&asked);
		pthread_mutex_lock(&table_lock);
		pthread_mutex_lock(&queue_lock);
		sem_post(&locked);
		nap(8);
		pthread_mutex_unlock(&table_lock);
		nap(1);
		pthread_mutex_unlock(&queue_lock);
		nap(1);
		if (write(ends[1], "x", 1) != 1)
			return unused;
	}
}

static NOT_INLINED void doze(void)
{
	nap(6);
	HP_KEEP(unit_ns);
}

static NOT_INLINED void take_locks(void)
{
	pthread_mutex_lock(&table_lock);
	pthread_mutex_unlock(&table_lock);
	pthread_mutex_lock(&queue_lock);
	pthread_mutex_unlock(&queue_lock);
	HP_KEEP(unit_ns);
}

static NOT_INLINED void drain(void)
{
	char byte;
	HP_KEEP(read(ends[0], &byte, 1));
}

// It prints how long each wait really took, which a busy machine stretches.
HP_OPERATION(waits, c)
{
	unit_ns = hp_int(c, "unit_us") * 1000;
	pthread_t thread;
	hp_check(c, !pipe(ends) && !pthread_create(&thread, NULL, hinder, NULL), "no thread");
	void (*const steps[])(void) = { doze, take_locks, drain };
	int64_t took_ns[3] = { 0 };
	HP_MEASURE(c) {
		sem_post(&asked);
		sem_wait(&locked);
		for (int i = 0; i < 3; i++) {
			took_ns[i] -= now_ns();
			steps[i]();
			took_ns[i] += now_ns();
		}
	}
	printf("took %ld %ld %ld\n", took_ns[0], took_ns[1], took_ns[2]);
}

static NOT_INLINED void save(void)
{
	SPIN(20000);
	// A wait goes here.
	HP_KEEP(unit_ns);
}

HP_OPERATION(store, c)
{
	HP_MEASURE(c) {
		stir();
		save();
	}
}

HP_MAIN()
