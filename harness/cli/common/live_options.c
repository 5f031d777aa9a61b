#include "cli/common/live_options.h"

#include "probe/process.h"

struct error *live_option_pid(const char *typed, pid_t *pid)
{
	guint64 number;
	if (!g_ascii_string_to_unsigned(typed, 10, 1, G_MAXINT, &number, NULL))
		return error_hint(error_new(FAULT_INPUT, "-p: \"%s\" is not a process id", typed),
				  "find it with: profile-hot-path ps");
	*pid = (pid_t)number;
	return NULL;
}

struct error *live_option_process(const char *typed, pid_t *pid, char **name, char **title)
{
	TRY(live_option_pid(typed, pid));
	struct process_stat stat = { 0 };
	process_stat_read(*pid, &stat);
	*name = g_strdup_printf("%s-%d", stat.name, *pid);
	*title = g_strdup_printf("%s (pid %d)", stat.name, *pid);
	return NULL;
}

struct error *live_option_runtime(const char *typed, const char *const *argv, enum runtime *runtime)
{
	if (!argv)
		return error_new(FAULT_INPUT,
				 "--runtime is for a command; a running process's is found");
	for (*runtime = 0; *runtime < RUNTIME_COUNT; ++*runtime)
		if (g_str_equal(typed, runtime_names[*runtime]))
			return NULL;
	return error_hint(error_new(FAULT_INPUT, "--runtime: there is no runtime \"%s\"", typed),
			  "use native, dotnet, node, jvm or python");
}
