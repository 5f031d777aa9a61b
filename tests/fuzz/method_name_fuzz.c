// The names that runtimes and linkers give to code.
#include "support.h"

#include "runtime/method_name.h"
#include "trace/symbols/symbol.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *raw = fuzz_text(data, size);
	struct method method = method_name_parse(raw);
	fuzz_require(method.name && (!method.file || method.module));
	fuzz_require(symbol_readable_name(raw));
	return 0;
}
