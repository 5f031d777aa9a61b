// .NET.
#include "base/clock.h"
#include "base/text.h"
#include "runtime/dotnet/diagnostics.h"
#include "runtime/dotnet/event_notes.h"
#include "runtime/dotnet/nettrace.h"
#include "runtime/method_name.h"
#include "runtime/runtime.h"

#include <string.h>

// Collections, and what was inlined into each method, which takes the verbose level.
#define EVENTS(keywords)                                                                           \
	DOTNET_RUNTIME_PROVIDER ":" keywords ":5," DOTNET_PRIVATE_PROVIDER ":0x40000:4"

static const struct variable common_variables[] = {
	{ "DOTNET_PerfMapEnabled", "1", BLEND_DEFAULT, STAGE_NAMES },
	{ "COMPlus_PerfMapEnabled", "1", BLEND_DEFAULT, STAGE_NAMES },
	// Otherwise the dump ends at the first block of stubs.
	{ "DOTNET_PerfMapStubGranularity", "2", BLEND_DEFAULT, STAGE_NAMES },
	// A process that is killed leaves their socket and pipes in /tmp.
	{ "DOTNET_EnableDiagnostics_IPC", "0", BLEND_DEFAULT, STAGE_BOTH },
	{ "DOTNET_EnableDiagnostics_Debugger", "0", BLEND_DEFAULT, STAGE_BOTH },
	{ 0 },
};

static const struct variable variables[] = {
	// The usual delay puts off optimising for seconds, which looks like a steady state. With
	// none,
	// all the code of the start-up would be optimised first.
	{ "DOTNET_TC_CallCountingDelayMs", "5", BLEND_DEFAULT, STAGE_RUN },
	{ "DOTNET_TC_DelaySingleProcMultiplier", "1", BLEND_DEFAULT, STAGE_RUN },
	// Stock perf consults a map only for memory with no file.
	{ "DOTNET_EnableWriteXorExecute", "0", BLEND_DEFAULT, STAGE_NAMES },
	{ "DOTNET_RichDebugInfo", "1", BLEND_DEFAULT, STAGE_SAMPLE },
	{ "DOTNET_EnableEventPipe", "1", BLEND_DEFAULT, STAGE_SAMPLE },
	{ "DOTNET_EventPipeOutputStreaming", "1", BLEND_DEFAULT, STAGE_SAMPLE },
	{ "DOTNET_EventPipeOutputPath", MAPS_FOLDER "/" EVENT_NOTES_FILE, BLEND_DEFAULT,
	  STAGE_SAMPLE },
	{ "DOTNET_EventPipeConfig", EVENTS("0x11"), BLEND_DEFAULT, STAGE_SAMPLE_TIME },
	{ "DOTNET_EventPipeConfig", EVENTS("0x80000000011"), BLEND_DEFAULT,
	  STAGE_SAMPLE_ALLOCATIONS },
	// A method that ends in a call would be missing from its stacks.
	{ "DOTNET_FastTailCalls", "0", BLEND_DEFAULT, STAGE_SAMPLE_ALLOCATIONS },
	{ "DOTNET_EventPipeEnableStackwalk", "0", BLEND_DEFAULT, STAGE_SAMPLE_TIME },
	{ "DOTNET_LTTNG", "0", BLEND_DEFAULT, STAGE_BOTH },
	{ "DOTNET_NOLOGO", "1", BLEND_DEFAULT, STAGE_BUILD },
	{ "DOTNET_CLI_TELEMETRY_OPTOUT", "1", BLEND_DEFAULT, STAGE_BUILD },
	// Build servers would be killed with the build, and leave their pipes.
	{ "MSBUILDDISABLENODEREUSE", "1", BLEND_DEFAULT, STAGE_BUILD },
	{ "UseSharedCompilation", "false", BLEND_DEFAULT, STAGE_BUILD },
	{ 0 },
};

static const char *check_environment(void)
{
	if (g_strcmp0(runtime_getenv("DOTNET_PerfMapEnabled"), "3") != 0)
		return NULL;
	return "PerfMapEnabled is 3, so .NET writes a perf map but no JIT dump, and precompiled "
	       "methods go unnamed; unset it, or set it to 1 for both";
}

// instance void [Asm] Ns.Type::Method(int32)[OptimizedTier1]
static bool parse_name(const char *raw, struct method *method)
{
	if (!method_name_match("^(?:instance )?(?<result>.*?) \\[(?<module>[^][]+)\\] "
			       "(?<name>.*::.*\\))(?:\\[[\\w -]+\\])*$",
			       raw, method))
		return false;
	// Conversions are the only overloads that differ in their result alone.
	if (strstr(method->name, "::op_Implicit(") || strstr(method->name, "::op_Explicit(")) {
		g_autofree char *whole = g_strjoin(" to ", method->name, method->result, NULL);
		method->name = text_intern(whole);
	}
	method_name_replace(method, "\\b(?:class|valuetype) (?:\\[[^][]+\\])?|`\\d+", "");
	method_name_replace(method, ",(?! )", ", ");
	return true;
}

static const struct map_requests map_requests = {
	.is_possible = dotnet_is_listening,
	.start = dotnet_enable_maps,
	.stop = dotnet_disable_maps,
};

const struct runtime_spec dotnet_runtime = {
	.title = ".NET",
	.programs = { "dotnet" },
	.install = INSTALL_FROM_FORGE "dotnet\" dotnet-sdk=10",
	.cached = "tools/dotnet/lib/dotnet",
	.root_variable = "DOTNET_ROOT",
	.command_pattern = "^dotnet$",
	// A single-file app has the runtime linked in, and is known by where its JIT writes.
	.libraries = { "libcoreclr.so", "memfd:doublemapper" },
	.variables = variables,
	.common_variables = common_variables,
	.prefix = "DOTNET_",
	.older_prefix = "COMPlus_",
	.map_folder_variable = "DOTNET_PerfMapJitDumpPath",
	.build_leaves_temporary_files = true,
	.check_environment = check_environment,
	.compiler_threads = ".NET Tiered*",
	.quiet_ns = 50 * NS_PER_MS,
	.last_tier_calls = 100,
	.unwinding = UNWINDING_ALIGNED_FRAMES,
	.has_deep_stacks = true,
	.entry_function = "coreclr_execute_assembly",
	.parse_name = parse_name,
	.own_functions = "^(System\\.|Microsoft\\.|FSharp\\.Core "
			 "|libSystem\\.|libclrjit\\.|libhost)|^\\S* (HotPath[.:+]|stub[ <])",
	.collector_threads = "^\\.NET (BGC|Server GC)",
	// That level has an event for each 100 KiB, which takes about a microsecond.
	.sampling_ns_a_byte = 1e-2,
	.no_inlining_variable = "DOTNET_JitNoInline",
	.write_notes = event_notes_write,
	.lines_advice =
		".NET tells the lines of an assembly that has a portable PDB, in a process that "
		"profile-hot-path started and that ended in order",
	.map_requests = &map_requests,
	.restart_advice = "DOTNET_PerfMapEnabled=1",
};
