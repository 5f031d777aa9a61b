// Cases that show how they were run. HEAD is 0 for one side and 1 for the other.
#include <hot_path.h>

#include <fcntl.h>
#include <sys/file.h>

#ifndef HEAD
#define HEAD 0
#endif

__attribute__((noinline)) static void serve(uint64_t steps)
{
	for (uint64_t state = 1; steps; steps--) {
		state = state * state + 5;
		HP_HIDE(state);
	}
}

static void note(const char *event, hp_context *c)
{
	int fd = open(getenv("EVENTS") ?: "/dev/null", O_CREAT | O_WRONLY | O_APPEND, 0600);
	dprintf(fd, "%s %ld %d\n", event, (long)hp_int(c, "n"), getpid());
	close(fd);
}

static void hold(hp_context *c)
{
	const char *path = getenv("HOLD") ?: "";
	if (!access(path, F_OK))
		note("held", c);
	while (!access(path, F_OK))
		usleep(1000);
}

// HEAD does three times the work in the first case. The last cannot be timed while $HOLD exists.
HP_OPERATION(plain, c)
{
	note("start", c);
	uint64_t steps = HEAD && hp_int(c, "n") == 1 ? 3000 : 1000, calls = 0;
	HP_MEASURE(c) {
		if (++calls == 2 && hp_int(c, "n") == 4)
			hold(c);
		serve(steps);
	}
	note("end", c);
}

// All the cases of a side fail if two of them are alive at once.
HP_OPERATION(jealous, c)
{
	hp_check(c, !flock(open(".", O_RDONLY), LOCK_EX | LOCK_NB), "the folder is taken");
	HP_MEASURE(c) {
		serve(1000);
	}
}

// The second of every four processes of HEAD does five times the work.
HP_OPERATION(moody, c)
{
	int fd = open("processes", O_CREAT | O_WRONLY | O_APPEND, 0600);
	hp_check(c, write(fd, "", 1) == 1, "cannot count the processes");
	uint64_t steps = HEAD && lseek(fd, 0, SEEK_CUR) % 4 == 2 ? 5000 : 1000;
	close(fd);
	HP_MEASURE(c) {
		serve(steps);
	}
}

HP_OPERATION(lazy, c)
{
	int calls = 0;
	HP_MEASURE(c) {
		if (HEAD && !calls++)
			usleep(100000);
		serve(1000);
	}
}

HP_MAIN()
