// Node, with its engine V8.
#include "base/clock.h"
#include "runtime/method_name.h"
#include "runtime/runtime.h"

#define MAP_FLAGS "--perf-basic-prof --interpreted-frames-native-stack"
#define KIND "^(?:JS|LazyCompile|Function|InterpretedFunction|Script|Eval):[~^+*]?'?"
#define PLACE ":(?<line>\\d{1,9})(?::\\d+)?$"

static const struct variable variables[] = {
	{ "NODE_OPTIONS", MAP_FLAGS, BLEND_FLAGS, STAGE_RUN },
	{ "NODE_PATH", NULL, BLEND_LAST, STAGE_BOTH },
	{ 0 },
};

// JS:*get size /src/my list.js:12:3
static bool parse_name(const char *raw, struct method *method)
{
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
	.quiet_ns = 200 * NS_PER_MS,
	.entry_function = "node::Start(int, char**)",
	.parse_name = parse_name,
	.restart_advice = "node " MAP_FLAGS,
};
