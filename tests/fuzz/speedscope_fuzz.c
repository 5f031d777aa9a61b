// speedscope's JSON, on through its reports.
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_report_file(data, size);
	return 0;
}
