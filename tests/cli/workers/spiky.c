// Does as each line of its stdin says, and answers with a line. "one", "two" and "three" keep a
// CPU busy in a function of that name until the next line.
#include "spin.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPIKE(name, steps)                                                                         \
	NOT_INLINED static void name(void)                                                         \
	{                                                                                          \
		while (!poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0))                   \
			SPIN(steps);                                                               \
	}

SPIKE(spike_one, 1000001)
SPIKE(spike_two, 1000002)
SPIKE(spike_three, 1000003)

char *keepsake;
static int *volatile nowhere;

NOT_INLINED static void *doze(void *unused)
{
	for (;;)
		pause();
	return unused;
}

NOT_INLINED static void stumble(void)
{
	*nowhere = 1;
}

static void grow(size_t megabytes)
{
	keepsake = mmap(NULL, megabytes << 20, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			-1, 0);
	madvise(keepsake, megabytes << 20, MADV_NOHUGEPAGE);
	memset(keepsake, 1, megabytes << 20);
	snprintf(keepsake, 64, "kept %zu MiB", megabytes);
}

// Each child is too brief to be read while it lives.
static void breed(void)
{
	while (!poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0)) {
		if (!fork()) {
			SPIN(3000000);
			_exit(0);
		}
		wait(NULL);
	}
}

int main(void)
{
	setvbuf(stdin, NULL, _IONBF, 0);
	setvbuf(stdout, NULL, _IONBF, 0);
	pthread_t thread;
	pthread_create(&thread, NULL, doze, NULL);
	puts("ready");
	for (char line[64]; fgets(line, sizeof line, stdin);) {
		if (!strncmp(line, "grow ", 5))
			grow(strtoul(line + 5, NULL, 10));
		printf("%d\n", getpid());
		if (!strcmp(line, "one\n"))
			spike_one();
		else if (!strcmp(line, "two\n"))
			spike_two();
		else if (!strcmp(line, "three\n"))
			spike_three();
		else if (!strcmp(line, "breed\n"))
			breed();
		else if (!strcmp(line, "crash\n"))
			stumble();
		else if (!strncmp(line, "exit ", 5))
			return (int)strtol(line + 5, NULL, 10);
	}
	return 0;
}
