#include "probe/handle.h"

#include <errno.h>
#include <fcntl.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/evsel.h>
#include <perf/threadmap.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

struct handle {
	struct perf_evsel *evsel;
	int fd;
	uint64_t id;
};

static int stay_quiet(G_GNUC_UNUSED enum libperf_print_level level,
		      G_GNUC_UNUSED const char *format, G_GNUC_UNUSED va_list args)
{
	return 0;
}

// The descriptor that the next open will get. Raises the limit only when it is reached, since
// children inherit it.
static int next_descriptor(void)
{
	int fd = open("/", O_PATH);
	struct rlimit limit;
	if (fd < 0 && errno == EMFILE && !getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
		fd = open("/", O_PATH);
	}
	if (fd >= 0)
		close(fd);
	return fd;
}

int handle_open(const struct perf_event_attr *attr, pid_t tid, int cpu, struct handle **out)
{
	libperf_init(stay_quiet);
	char number[16];
	g_snprintf(number, sizeof number, "%d", cpu);
	struct perf_cpu_map *cpus = cpu == HANDLE_ANY ? NULL : perf_cpu_map__new(number);
	struct perf_thread_map *threads = perf_thread_map__new_dummy();
	perf_thread_map__set_pid(threads, 0, tid);

	struct perf_event_attr sized = *attr;
	sized.size = PERF_ATTR_SIZE_VER5;
	SCOPED(handle) struct handle *handle = g_new0(struct handle, 1);
	handle->evsel = perf_evsel__new(&sized);
	// libperf keeps its descriptor to itself, but POSIX says that it is the lowest free one.
	handle->fd = next_descriptor();
	int refusal = -perf_evsel__open(handle->evsel, cpus, threads);
	perf_cpu_map__put(cpus);
	perf_thread_map__put(threads);
	if (refusal)
		return refusal;
	if (ioctl(handle->fd, PERF_EVENT_IOC_ID, &handle->id))
		return errno;
	*out = g_steal_pointer(&handle);
	return 0;
}

void handle_close(struct handle *handle)
{
	if (!handle)
		return;
	perf_evsel__munmap(handle->evsel);
	perf_evsel__close(handle->evsel);
	perf_evsel__delete(handle->evsel);
	g_free(handle);
}

GPtrArray *handle_array_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)handle_close);
}

void handle_array_enable(GPtrArray *handles, bool enabled)
{
	for (guint i = 0; i < handles->len; i++) {
		struct handle *handle = handles->pdata[i];
		(enabled ? perf_evsel__enable : perf_evsel__disable)(handle->evsel);
	}
}

struct error *handle_read(struct handle *handle, struct reading *reading)
{
	struct perf_counts_values values = { 0 };
	if (perf_evsel__read(handle->evsel, 0, 0, &values))
		return error_errno(FAULT_MEASURE, "cannot read a counter");
	*reading = (struct reading){ values.val, values.ena, values.run };
	return NULL;
}

uint64_t handle_id(const struct handle *handle)
{
	return handle->id;
}

int handle_fd(const struct handle *handle)
{
	return handle->fd;
}

struct perf_event_mmap_page *handle_map(struct handle *handle, size_t bytes)
{
	if (perf_evsel__mmap(handle->evsel, (int)(bytes / sysconf(_SC_PAGESIZE))))
		return NULL;
	return perf_evsel__mmap_base(handle->evsel, 0, 0);
}

int handle_redirect(struct handle *handle, const struct handle *ring_owner)
{
	return ioctl(handle->fd, PERF_EVENT_IOC_SET_OUTPUT, ring_owner->fd) ? errno : 0;
}

GArray *handle_cpus(const char *list)
{
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int));
	struct perf_cpu_map *cpus = perf_cpu_map__new(list);
	for (int i = 0; cpus && i < perf_cpu_map__nr(cpus); i++) {
		// An int before Linux 5.17, and since then a struct round an int or a short. Both
		// supported architectures keep the low bytes first.
		__auto_type cpu = perf_cpu_map__cpu(cpus, i);
		int number = 0;
		memcpy(&number, &cpu, MIN(sizeof cpu, sizeof number));
		g_array_append_val(numbers, number);
	}
	perf_cpu_map__put(cpus);
	return numbers;
}
