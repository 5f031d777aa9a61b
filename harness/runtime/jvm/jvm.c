// The HotSpot JVM.
#include "base/clock.h"
#include "runtime/jvm/attach.h"
#include "runtime/method_name.h"
#include "runtime/runtime.h"

static const struct variable variables[] = {
	{ "JAVA_TOOL_OPTIONS",
	  "-XX:+UnlockDiagnosticVMOptions -XX:+PreserveFramePointer -XX:+DumpPerfMapAtExit "
	  // The operation runs once, and has no name of its own until its loop is compiled.
	  "-XX:Tier3BackEdgeThreshold=1000",
	  BLEND_FLAGS, STAGE_NAMES },
	{ "JAVA_TOOL_OPTIONS", "-agentpath:<hot-path-jvm-agent.so>", BLEND_FLAGS, STAGE_SAMPLE },
	// A process that is killed leaves that memory's file in /tmp.
	{ "JAVA_TOOL_OPTIONS", "-XX:+PerfDisableSharedMem", BLEND_FLAGS, STAGE_BOTH },
	{ 0 },
};

// int pkg.Type.method(java.lang.String, int)
static bool parse_name(const char *raw, struct method *method)
{
	if (!method_name_match("^[^\\s(:]+ (?<name>[^\\s(:]+\\.[^\\s(:]+\\(.*\\))$", raw, method))
		return false;
	method_name_replace(method, "(?<=[( ])java\\.lang\\.(?=[A-Z])", "");
	return true;
}

static struct error *check_frame_pointers(const struct process_view *view)
{
	bool keeps = false;
	TRY(error_wrap(jvm_keeps_frame_pointers(view, &keeps), "process %d", view->pid));
	if (keeps)
		return NULL;
	return error_hint(error_new(FAULT_MEASURE,
				    "the Java stacks of process %d will lack their callers",
				    view->pid),
			  "restart it with -XX:+PreserveFramePointer");
}

static const struct map_requests map_requests = {
	.is_possible = jvm_can_attach,
	.start = jvm_write_map,
	.check_stacks = check_frame_pointers,
};

const struct runtime_spec jvm_runtime = {
	.title = "the JDK",
	.programs = { "java", "javac" },
	.install = "sudo apt-get install default-jdk-headless",
	.cached = "tools/jvm/bin",
	.new_enough = (const char *const[]){ "java", "-XX:+UnlockDiagnosticVMOptions",
					     "-XX:-DumpPerfMapAtExit", "-XX:+PerfDisableSharedMem",
					     "-version", NULL },
	.command_pattern = "^java$",
	.libraries = { "libjvm.so" },
	.variables = variables,
	.compiler_threads = "C[12] Compiler*",
	.quiet_ns = 200 * NS_PER_MS,
	.last_tier_calls = 20000,
	.unwinding = UNWINDING_ALIGNED_FRAMES,
	.has_deep_stacks = true,
	.entry_function = "JavaMain",
	.parse_name = parse_name,
	.own_functions =
		"^\\S* "
		"((java|javax|jdk|sun|kotlin|scala)\\.|HotPath[.$]|Interpreter$|StubRoutines)"
		// The class that the JVM makes to call a lambda has no source.
		"|\\$\\$Lambda",
	.collector =
		"^libjvm\\.so (VM_\\w*(Collect|GC)\\w*::doit|\\w*CollectedHeap::(do_)?collect)",
	.allocator = "^libjvm\\.so (MemAllocator::|OptoRuntime::(multi)?new|Runtime1::new_)|^\\S* "
		     "_new_(instance|array)",
	.collector_threads = "^(GC Thread#|G1 |Z(Driver|Worker|Director)|Shenandoah )",
	.lines_advice =
		"the JVM tells the lines of the code that it has compiled, in a process that "
		"profile-hot-path started",
	.map_requests = &map_requests,
	.restart_advice = "-XX:+PreserveFramePointer, and without -XX:+DisableAttachMechanism",
};
