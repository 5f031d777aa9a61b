// A line from a worker.
#include "support.h"

#include "bench/worker/protocol.h"

#include <math.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autofree char *line = fuzz_text(data, size);
	const char *end = line + strlen(line);
	struct message message;
	if (!fuzz_passes(protocol_parse(line, &message)))
		return 0;
	fuzz_require(g_str_has_prefix(line, protocol_word(message.kind)));
	fuzz_require(message.data >= line && message.data + message.size <= end);
	if (message.kind == MESSAGE_DONE)
		fuzz_require(message.batch.elapsed_ns >= 0 && !isless(message.batch.cpu_ns, 0));
	return 0;
}
