#include "runtime/runtime.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/home.h"
#include "base/text.h"
#include "base/trust.h"

#include <string.h>

#define ALWAYS (STAGE_BUILD | STAGE_RUN)
#define FROM_FORGE                                                                                 \
	"micromamba create --yes --channel conda-forge --prefix "                                  \
	"\"${XDG_CACHE_HOME:-$HOME/.cache}/profile-hot-path/tools/"

static const struct variable for_all[] = {
	{ "HOT_PATH_BINDINGS", NULL, BLEND_DEFAULT, ALWAYS },
	{ "DOTNET_PerfMapEnabled", "1", BLEND_DEFAULT, STAGE_RUN },
	{ "COMPlus_PerfMapEnabled", "1", BLEND_DEFAULT, STAGE_RUN },
	// Otherwise the dump ends at the first block of stubs.
	{ "DOTNET_PerfMapStubGranularity", "2", BLEND_DEFAULT, STAGE_RUN },
	// A process that is killed leaves their socket and pipes in /tmp.
	{ "DOTNET_EnableDiagnostics_IPC", "0", BLEND_DEFAULT, ALWAYS },
	{ "DOTNET_EnableDiagnostics_Debugger", "0", BLEND_DEFAULT, ALWAYS },
	{ 0 },
};

static const struct variable for_dotnet[] = {
	// The delay puts off optimising for seconds, which looks like a steady state.
	{ "DOTNET_TC_CallCountingDelayMs", "0", BLEND_DEFAULT, STAGE_RUN },
	// Stock perf consults a map only for memory with no file.
	{ "DOTNET_EnableWriteXorExecute", "0", BLEND_DEFAULT, STAGE_RUN },
	{ "DOTNET_LTTNG", "0", BLEND_DEFAULT, ALWAYS },
	{ "DOTNET_NOLOGO", "1", BLEND_DEFAULT, STAGE_BUILD },
	{ "DOTNET_CLI_TELEMETRY_OPTOUT", "1", BLEND_DEFAULT, STAGE_BUILD },
	// Build servers would be killed with the build, and leave their pipes.
	{ "MSBUILDDISABLENODEREUSE", "1", BLEND_DEFAULT, STAGE_BUILD },
	{ "UseSharedCompilation", "false", BLEND_DEFAULT, STAGE_BUILD },
	{ 0 },
};

static const struct variable for_node[] = {
	{ "NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack", BLEND_FLAGS,
	  STAGE_RUN },
	{ "NODE_PATH", NULL, BLEND_LAST, ALWAYS },
	{ 0 },
};

static const struct variable for_jvm[] = {
	{ "JAVA_TOOL_OPTIONS",
	  "-XX:+UnlockDiagnosticVMOptions -XX:+PreserveFramePointer -XX:+DumpPerfMapAtExit "
	  // The operation runs once, and has no name of its own until its loop is compiled.
	  "-XX:+PerfDisableSharedMem -XX:Tier3BackEdgeThreshold=1000",
	  BLEND_FLAGS, STAGE_RUN },
	{ "JAVA_TOOL_OPTIONS", "-XX:+PerfDisableSharedMem", BLEND_FLAGS, STAGE_BUILD },
	{ 0 },
};

static const struct variable for_python[] = {
	{ "PYTHONPERFSUPPORT", "1", BLEND_DEFAULT, STAGE_RUN },
	{ "PYTHONDONTWRITEBYTECODE", "1", BLEND_DEFAULT, STAGE_RUN },
	{ "PYTHONPATH", NULL, BLEND_LAST, ALWAYS },
	{ 0 },
};

const struct runtime_spec runtime_specs[RUNTIME_COUNT] = {
	[RUNTIME_NATIVE] = { .variables = for_all },
	[RUNTIME_DOTNET] = {
		.title = ".NET",
		.programs = { "dotnet" },
		.install = FROM_FORGE "dotnet\" dotnet-sdk=10",
		.cached = "tools/dotnet/lib/dotnet",
		.root_variable = "DOTNET_ROOT",
		.variables = for_dotnet,
		.unwinding = UNWINDING_ALIGNED_FRAMES,
		.compiler_threads = ".NET Tiered*",
		.quiet_ns = 200 * NS_PER_MS,
	},
	[RUNTIME_NODE] = {
		.title = "Node",
		.programs = { "node" },
		.install = "sudo apt-get install nodejs",
		.cached = "tools/node/bin",
		.new_enough = (const char *const[]){ "node", "-e",
			"process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)", NULL },
		.variables = for_node,
		.quiet_ns = 200 * NS_PER_MS,
	},
	[RUNTIME_JVM] = {
		.title = "the JDK",
		.programs = { "java", "javac" },
		.install = "sudo apt-get install default-jdk-headless",
		.cached = "tools/jvm/bin",
		.new_enough = (const char *const[]){ "java", "-XX:+UnlockDiagnosticVMOptions",
			"-XX:-DumpPerfMapAtExit", "-XX:+PerfDisableSharedMem", "-version", NULL },
		.variables = for_jvm,
		.unwinding = UNWINDING_ALIGNED_FRAMES,
		.compiler_threads = "C[12] Compiler*",
		.quiet_ns = 300 * NS_PER_MS,
	},
	[RUNTIME_PYTHON] = {
		.title = "Python",
		.programs = { "python3" },
		.install = FROM_FORGE "python\" python=3.13",
		.cached = "tools/python/bin",
		.new_enough = (const char *const[]){ "python3", "-ISc",
			"import sys; sys.exit(sys.version_info < (3, 13))", NULL },
		.variables = for_python,
		.unwinding = UNWINDING_TRAMPOLINES,
		.quiet_ns = 50 * NS_PER_MS,
	},
};

static bool is_on_path(const char *program)
{
	g_autofree char *path = g_find_program_in_path(program);
	return path != NULL;
}

static const char *choose_cached(const struct runtime_spec *spec)
{
	if (!spec->cached)
		return NULL;
	g_autofree char *folder = home_cache_path(spec->cached);
	g_autofree char *program = g_build_filename(folder, spec->programs[0], NULL);
	SCOPED(error) struct error *planted = trust_check_way(program);
	if (planted || access(program, X_OK))
		return NULL;
	if (!is_on_path(spec->programs[0]))
		return text_intern(folder);
	SCOPED(error) struct error *too_old = NULL;
	if (spec->new_enough)
		too_old = child_run(&(struct child_spec){ .argv = spec->new_enough }, NULL);
	return too_old ? text_intern(folder) : NULL;
}

const char *runtime_cached_folder(enum runtime runtime)
{
	static bool is_chosen[RUNTIME_COUNT];
	static const char *folders[RUNTIME_COUNT];
	if (!is_chosen[runtime])
		folders[runtime] = choose_cached(&runtime_specs[runtime]);
	is_chosen[runtime] = true;
	return folders[runtime];
}

// A declaration that gives a path, or runs a self-contained program, needs nothing on the PATH.
static bool calls_on(const struct program *program, const char *name)
{
	g_autofree char *run = g_strjoinv(" ", (char **)program->run);
	g_autofree char *words = g_strjoin(" ", run, program->build, NULL);
	g_autofree char *pattern = g_strdup_printf("(^|[\\s;&|(])%s(\\s|$)", name);
	return g_regex_match_simple(pattern, words, G_REGEX_RAW, 0);
}

struct error *runtime_check(const struct program *program)
{
	const struct runtime_spec *spec = &runtime_specs[program->runtime];
	for (const char *const *name = spec->programs; *name; name++)
		if (calls_on(program, *name) && !is_on_path(*name) &&
		    !runtime_cached_folder(program->runtime))
			return error_hint(error_new(FAULT_MEASURE,
						    "%s is not installed: %s is not on the PATH",
						    spec->title, *name),
					  "install it with: %s", spec->install);
	return NULL;
}
