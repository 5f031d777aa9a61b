// The search of a scenario file for repeated keys, whatever its line ends.
#include "support.h"

#include "bench/project/repeated_keys.h"

static char *warnings_of(const char *source)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	repeated_keys_report(source, "cases.lua", out);
	fclose(out);
	return text;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *source = fuzz_text(data, size), *warnings = warnings_of(source);
	if (strchr(source, '\r'))
		return 0;
	// A string that is taken for a key is quoted with its line ends.
	g_autofree char *again = warnings_of(g_strdelimit(source, "\n", '\r'));
	fuzz_require(g_str_equal(warnings, g_strdelimit(again, "\r", '\n')));
	return 0;
}
