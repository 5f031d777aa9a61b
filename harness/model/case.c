#include "model/case.h"

#include <string.h>

const char *const runtime_names[RUNTIME_COUNT] = {
	[RUNTIME_NATIVE] = "native", [RUNTIME_DOTNET] = "dotnet", [RUNTIME_NODE] = "node",
	[RUNTIME_JVM] = "jvm",	     [RUNTIME_PYTHON] = "python",
};

const struct param *case_param(const struct bench_case *bench_case, const char *name)
{
	for (size_t i = 0; i < bench_case->param_count; i++)
		if (!strcmp(bench_case->params[i].name, name))
			return &bench_case->params[i];
	return NULL;
}
