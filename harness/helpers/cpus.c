// Preloaded into a worker that the runner may pin to one CPU. When it asks which CPUs it has, it is
// told of those that it started on, and so takes the path that it would take anywhere else.
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static cpu_set_t at_start;

static int ask_kernel(pid_t pid, size_t size, cpu_set_t *cpus)
{
	memset(cpus, 0, size);
	return syscall(SYS_sched_getaffinity, pid, size, cpus) < 0 ? -1 : 0;
}

__attribute__((constructor)) static void remember(void)
{
	ask_kernel(0, sizeof at_start, &at_start);
}

int sched_getaffinity(pid_t pid, size_t size, cpu_set_t *cpus)
{
	if (ask_kernel(pid, size, cpus))
		return -1;
	if ((!pid || pid == getpid() || pid == gettid()) && CPU_COUNT_S(size, cpus) == 1 &&
	    CPU_COUNT(&at_start))
		memcpy(cpus, &at_start, size < sizeof at_start ? size : sizeof at_start);
	return 0;
}

int pthread_getaffinity_np(pthread_t thread, size_t size, cpu_set_t *cpus)
{
	if (pthread_equal(thread, pthread_self()))
		return sched_getaffinity(0, size, cpus) ? errno : 0;
	int (*real)(pthread_t, size_t, cpu_set_t *) = dlsym(RTLD_NEXT, "pthread_getaffinity_np");
	return real(thread, size, cpus);
}
