#include "runtime/map_files.h"

#include "base/file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

enum kind {
	KIND_MAP,
	KIND_DUMP,
	KINDS,
};

static char *path_of(const char *folder, pid_t pid, enum kind kind)
{
	return kind == KIND_MAP ? g_strdup_printf("%s/perf-%d.map", folder, pid)
				: g_strdup_printf("%s/jit-%d.dump", folder, pid);
}

static bool is_owner(struct map_source source, uid_t user)
{
	return source.owner ? user == *source.owner || user == 0 : user == geteuid();
}

static int open_own(struct map_source source, enum kind kind, struct stat *status)
{
	g_autofree char *path = path_of(source.folder, source.pid, kind);
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	// File times come from a clock that lags by up to a tick. Anyone may make a second link.
	if (fd >= 0 && !fstat(fd, status) && S_ISREG(status->st_mode) && status->st_nlink == 1 &&
	    is_owner(source, status->st_uid) && status->st_mtime >= source.started - 1)
		return fd;
	fd_cleanup(&fd);
	return -1;
}

struct error *map_files_check_free(struct map_source source)
{
	for (enum kind kind = 0; kind < KINDS; kind++) {
		g_autofree char *path = path_of(source.folder, source.pid, kind);
		struct stat status;
		if (!lstat(path, &status) && (!S_ISREG(status.st_mode) || status.st_nlink != 1 ||
					      !is_owner(source, status.st_uid)))
			return error_new(FAULT_MEASURE,
					 "its %s is a link, a pipe or another user's file",
					 strrchr(path, '/') + 1);
	}
	return NULL;
}

void map_files_hold(struct map_source source, struct held_maps *held)
{
	for (enum kind kind = 0; kind < KINDS; kind++) {
		struct stat status;
		int fd = open_own(source, kind, &status);
		if (fd < 0)
			continue;
		fd_cleanup(&held->fds[kind]);
		held->fds[kind] = fd;
	}
}

struct error *map_files_copy_held(const struct held_maps *held, pid_t pid, const char *folder)
{
	for (enum kind kind = 0; kind < KINDS; kind++) {
		if (held->fds[kind] < 0)
			continue;
		g_autofree char *opened = g_strdup_printf("/proc/self/fd/%d", held->fds[kind]);
		g_autofree char *target = path_of(folder, pid, kind);
		g_autofree char *data = NULL;
		size_t size;
		TRY(file_read(opened, G_MAXSSIZE, &data, &size));
		if (kind == KIND_MAP)
			size = map_files_whole_lines(data, size);
		unlink(target);
		TRY(file_write(target, data, size));
	}
	return NULL;
}

void held_maps_cleanup(struct held_maps *held)
{
	for (enum kind kind = 0; kind < KINDS; kind++)
		fd_cleanup(&held->fds[kind]);
}

struct error *map_files_copy(struct map_source source, const char *folder)
{
	SCOPED(held_maps) struct held_maps held = HELD_MAPS_NONE;
	map_files_hold(source, &held);
	return map_files_copy_held(&held, source.pid, folder);
}

void map_files_remove(struct map_source source)
{
	for (enum kind kind = 0; kind < KINDS; kind++) {
		struct stat status;
		SCOPED(fd) int fd = open_own(source, kind, &status);
		g_autofree char *path = path_of(source.folder, source.pid, kind);
		if (fd >= 0)
			unlink(path);
	}
}

uint64_t map_files_size(struct map_source source)
{
	uint64_t size = 0;
	for (enum kind kind = 0; kind < KINDS; kind++) {
		struct stat status;
		SCOPED(fd) int fd = open_own(source, kind, &status);
		size += fd >= 0 ? status.st_size : 0;
	}
	return size;
}

size_t map_files_whole_lines(const char *map, size_t size)
{
	const char *last = memrchr(map, '\n', size);
	return last ? last + 1 - map : 0;
}

bool map_files_is_dump(const char *path)
{
	return !fnmatch("*/jit-[0-9]*.dump", path, 0);
}

char *map_files_localize(struct record *record)
{
	if (record->type != PERF_RECORD_MMAP2 || !map_files_is_dump(record->mapping.path))
		return NULL;
	char *path = g_strconcat(".", strrchr(record->mapping.path, '/'), NULL);
	record->mapping.path = path;
	return path;
}
