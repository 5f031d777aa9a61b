// Go. Its code is compiled ahead of time, so it needs no warm-up and no perf map.
#include "base/text.h"
#include "runtime/method_name.h"
#include "runtime/runtime.h"

// As the adapter's notes spell them: go::example.com/queue.(*Queue).Take, or go::std
// sync.(*Mutex).Lock
static bool parse_name(const char *raw, struct method *method)
{
	if (!method_name_match("^go::(?:(?<module>std) )?(?<name>.+)$", raw, method))
		return false;
	method->module = text_intern(method->module ? "[go]" : "");
	method->origin = ORIGIN_NATIVE;
	return true;
}

const struct runtime_spec go_runtime = {
	.title = "Go",
	.programs = { "go" },
	.install = "sudo apt-get install golang-go",
	.cached = "tools/go/bin",
	.unwinding = UNWINDING_GOROUTINES,
	.entry_function = "runtime.goexit.abi0",
	.parse_name = parse_name,
	.own_functions = "^\\[go\\] ",
	.collector =
		"^\\S* runtime\\.(gc(BgMarkWorker|AssistAlloc|Start|Drain)|bgsweep|bgscavenge)",
	.allocator = "^\\S* runtime\\.mallocgc",
	.refusals = { [PROFILE_WALL] =
			      "only the loop of a suite's benchmark can poll its goroutines",
		      [PROFILE_ALLOCATIONS] =
			      "only the loop of a suite's benchmark can read its heap profile" },
	.adapter_samples = true,
};
