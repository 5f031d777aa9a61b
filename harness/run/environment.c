#include "run/environment.h"

#define PERF_MAP "DOTNET_PerfMapEnabled"
#define OLD_PERF_MAP "COMPlus_PerfMapEnabled"

static const char *users_or(const char *name, const char *otherwise)
{
	const char *value = g_getenv(name);
	return value ? value : otherwise;
}

// .NET prefers the newer name, so that one must not overrule what the user set by the older.
static const char *perf_map_setting(void)
{
	return users_or(PERF_MAP, users_or(OLD_PERF_MAP, "1"));
}

char **environment_for(G_GNUC_UNUSED const struct program *program)
{
	char **settings = g_environ_setenv(NULL, PERF_MAP, perf_map_setting(), TRUE);
	return g_environ_setenv(settings, OLD_PERF_MAP, users_or(OLD_PERF_MAP, "1"), TRUE);
}

const char *environment_warning(void)
{
	if (g_strcmp0(perf_map_setting(), "3") != 0)
		return NULL;
	return "PerfMapEnabled is 3, so .NET writes a perf map but no JIT dump, and precompiled "
	       "methods go unnamed; unset it, or set it to 1 for both";
}
