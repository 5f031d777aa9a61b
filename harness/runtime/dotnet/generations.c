#include "runtime/dotnet/generations.h"

#include "base/file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#define NAME_START "gcgenaware."
#define COMPLETED ".nettrace.completed"
// An armed runtime writes a header of some 150 bytes even if nothing fires.
#define MOST_HEADER_BYTES 1024

// The runtime reads every number as hexadecimal.
static char **set(char **environment, const char *name, uint64_t number)
{
	g_autofree char *value = g_strdup_printf("%lx", number);
	return g_environ_setenv(environment, name, value, TRUE);
}

char **generations_arm(const struct trigger *trigger, const struct watch_settings *settings)
{
	char **environment = set(NULL, "DOTNET_GCGenAnalysisGen", trigger->generation);
	environment = set(environment, "DOTNET_GCGenAnalysisBytes", (uint64_t)trigger->limit);
	environment =
		set(environment, "DOTNET_GCGenAnalysisIndex", MIN(settings->skip, UINT32_MAX));
	environment = set(environment, "DOTNET_GCGenAnalysisTrace",
			  !!(settings->capture & CAPTURE_TRACE));
	environment =
		set(environment, "DOTNET_GCGenAnalysisDump", !!(settings->capture & CAPTURE_DUMP));
	environment = set(environment, "DOTNET_EventPipeCircularMB",
			  MAX(settings->buffer_bytes >> 20, 1));
	// The preloaded library turns this into each process's DOTNET_GCGenAnalysisCmd.
	return g_environ_setenv(environment, "HOT_PATH_GENERATIONS",
				settings->match ? settings->match : "", TRUE);
}

bool generations_next(const char *folder, pid_t *pid)
{
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		if (!g_str_has_prefix(name, NAME_START) || !g_str_has_suffix(name, COMPLETED))
			continue;
		*pid = (pid_t)strtol(name + strlen(NAME_START), NULL, 10);
		g_autofree char *path = g_build_filename(folder, name, NULL);
		return !unlink(path);
	}
	return false;
}

static struct error *move(const char *folder, pid_t pid, const char *ending, const char *to)
{
	g_autofree char *source = g_strdup_printf("%s/" NAME_START "%d%s", folder, pid, ending);
	g_autofree char *target = g_strdup_printf("%s/" NAME_START "%d%s", to, pid, ending);
	struct stat status;
	if (stat(source, &status) || status.st_size <= MOST_HEADER_BYTES)
		return error_hint(error_new(FAULT_MEASURE,
					    ".NET fired in process %d, but wrote no %s file", pid,
					    ending),
				  "see its output, and check that %s has room; a dump needs ptrace",
				  g_get_tmp_dir());
	// It holds the process's memory.
	chmod(source, 0600);
	if (!rename(source, target))
		return NULL;
	SCOPED(fd) int from = open(source, O_RDONLY | O_CLOEXEC);
	SCOPED(fd) int into = open(target, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	for (ssize_t sent; (sent = sendfile(into, from, NULL, INT_MAX));)
		if (sent < 0)
			return error_errno(FAULT_MEASURE, "cannot write %s", target);
	unlink(source);
	return NULL;
}

struct error *generations_gather(const char *folder, pid_t pid, unsigned capture, const char *to)
{
	if (capture & CAPTURE_TRACE)
		TRY(move(folder, pid, ".nettrace", to));
	return capture & CAPTURE_DUMP ? move(folder, pid, ".dmp", to) : NULL;
}

const char *generations_warning(const char *folder, unsigned capture)
{
	g_autoptr(GPtrArray) names = folder_list(folder);
	bool was_armed = !(capture & CAPTURE_TRACE);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
		struct stat status;
		if (!g_str_has_prefix(names->pdata[i], NAME_START) || stat(path, &status))
			continue;
		if (status.st_size > MOST_HEADER_BYTES)
			return "a .NET process began its analysis, but ended before that was "
			       "complete";
		was_armed = true;
	}
	return was_armed ? NULL
			 : "no .NET process took up the generation trigger; it needs .NET 7 or "
			   "later, and the environment that watch gives the command";
}
