// A binary: its symbols, unwind tables, lines and instructions.
#include "support.h"

#include "trace/symbols/binary.h"
#include "trace/symbols/code_digest.h"
#include "trace/symbols/loaded_bytes.h"

#include <fcntl.h>

#define MOST_OFFSETS 1024
#define STACK_START 0x7000
#define STACK_WORDS 64

static void step(const struct frame_rule *rule)
{
	uint64_t stack[STACK_WORDS];
	struct frame_state state = { .stack = (const uint8_t *)stack,
				     .stack_start = STACK_START,
				     .stack_size = sizeof stack };
	for (size_t i = 0; i < STACK_WORDS; i++)
		stack[i] = STACK_START + 8 * (i + 2);
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		state.registers[i] = STACK_START + 8 * i;
	bool has_caller = frame_rule_step(rule, &state);
	fuzz_require(!has_caller || !frame_rule_is_entry(rule));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_byte_array_unref(loaded_bytes(data, size));
	const char *path = fuzz_write("program", data, size);
	struct binary *binary = binary_open(open(path, O_RDONLY), path);
	if (!binary)
		return 0;
	struct layout *layout = binary_layout(binary);
	const struct item *last = NULL;
	for (uint64_t offset = 0; offset < MOST_OFFSETS; offset += 7) {
		struct symbol *symbol = symbol_new();
		binary_describe(binary, offset, "program", symbol);
		fuzz_require(symbol->frames->len);
		symbol_free(symbol);
		const struct frame_rule *rule = binary_rule(binary, offset);
		if (rule)
			step(rule);
		const struct item *item = layout_item_at(layout, binary_address(binary, offset));
		if (item && item != last)
			code_digest_of(layout, item, &(struct code_digest){ 0 });
		last = item;
	}
	layout_free(layout);
	binary_close(binary);
	return 0;
}
