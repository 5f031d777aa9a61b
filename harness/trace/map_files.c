#include "trace/map_files.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>

static struct error *collect(const char *name, time_t started, const char *folder)
{
	g_autofree char *path = g_build_filename("/tmp", name, NULL);
	SCOPED(fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	struct stat status;
	// File times come from a clock that lags by up to a tick.
	if (fd < 0 || fstat(fd, &status) || !S_ISREG(status.st_mode) ||
	    status.st_uid != geteuid() || status.st_mtime < started - 1)
		return NULL;
	unlink(path);
	if (!folder)
		return NULL;
	g_autofree char *opened = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree char *target = g_build_filename(folder, name, NULL);
	g_autofree char *data = NULL;
	size_t size;
	TRY(file_read(opened, G_MAXSSIZE, &data, &size));
	return file_write(target, data, size);
}

struct error *map_files_collect(pid_t pid, time_t started, const char *folder)
{
	g_autofree char *map = g_strdup_printf("perf-%d.map", pid);
	g_autofree char *dump = g_strdup_printf("jit-%d.dump", pid);
	TRY(collect(map, started, folder));
	return collect(dump, started, folder);
}
