// A busy service that writes how many rounds it has done for each byte that it reads.
// Its argument is a number of idle threads to start, or "churn" for a new thread every 100 rounds.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long rounds;

static void *one_round(void *unused)
{
	unsigned long state = 1;
	for (int step = 0; step < 100000; step++) {
		state = state * state + 12345;
		__asm__ __volatile__("" : "+r"(state));
	}
	rounds++;
	return unused;
}

static void *some_rounds(void *unused)
{
	for (int i = 0; i < 100; i++)
		one_round(NULL);
	return unused;
}

static void *work(void *churns)
{
	for (pthread_t thread;;)
		if (!churns)
			one_round(NULL);
		else if (!pthread_create(&thread, NULL, some_rounds, NULL))
			pthread_join(thread, NULL);
	return NULL;
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	char *mode = argc > 1 ? argv[1] : "0";
	pthread_t thread;
	for (long left = strtol(mode, NULL, 10); left > 0; left--)
		if (pthread_create(&thread, NULL, idle, NULL))
			return 1;
	if (pthread_create(&thread, NULL, work, strcmp(mode, "churn") ? NULL : mode))
		return 1;
	while (getchar() != EOF) {
		printf("%ld\n", (long)rounds);
		fflush(stdout);
	}
	return 0;
}
