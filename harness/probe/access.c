#include "probe/access.h"

#include "base/file.h"
#include "probe/handle.h"

#include <errno.h>
#include <string.h>

struct error *access_refusal(int cause, const char *event)
{
	errno = cause;
	if (cause != EACCES && cause != EPERM && cause != ENOSYS)
		return error_errno(FAULT_MEASURE, "cannot open the perf event %s", event);

	g_autofree char *setting = file_peek("/proc/sys/kernel/perf_event_paranoid");
	if (!setting)
		return error_hint(error_new(FAULT_MEASURE,
					    "this kernel has no perf events (%s), and no "
					    "kernel.perf_event_paranoid",
					    strerror(cause)),
				  "use a kernel with CONFIG_PERF_EVENTS; gVisor and WSL 1 lack it");

	struct error *err =
		error_new(FAULT_MEASURE,
			  "the kernel refuses perf events (%s); kernel.perf_event_paranoid is %s",
			  strerror(cause), setting);
	if (strtol(setting, NULL, 10) > 2)
		return error_hint(err, "allow them with: sudo sysctl kernel.perf_event_paranoid=2");
	return error_hint(
		err, "that level is enough (sudo sysctl kernel.perf_event_paranoid=2 sets it), so "
		     "a seccomp filter or a security module is refusing; for a container: "
		     "docker run --cap-add PERFMON, or --security-opt seccomp=unconfined");
}

bool access_means_unsupported(int cause)
{
	return cause == ENOENT || cause == EOPNOTSUPP || cause == ENODEV || cause == EINVAL ||
	       cause == ENXIO;
}

static int try_clock(bool with_kernel)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.disabled = 1,
		.exclude_kernel = !with_kernel,
	};
	SCOPED(handle) struct handle *handle = NULL;
	return handle_open(&attr, 0, HANDLE_ANY, &handle);
}

struct error *access_check(bool *sees_kernel)
{
	int cause = try_clock(true);
	if (sees_kernel)
		*sees_kernel = !cause;
	if (cause)
		cause = try_clock(false);
	return cause ? access_refusal(cause, "task-clock") : NULL;
}
