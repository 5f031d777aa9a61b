// Node, with its engine V8.
#include "base/clock.h"
#include "runtime/method_name.h"
#include "runtime/node/v8_lines.h"
#include "runtime/runtime.h"

#define MAP_FLAGS "--perf-basic-prof --interpreted-frames-native-stack"
#define KIND "^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):[~^+*]?'?"
#define PLACE ":(?<line>\\d{1,9})(?::-?\\d+)?$"

static const struct variable variables[] = {
	{ "NODE_OPTIONS", MAP_FLAGS, BLEND_FLAGS, STAGE_NAMES },
	{ "NODE_OPTIONS", "--perf-prof", BLEND_FLAGS, STAGE_SAMPLE_TIME },
	{ "NODE_OPTIONS", "--require=<bindings/hot_path_sampled.js>", BLEND_FLAGS, STAGE_SAMPLE },
	{ "NODE_PATH", NULL, BLEND_LAST, STAGE_BOTH },
	{ 0 },
};

// JS:*get size /src/my list.js:12:3
static bool parse_name(const char *raw, struct method *method)
{
	// Before Node 24, a regular expression's code was called RegExp:SOURCE.
	if (method_name_match("^RegExp\\.[<>] src: '(?<name>.*?)(?:' flags: '\\w*')?$", raw,
			      method)) {
		method_name_replace(method, "^", "RegExp:");
		return true;
	}
	return method_name_match(KIND "(?<name>.*?) (?:file://(?=/)|(?=/|node:))(?<file>.*?)" PLACE,
				 raw, method) ||
	       method_name_match(KIND "(?<name>.*) (?<file>\\S*?)" PLACE, raw, method);
}

const struct runtime_spec node_runtime = {
	.title = "Node",
	.programs = { "node" },
	.install = "sudo apt-get install nodejs",
	.cached = "tools/node/bin",
	.new_enough =
		(const char *const[]){ "node", "-e",
				       "process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)",
				       NULL },
	.command_pattern = "^(node|nodejs|npm|npx)$",
	.libraries = { "node", "nodejs", "libnode.so*" },
	.variables = variables,
	.quiet_ns = 150 * NS_PER_MS,
	.has_deep_stacks = true,
	.entry_function = "node::Start(int, char**)",
	.parse_name = parse_name,
	.own_functions = "^\\S* (Builtin:|Builtins_|BytecodeHandler:|RegExp:)|^hot_path ",
	.collector = " v8::internal::(Heap::(CollectGarbage|PerformGarbageCollection)\\(|"
		     "(Scavenger(Collector)?|ConcurrentMarking|IncrementalMarking|"
		     "MarkCompactCollector|Sweeper|ArrayBufferSweeper)::)",
	.allocator = " (v8::internal::(Runtime_AllocateIn|(Heap(Allocator)?|Factory(Base<.*>)?)::"
		     "Allocate)|"
		     "Builtins?[_:]Allocate)",
	.write_notes = v8_lines_write,
	.lines_advice = "Node tells the lines of the code that it has compiled, in a process that "
			"profile-hot-path started",
	.restart_advice = "node " MAP_FLAGS,
};
