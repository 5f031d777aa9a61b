#include "cli/common/live_options.h"

#include "base/text.h"
#include "cli/common/output.h"
#include "probe/process.h"
#include "runtime/runtime.h"
#include "store/artifact.h"

struct error *live_option_pid(const char *typed, pid_t *pid)
{
	guint64 number;
	if (!g_ascii_string_to_unsigned(typed, 10, 1, G_MAXINT, &number, NULL))
		return error_hint(error_new(FAULT_INPUT, "-p: \"%s\" is not a process id", typed),
				  "find it with: profile-hot-path ps");
	*pid = (pid_t)number;
	return NULL;
}

static struct error *read_runtime(const char *typed, const char *const *argv, enum runtime *runtime)
{
	if (!argv)
		return error_new(FAULT_INPUT,
				 "--runtime is for a command; a running process's is found");
	for (*runtime = 0; *runtime < RUNTIME_COUNT; ++*runtime)
		if (g_str_equal(typed, runtime_names[*runtime]))
			return NULL;
	return error_hint(error_new(FAULT_INPUT, "--runtime: there is no runtime \"%s\"", typed),
			  "use native, dotnet, node, jvm, python or go");
}

// .artifacts/profiling/<command>-<name>-<date>-<time>, interned.
static const char *default_folder(const char *command, const char *name)
{
	g_autofree char *plain =
		g_strcanon(g_strndup(name, 64), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
	g_autoptr(GDateTime) now = g_date_time_new_now_local();
	g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
	g_autofree char *leaf = g_strjoin("-", command, plain, time, NULL);
	g_autofree char *base = project_artifact_base();
	g_autofree char *path = g_build_filename(base, ARTIFACT_HOME, leaf, NULL);
	return text_intern(path);
}

struct error *live_option_target(const struct arguments *arguments, const char *pid,
				 const char *runtime, struct session_request *request)
{
	struct target_spec *target = &request->target;
	g_autofree char *name = NULL;
	g_autofree char *title = NULL;
	if (arguments->operand_count) {
		target->argv = arguments->operands;
		target->runtime = runtime_of_command(target->argv[0]);
		name = g_path_get_basename(target->argv[0]);
	} else if (pid) {
		TRY(live_option_pid(pid, &target->pid));
		struct process_stat stat = { 0 };
		process_stat_read(target->pid, &stat);
		name = g_strdup_printf("%s-%d", stat.name, target->pid);
		title = g_strdup_printf("%s (pid %d)", stat.name, target->pid);
	} else {
		target->pid = TARGET_EVERYTHING;
		name = g_strdup("all");
		title = g_strdup("The whole machine");
	}
	request->title = text_intern(title ? title : name);
	request->folder = default_folder(arguments->command->name, name);
	request->command_line = arguments->argv;
	request->warn = output_warning;
	return runtime ? read_runtime(runtime, target->argv, &target->runtime) : NULL;
}

struct error *live_option_exit_code(const struct arguments *arguments, int code)
{
	return code && arguments_value(arguments, "exit-code")
		       ? error_new((enum fault)code, "the command ended with code %d", code)
		       : NULL;
}
