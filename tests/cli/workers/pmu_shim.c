// Preloaded into the runner, it stands in for a PMU with the kernel's software clock: 3 cycles and
// 6 of any other event to a nanosecond. $PMU is "works", "shared", "dead" or "hybrid".
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DEVICES "/sys/bus/event_source/devices"
#define CORE_PMU 4 // has the even CPUs
#define MOST_FILES 65536
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static unsigned char per_ns[MOST_FILES];

static int is(const char *mode)
{
	return !strcmp(getenv("PMU") ?: "", mode);
}

static long open_event(struct perf_event_attr attr, const long *rest)
{
	int is_hardware = attr.type != PERF_TYPE_SOFTWARE, cpu = (int)rest[1];
	int rate = (uint32_t)attr.config == PERF_COUNT_HW_CPU_CYCLES ? 3 : 6;
	unsigned pmu = attr.config >> 32;
	if (is_hardware && is("hybrid") && (!pmu || (cpu >= 0 && (pmu == CORE_PMU) == cpu % 2))) {
		errno = ENOENT;
		return -1;
	}
	if (is_hardware) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = is("dead") ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_TASK_CLOCK;
	}
	long fd = NEXT(syscall)(SYS_perf_event_open, &attr, rest[0], rest[1], rest[2], rest[3]);
	if (fd >= 0 && fd < MOST_FILES)
		per_ns[fd] = is_hardware ? rate : 0;
	return fd;
}

long syscall(long number, ...)
{
	long all[6];
	va_list arguments;
	va_start(arguments, number);
	void *first = va_arg(arguments, void *);
	for (int i = 0; i < 5; i++)
		all[i] = va_arg(arguments, long);
	va_end(arguments);
	if (number == SYS_perf_event_open)
		return open_event(*(struct perf_event_attr *)first, all);
	return NEXT(syscall)(number, first, all[0], all[1], all[2], all[3], all[4]);
}

ssize_t read(int fd, void *bytes, size_t size)
{
	ssize_t got = NEXT(read)(fd, bytes, size);
	uint64_t *count = bytes, *running = count + 2;
	if (fd < 0 || fd >= MOST_FILES || !per_ns[fd] || got < 24)
		return got;
	int share = is("shared") || is("hybrid") ? 2 : 1;
	*count = *count * per_ns[fd] / share;
	*running = (*running + share - 1) / share;
	return got;
}

int close(int fd)
{
	if (fd >= 0 && fd < MOST_FILES)
		per_ns[fd] = 0;
	return NEXT(close)(fd);
}

static const char *redirected(const char *path, char room[4096])
{
	if (strncmp(path, DEVICES, strlen(DEVICES)) != 0)
		return path;
	snprintf(room, 4096, "%s%s", getenv("PMU_DEVICES"), path + strlen(DEVICES));
	return room;
}

int open(const char *path, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	int mode = va_arg(arguments, int);
	va_end(arguments);
	return NEXT(open)(redirected(path, (char[4096]){ 0 }), flags, mode);
}

DIR *opendir(const char *path)
{
	return NEXT(opendir)(redirected(path, (char[4096]){ 0 }));
}
