// A worker whose clocks move only as its operations say, so its times are the same on any machine.
// HEAD is 0 for one side and 1 for the other.
#include "spin.h"

#include <fcntl.h>
#include <signal.h>
#include <time.h>

#ifndef HEAD
#define HEAD 0
#endif

static uint64_t now_us;

// Takes the place of libc's in this program alone.
__attribute__((visibility("hidden"))) int clock_gettime(clockid_t clock, struct timespec *now)
{
	(void)clock;
	*now = (struct timespec){ (time_t)(now_us / 1000000), (long)(now_us % 1000000 * 1000) };
	return 0;
}

// Over any 200 iterations, HEAD takes 21 times as long. The work is for the samples.
HP_OPERATION(late, c)
{
	uint64_t i = 0;
	HP_MEASURE(c) {
		SPIN(50000);
		now_us += HEAD && ++i % 200 == 0 ? 8002000 : 2000;
	}
}

// HEAD's processes take half as long as BASE's and half as long again, by turns.
HP_OPERATION(uneven, c)
{
	int fd = open("processes", O_CREAT | O_WRONLY | O_APPEND, 0600);
	hp_check(c, write(fd, "", 1) == 1, "cannot count the processes");
	uint64_t us = !HEAD ? 100 : lseek(fd, 0, SEEK_CUR) % 2 ? 50 : 150;
	close(fd);
	HP_MEASURE(c) {
		now_us += us;
	}
}

static volatile sig_atomic_t is_cold;

static void go_cold(int signal_number)
{
	is_cold = signal_number == SIGCONT;
}

// HEAD takes 3% longer. Either side refills its cache after it has been stopped.
HP_OPERATION(cached, c)
{
	signal(SIGCONT, go_cold);
	HP_MEASURE(c) {
		now_us += (HEAD ? 1030 : 1000) + 1000 * is_cold;
		is_cold = 0;
	}
}

HP_MAIN()
