// CPython.
#include "base/clock.h"
#include "runtime/method_name.h"
#include "runtime/runtime.h"

static const struct variable variables[] = {
	{ "PYTHONPERFSUPPORT", "1", BLEND_DEFAULT, STAGE_NAMES },
	{ "LD_PRELOAD", "<hot-path-python.so>", BLEND_LAST, STAGE_SAMPLE },
	{ "PYTHONDONTWRITEBYTECODE", "1", BLEND_DEFAULT, STAGE_RUN },
	{ "PYTHONPATH", NULL, BLEND_LAST, STAGE_BOTH },
	{ 0 },
};

// py::Parser.feed:/src/parser.py
static bool parse_name(const char *raw, struct method *method)
{
	if (!method_name_match("^py::(?<name>[^:]+):(?<file>.*)$", raw, method))
		return false;
	method->origin = ORIGIN_INTERPRETED;
	return true;
}

const struct runtime_spec python_runtime = {
	.title = "Python",
	.programs = { "python3" },
	.install = INSTALL_FROM_FORGE "python\" python=3.13",
	.cached = "tools/python/bin",
	.new_enough =
		(const char *const[]){ "python3", "-ISc",
				       "import sys; sys.exit(sys.version_info < (3, 13))", NULL },
	.command_pattern = "^python[0-9.]*$",
	.libraries = { "python3*", "libpython3*" },
	.variables = variables,
	.quiet_ns = 3 * NS_PER_MS,
	.only_interprets = true,
	.hash_seed_variable = "PYTHONHASHSEED",
	.unwinding = UNWINDING_TRAMPOLINES,
	.entry_function = "Py_RunMain",
	.parse_name = parse_name,
	.interpreter_advice = "use CPython 3.12 or later, without -E, -I or PYTHONPERFSUPPORT=0",
	.names_slow_calls = true,
	.interpreter_loop = "_PyEval_EvalFrameDefault",
	.malloc_variable = "PYTHONMALLOC",
	.lines_advice = "Python's own are read in the loop of a worker or a suite, if that starts "
			"no threads or processes",
	.restart_advice = "PYTHONPERFSUPPORT=1 (Python 3.12 or later)",
};
