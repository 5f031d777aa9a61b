#include "bench/worker/build_lock.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#define NAP_NS (5 * NS_PER_MS)
#define SHARED_VARIABLE "HOT_PATH_INSIDE"

// Not the root itself, which store/artifact.c locks when a run's folder is directly inside it.
static int open_lock(const char *root)
{
	if (!g_strcmp0(g_getenv(SHARED_VARIABLE), root))
		return -1;
	g_autofree char *path = g_build_filename(root, "scenarios", NULL);
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static bool try_to_take(int fd, int kind)
{
	return !flock(fd, kind | LOCK_NB) || errno != EWOULDBLOCK;
}

static struct error *take(const char *root, int kind, int *fd)
{
	*fd = open_lock(root);
	while (!try_to_take(*fd, kind))
		TRY(interrupt_poll(NULL, 0, clock_now_ns() + NAP_NS));
	return NULL;
}

struct error *build_lock_to_build(const char *root, int *fd)
{
	return take(root, LOCK_EX, fd);
}

struct error *build_lock_to_start(const char *root, int *fd)
{
	return take(root, LOCK_SH, fd);
}

bool build_lock_try_to_build(const char *root, int *fd)
{
	*fd = open_lock(root);
	return try_to_take(*fd, LOCK_EX);
}

char **build_lock_share(char **environment, const char *root)
{
	return g_environ_setenv(environment, SHARED_VARIABLE, root, TRUE);
}
