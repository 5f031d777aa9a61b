// What ordinary programs do that can fool a comparison. HEAD is 0 for one side and 1 for the other.
#include <hot_path.h>

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <time.h>

#ifndef HEAD
#define HEAD 0
#endif

#define STAGE(name, salt)                                                                          \
	__attribute__((noinline)) static void name(uint64_t steps)                                 \
	{                                                                                          \
		for (uint64_t state = 1; steps; steps--) {                                         \
			state = state * state + (salt);                                            \
			HP_HIDE(state);                                                            \
		}                                                                                  \
	}

STAGE(serve, 5)
STAGE(tidy, 7)

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000UL + now.tv_nsec;
}

// Over 50,000 iterations, HEAD does three times the work.
HP_OPERATION(late, c)
{
	uint64_t i = 0;
	HP_MEASURE(c) {
		serve(1000);
		if (HEAD && ++i % 45000 == 0) {
			tidy(100000000);
			void *block = malloc(100);
			HP_KEEP(block);
		}
	}
}

// HEAD may do 1,000 iterations a second, and saves up for 100 while it is stopped.
HP_OPERATION(paced, c)
{
	uint64_t due_ns = now_ns();
	HP_MEASURE(c) {
		uint64_t earliest_ns = now_ns() - 100000000;
		due_ns = (due_ns < earliest_ns ? earliest_ns : due_ns) + (HEAD ? 1000000 : 0);
		while (now_ns() < due_ns)
			usleep(200);
		serve(50000);
	}
}

HP_OPERATION(scratch_file, c)
{
	static char block[1 << 16];
	int fd = open("../scratch", O_CREAT | O_RDWR | O_TRUNC, 0600);
	for (int i = 0; i < (HEAD ? 8 : 2); i++)
		hp_check(c, write(fd, block, sizeof block) > 0, "cannot write");
	HP_MEASURE(c) {
		for (off_t at = 0; pread(fd, block, sizeof block, at) > 0;)
			at += sizeof block;
	}
}

HP_OPERATION(exclusive, c)
{
	hp_check(c, !flock(open("..", O_RDONLY), LOCK_EX | LOCK_NB), "the lock is taken");
	HP_MEASURE(c) {
		serve(1000);
	}
}

HP_OPERATION(waits_for_lock, c)
{
	flock(open("..", O_RDONLY), LOCK_EX);
	HP_MEASURE(c) {
		serve(1000);
	}
}

HP_OPERATION(hates_signals, c)
{
	(void)signal(SIGCONT, _exit);
	HP_MEASURE(c) {
		serve(1000);
	}
}

HP_OPERATION(helper, c)
{
	int ends[2];
	char byte = 0;
	hp_check(c, !socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "no socket");
	if (!fork()) {
		close(ends[0]);
		do
			tidy(HEAD ? 600000 : 200000);
		while (read(ends[1], &byte, 1) == 1 && write(ends[1], &byte, 1) == 1);
		_exit(0);
	}
	HP_MEASURE(c) {
		hp_check(c, write(ends[0], &byte, 1) == 1 && read(ends[0], &byte, 1) == 1,
			 "no answer");
	}
}

static void *tidy_for_ever(void *unused)
{
	tidy(UINT64_MAX);
	return unused;
}

HP_OPERATION(second_thread, c)
{
	pthread_t thread;
	hp_check(c, !HEAD || !pthread_create(&thread, NULL, tidy_for_ever, NULL), "no thread");
	HP_MEASURE(c) {
		serve(1000);
	}
}

HP_OPERATION(hoards, c)
{
	size_t size = (size_t)(HEAD ? 40 : 20) << 20;
	void *kept = memset(malloc(size), 1, size);
	HP_KEEP(kept);
	HP_MEASURE(c) {
		serve(5000);
		void *block = HEAD ? malloc(24) : NULL;
		HP_KEEP(block);
		free(block);
	}
	free(kept);
}

HP_OPERATION(races, c)
{
	HP_MEASURE(c) {
		serve(1000);
	}
	uint64_t answer = HEAD ? now_ns() : 7;
	hp_result(c, &answer, sizeof answer);
}

HP_MAIN()
