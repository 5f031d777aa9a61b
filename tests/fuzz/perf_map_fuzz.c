// A perf map, which gives the same names however it was saved.
#include "support.h"

#include "trace/symbols/generated.h"

static struct generated *load(const char *text, size_t size)
{
	struct generated *generated;
	fuzz_write("perf-1.map", text, size);
	fuzz_require(!generated_load(fuzz_folder(), 1, &generated));
	return generated;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	// UTF-16 is refused.
	if (size && data[0] >= 0xfe)
		return 0;
	g_autoptr(GString) saved = g_string_new("\uFEFF");
	for (size_t i = 0; i < size; i++)
		g_string_append_len(saved, data[i] == '\n' ? " \r\n" : (const char *)data + i,
				    data[i] == '\n' ? 3 : 1);
	g_string_append(saved, "\r\n");
	struct generated *plain = load((const char *)data, size);
	struct generated *resaved = load(saved->str, saved->len);
	for (const char *line = saved->str + strlen("\uFEFF"); line;
	     line = strchr(line + 1, '\n')) {
		uint64_t address = g_ascii_strtoull(line, NULL, 16);
		const struct method *one = generated_find(plain, address, 0);
		const struct method *other = generated_find(resaved, address, 0);
		fuzz_require(one && other ? one->name == other->name : one == other);
	}
	generated_free(plain);
	generated_free(resaved);
	return 0;
}
