// Two processes that work and sleep, and append the kernel's account of each to "accounts".
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NAPS 300

static double cpu_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int work(double seconds)
{
	struct perf_event_attr attr = { .size = sizeof attr,
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_TASK_CLOCK,
					.exclude_kernel = 1 };
	int clock = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	for (int nap = 1; nap <= NAPS; nap++) {
		while (cpu_seconds() < seconds * nap / NAPS)
			for (volatile int i = 0; i < 20000; i++)
				continue;
		usleep(200);
	}
	struct rusage usage;
	long on_cpu_ns;
	if (getrusage(RUSAGE_SELF, &usage) || read(clock, &on_cpu_ns, sizeof on_cpu_ns) < 0)
		return 1;
	FILE *file = fopen("accounts", "a");
	fprintf(file, "{\"pid\": %d, \"cpu\": %f, \"on_cpu\": %f, \"switches\": %ld}\n", getpid(),
		cpu_seconds(), (double)on_cpu_ns / 1e9, usage.ru_nvcsw + usage.ru_nivcsw);
	return fclose(file);
}

int main(void)
{
	if (!fork()) {
		prctl(PR_SET_NAME, "a (busy) child");
		return work(0.4);
	}
	int failed = work(0.9), status;
	wait(&status);
	return failed || status;
}
