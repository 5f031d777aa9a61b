// Has each BENCHMARK of Catch2 call hot_path_catch2.h before it runs.
#include "../header_patch.h"

#define ASSIGNMENT "fun = Detail::BenchmarkFunction(func);"

static int open_patched(const char *path)
{
	bool may_be = strstr(basename(path), "catch") && ends_with(path, ".hpp");
	size_t size;
	char *text = may_be ? read_text(path, &size) : NULL;
	char *assignment = text ? strstr(text, ASSIGNMENT) : NULL;
	// Comments outside any namespace, in versions 2 and 3. One gives way to the #include.
	char *comment = assignment ? strstr(text, "// start catch_benchmark.hpp")
					     ?: strstr(text, "// Adapted from donated nonius code.")
				   : NULL;
	int fd = -1;
	if (comment && comment < assignment) {
		overwrite(comment, strcspn(comment, "\r\n"), "#include <hot_path_catch2.h>");
		overwrite(assignment, strlen(ASSIGNMENT), "HP_CATCH_(func)");
		fd = open_copy(text, size);
	}
	free(text);
	return fd;
}
