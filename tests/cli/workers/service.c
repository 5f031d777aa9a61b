// A program to be recorded. Its argument says what it does; it prints "ready" first.
#include "spin.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

static const char *mode;
static int there[2], back[2];

static int is(const char *name)
{
	return !strcmp(mode, name);
}

#define BURNER(name, steps)                                                                        \
	NOT_INLINED static void *name(void *forever)                                               \
	{                                                                                          \
		do                                                                                 \
			SPIN(steps);                                                               \
		while (forever);                                                                   \
		return NULL;                                                                       \
	}
BURNER(burn, 1000000)
BURNER(old_thread, 1000001)
BURNER(later_thread, 1000002)
BURNER(child_process, 1000003)
BURNER(brief_thread, 10000000)
BURNER(fleeting_thread, 100000)

static void *sleeper(void *unused)
{
	pause();
	return unused;
}

static void *answer(void *unused)
{
	for (char byte; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;)
		continue;
	return unused;
}

static pthread_t start(void *(*body)(void *), int forever)
{
	pthread_t thread;
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 256 << 10);
	if (pthread_create(&thread, &small, body, forever ? &mode : NULL))
		exit(9);
	return thread;
}

NOT_INLINED static void write_nowhere(void)
{
	int *nowhere = (int *)8;
	HP_HIDE(nowhere);
	*nowhere = 1;
}

NOT_INLINED static int recurse(int depth)
{
	HP_HIDE(depth);
	int below = depth < 0 ? 0 : recurse(depth + 1);
	HP_HIDE(below);
	return below;
}

// Each step waits for a line on stdin.
static void grow(void)
{
	getchar();
	start(later_thread, 1);
	if (!fork()) {
		for (pid_t parent = getppid(); parent == getppid() && parent != 1;)
			child_process(NULL);
		_exit(0);
	}
	getchar();
}

int main(int argc, char **argv)
{
	mode = argc > 1 ? argv[1] : "busy";
	if (is("family"))
		start(old_thread, 1);
	for (int i = 0; is("crowd") && i < 1000; i++)
		start(sleeper, 1);
	puts("ready");
	fflush(stdout);

	if (is("family"))
		grow();
	while (is("churn"))
		pthread_join(start(brief_thread, 0), NULL);
	for (int i = 0; is("fleeting") && i < 4000; i++)
		pthread_join(start(fleeting_thread, 0), NULL);
	if (is("busy") || is("crowd"))
		burn(&mode);
	if (is("chatter") && !pipe(there) && !pipe(back)) {
		start(answer, 1);
		char byte = 0;
		for (int i = 0; i < 2000; i++)
			if (write(there[1], &byte, 1) != 1 || read(back[0], &byte, 1) != 1)
				return 1;
	}
	for (int i = 0; is("faults") && i < 5000; i++)
		*(char *)mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
	for (int i = 0; i < 100; i++)
		burn(NULL);
	if (is("fault"))
		write_nowhere();
	if (is("abort"))
		abort();
	if (is("overflow"))
		recurse(0);
	return is("fail") ? 7 : 0;
}
