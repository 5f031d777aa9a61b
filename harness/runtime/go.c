// Go. Its code is compiled ahead of time, so it needs no warm-up and no perf map.
#include "runtime/runtime.h"

const struct runtime_spec go_runtime = {
	.title = "Go",
	.programs = { "go" },
	.install = "sudo apt-get install golang-go",
	.cached = "tools/go/bin",
	.unwinding = UNWINDING_GOROUTINES,
	.entry_function = "runtime.goexit.abi0",
	.collector =
		"^\\S* runtime\\.(gc(BgMarkWorker|AssistAlloc|Start|Drain)|bgsweep|bgscavenge)",
	.allocator = "^\\S* runtime\\.mallocgc",
	.refusals = { [PROFILE_WALL] =
			      "a goroutine that waits leaves its thread, and its stack with it",
		      [PROFILE_ALLOCATIONS] = "it allocates without malloc" },
};
