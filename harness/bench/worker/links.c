#include "bench/worker/links.h"

#include "base/child.h"
#include "base/file.h"
#include "base/home.h"
#include "runtime/environment.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#define KEPT_S (30L * 24 * 3600)
// A build may give its output another name when it has linked it, and then the record lasts this.
#define KEPT_WITHOUT_FILE_S 3600

// As adapters/link/record.sh spells it.
static char *stamp_of(const char *path)
{
	struct stat status;
	return stat(path, &status)
		       ? NULL
		       : g_strdup_printf("%lu-%lu-%ld.%09ld", status.st_dev, status.st_ino,
					 status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

static void remove_stale(const char *folder)
{
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *record = g_build_filename(folder, names->pdata[i], NULL);
		g_autofree char *output = g_build_filename(record, "output", NULL);
		g_autofree char *stamp = stamp_of(output);
		struct stat status;
		if (g_strcmp0(stamp, names->pdata[i]) && !stat(record, &status) &&
		    time(NULL) - status.st_mtime > KEPT_WITHOUT_FILE_S)
			folder_remove(record);
	}
}

char **links_record(char **environment)
{
	g_autofree char *folder = home_cache_folder("links", KEPT_S);
	if (!folder)
		return environment;
	remove_stale(folder);
	// GCC and Clang look for their linker there first.
	g_autofree char *linkers = home_path("adapters/link/bin");
	environment = environment_prepend(environment, "COMPILER_PATH", linkers);
	return g_environ_setenv(environment, "HOT_PATH_LINKS", folder, TRUE);
}

char *links_find(const char *path)
{
	g_autofree char *folder = home_cache_path("links"), *stamp = stamp_of(path);
	g_autofree char *record = stamp ? g_build_filename(folder, stamp, NULL) : NULL;
	SCOPED(error) struct error *no_cache = home_make_cache();
	return record && !no_cache && folder_holds(record, "command") ? g_steal_pointer(&record)
								      : NULL;
}

struct error *links_relink(const char *record, unsigned seed, const char *output)
{
	g_autofree char *lock_path = g_strconcat(output, ".lock", NULL);
	SCOPED(fd) int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0 || flock(lock, LOCK_EX))
		return error_errno(FAULT_MEASURE, "cannot lock %s", lock_path);
	if (!access(output, F_OK))
		return NULL;
	g_autofree char *script = home_path("adapters/link/relink.sh");
	g_autofree char *number = g_strdup_printf("%u", seed);
	struct child_spec spec = { .argv = (const char *[]){ script, record, number, output,
							     NULL } };
	g_autofree char *problem = NULL;
	struct error *err = child_run(&spec, &problem);
	if (!err && *problem)
		return error_new(FAULT_MEASURE, "%s", problem);
	return err;
}
