// Loaded into managed workers and all that they start. Node, the JVM and CPython have no setting
// for where a perf map goes, so this sends it to $HOT_PATH_MAPS. Nothing is then left in /tmp,
// however the run ends, and no file that another user put there is written to or believed.
// For `watch`, it does the same with the files of .NET's generational analysis.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include "base/command_prefix.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Each takes the process's own number. V8 opens its log whenever it writes a map.
static const char *const patterns[] = {
	"/tmp/perf-%d.map", "/tmp/perfinfo-%d.map", "/tmp/jit-%d.dump",
	"./jit-%d.dump",    "jit-%d.dump",	    "isolate-0x*-%d-v8.log",
};

static char folder[PATH_MAX];
static bool takes_generations;

// .NET compares its prefix with the real path of the executable alone, which is that of `dotnet`
// for most programs. So each process is given one that fits all paths, or none.
__attribute__((constructor)) static void arm_generations(int count, char **words)
{
	const char *prefix = getenv("HOT_PATH_GENERATIONS");
	takes_generations = prefix != NULL;
	if (!prefix || count < 1)
		return;
	size_t size = strchr(words[count - 1], '\0') + 1 - words[0];
	setenv("DOTNET_GCGenAnalysisCmd", command_has_prefix(words[0], size, prefix) ? "/" : "-",
	       1);
}

__attribute__((constructor)) static void remember_folder(void)
{
	const char *value = getenv("HOT_PATH_MAPS");
	snprintf(folder, sizeof folder, "%s", value ? value : "");
}

static const char *redirected(const char *path, char room[PATH_MAX])
{
	if (takes_generations && path &&
	    !strncmp(basename(path), "gcgenaware.", strlen("gcgenaware.")) &&
	    snprintf(room, PATH_MAX, "%s/%s", folder, basename(path)) < PATH_MAX)
		return room;
	const char *ending = path ? strrchr(path, '.') : NULL;
	if (!*folder || !ending ||
	    (strcmp(ending, ".map") != 0 && strcmp(ending, ".dump") != 0 &&
	     strcmp(ending, ".log") != 0))
		return path;
	for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++) {
		const char *number = strstr(patterns[i], "%d"), *slash = strrchr(path, '/');
		snprintf(room, PATH_MAX, "%.*s%d%s", (int)(number - patterns[i]), patterns[i],
			 getpid(), number + 2);
		if (!fnmatch(room, path, FNM_PATHNAME) &&
		    snprintf(room, PATH_MAX, "%s/%s", folder, slash ? slash + 1 : path) < PATH_MAX)
			return room;
	}
	return path;
}

#define REDIRECT_OPEN(name)                                                                        \
	int name(const char *path, int flags, ...)                                                 \
	{                                                                                          \
		static __typeof__(name) *real;                                                     \
		if (!real)                                                                         \
			real = dlsym(RTLD_NEXT, #name);                                            \
		va_list args;                                                                      \
		va_start(args, flags);                                                             \
		int has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;              \
		mode_t mode = has_mode ? va_arg(args, mode_t) : 0;                                 \
		va_end(args);                                                                      \
		char room[PATH_MAX];                                                               \
		return real(redirected(path, room), flags, mode);                                  \
	}

#define REDIRECT_FOPEN(name)                                                                       \
	FILE *name(const char *path, const char *mode)                                             \
	{                                                                                          \
		static __typeof__(name) *real;                                                     \
		if (!real)                                                                         \
			real = dlsym(RTLD_NEXT, #name);                                            \
		char room[PATH_MAX];                                                               \
		return real(redirected(path, room), mode);                                         \
	}

REDIRECT_OPEN(open)
REDIRECT_OPEN(open64)
REDIRECT_FOPEN(fopen)
REDIRECT_FOPEN(fopen64)
