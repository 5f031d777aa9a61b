// Loops whose instructions are known: an iteration is STEPS of them, and a few for the loop.
#include <hot_path.h>

#include <pthread.h>
#include <sys/wait.h>

#ifndef STEPS
#define STEPS 1000
#endif

static void *step(void *unused)
{
	__asm__ __volatile__(".rept %c0\n nop\n .endr" : : "i"(STEPS));
	return unused;
}

HP_OPERATION(steps, c)
{
	HP_MEASURE(c) {
		step(NULL);
	}
}

HP_OPERATION(thread, c)
{
	HP_MEASURE(c) {
		pthread_t thread;
		pthread_create(&thread, NULL, step, NULL);
		pthread_join(thread, NULL);
	}
}

HP_OPERATION(child, c)
{
	HP_MEASURE(c) {
		step(NULL);
		if (!fork()) {
			step(NULL);
			_exit(0);
		}
		wait(NULL);
	}
}

HP_OPERATION(server, c)
{
	if (!fork())
		_exit(pause());
	HP_MEASURE(c) {
		step(NULL);
	}
}

// Its count depends on where in a page the stack lies, as that of glibc's string functions does.
HP_OPERATION(stack, c)
{
	char local;
	HP_MEASURE(c) {
		for (uintptr_t left = (uintptr_t)&local % 4096 + 100; left; left--)
			HP_KEEP(left);
	}
}

HP_MAIN()
