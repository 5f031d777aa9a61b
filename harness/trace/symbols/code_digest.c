#include "trace/symbols/code_digest.h"

#include <capstone.h>
#include <glib.h>
#include <string.h>

#define WORD 8
#define DEEPEST_POINTER 4
#define UNKNOWN_SIZE 0
#define FNV_START 0xcbf29ce484222325
#define FNV_PRIME 0x100000001b3

struct walk {
	const struct layout *layout;
	const struct item *function;
	struct code_digest *digest;
	bool is_go;
	GHashTable *entered; // the set of the variables so far, since pointers may form a cycle
	unsigned depth;
};

static void add_place(struct walk *walk, uint64_t *sum, uint64_t address, size_t size);

static void add_bytes(uint64_t *sum, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		*sum = (*sum ^ ((const uint8_t *)bytes)[i]) * FNV_PRIME;
}

uint64_t code_digest_bytes(const void *bytes, size_t size)
{
	uint64_t sum = FNV_START;
	add_bytes(&sum, bytes, size);
	return sum;
}

static void add_name(uint64_t *sum, const char *name, uint64_t offset)
{
	add_bytes(sum, name, strlen(name) + 1);
	add_bytes(sum, &offset, sizeof offset);
}

static const uint8_t *bytes_at(const struct layout *layout, uint64_t address, uint64_t size)
{
	const struct section *section = layout_section_at(layout, address);
	if (!section || !section->bytes || size > section->span.end - address)
		return NULL;
	return section->bytes + (address - section->span.start);
}

// Where a file is loaded as it is, nothing marks a number as an address.
static bool may_be_address(const struct walk *walk, uint64_t number)
{
	const struct section *section = layout_section_at(walk->layout, number);
	const struct item *item = layout_item_at(walk->layout, number);
	return layout_is_fixed(walk->layout) && section &&
	       (!section->is_code || (item && item->span.start == number));
}

static void add_contents(struct walk *walk, uint64_t *sum, uint64_t start, uint64_t size)
{
	const uint8_t *bytes = bytes_at(walk->layout, start, size);
	walk->depth++;
	for (uint64_t done = 0, step; bytes && done < size; done += step) {
		uint64_t word = 0;
		step = (start + done) % WORD || size - done < WORD ? 1 : WORD;
		memcpy(&word, bytes + done, step);
		const struct relocation *relocation =
			layout_relocation_at(walk->layout, start + done);
		if (relocation && *relocation->symbol) {
			// A library reaches its own exported variables by name too.
			const struct item *own =
				layout_item_named(walk->layout, relocation->symbol);
			add_name(sum, relocation->symbol, relocation->addend);
			if (own)
				add_place(walk, sum, own->span.start, UNKNOWN_SIZE);
		} else if (relocation || may_be_address(walk, word)) {
			add_place(walk, sum, relocation ? relocation->addend : word, UNKNOWN_SIZE);
		} else {
			add_bytes(sum, &word, step);
		}
	}
	walk->depth--;
}

// The slot that a stub of the procedure linkage table jumps through, or 0.
static uint64_t slot_of_stub(const struct layout *layout, uint64_t address)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa }, bnd = 0xf2,
			     jump[] = { 0xff, 0x25 };
	const uint8_t *code = bytes_at(layout, address, sizeof endbr64 + 1);
	if (code && !memcmp(code, endbr64, sizeof endbr64))
		address += sizeof endbr64 + (code[sizeof endbr64] == bnd);
	int32_t displacement;
	code = bytes_at(layout, address, sizeof jump + sizeof displacement);
	if (!code || memcmp(code, jump, sizeof jump) != 0)
		return 0;
	memcpy(&displacement, code + sizeof jump, sizeof displacement);
	return address + sizeof jump + sizeof displacement + displacement;
}

// A switch's table holds its branches' addresses, or their distances from itself. Gives whether
// it has any entry of that width.
static bool add_branches(struct walk *walk, uint64_t table, size_t width)
{
	uint64_t at = table;
	for (const uint8_t *entry; (entry = bytes_at(walk->layout, at, width)); at += width) {
		uint64_t branch = 0;
		memcpy(&branch, entry, width);
		branch = width == WORD ? branch : table + (int32_t)branch;
		if (layout_item_at(walk->layout, branch) != walk->function)
			break;
		add_name(&walk->digest->data, "", branch - walk->function->span.start);
	}
	return at > table;
}

// No symbol gives its size. Go's strings have no end mark either.
static void add_literal(struct walk *walk, const struct section *section, uint64_t address)
{
	const char *text = (const char *)bytes_at(walk->layout, address, 1);
	if (!add_branches(walk, address, WORD) && !add_branches(walk, address, sizeof(int32_t)) &&
	    text && !walk->is_go)
		add_bytes(&walk->digest->data, text, strnlen(text, section->span.end - address));
}

// `sum` gets its name. `size` is how much is read there, where an instruction says so.
static void add_place(struct walk *walk, uint64_t *sum, uint64_t address, size_t size)
{
	const struct section *section = layout_section_at(walk->layout, address);
	const struct item *item = layout_item_at(walk->layout, address);
	if (item)
		add_name(sum, item->name, address - item->span.start);
	if (!section || walk->depth == DEEPEST_POINTER || (item && section->is_code))
		return;
	// The tables that Go's linker makes for its runtime describe the layout itself.
	if (item && walk->is_go && g_str_has_prefix(item->name, "runtime."))
		return;
	if (section->is_code)
		add_contents(walk, sum, slot_of_stub(walk->layout, address), WORD);
	else if (item && g_hash_table_add(walk->entered, (void *)item))
		add_contents(walk, &walk->digest->data, item->span.start,
			     item->span.end - item->span.start);
	else if (!item && size == UNKNOWN_SIZE)
		add_literal(walk, section, address);
	else if (!item)
		add_contents(walk, sum, address, size);
}

static void add_instruction(struct walk *walk, csh decoder, const cs_insn *instruction)
{
	uint64_t *sum = &walk->digest->instructions;
	const cs_x86 *detail = &instruction->detail->x86;
	bool is_branch = cs_insn_group(decoder, instruction, CS_GRP_BRANCH_RELATIVE);
	add_name(sum, instruction->mnemonic, detail->op_count);
	for (const cs_x86_op *one = detail->operands; one < detail->operands + detail->op_count;
	     one++) {
		bool is_memory = one->type == X86_OP_MEM;
		uint64_t number = is_memory		    ? one->mem.disp
				  : one->type == X86_OP_IMM ? one->imm
							    : one->reg;
		add_name(sum, "", one->type << 8 | one->size);
		if (is_memory)
			add_bytes(sum,
				  (int[]){ one->mem.segment, one->mem.base, one->mem.index,
					   one->mem.scale },
				  4 * sizeof(int));
		if (is_memory && one->mem.base == X86_REG_RIP)
			add_place(walk, sum, number + instruction->address + instruction->size,
				  instruction->id == X86_INS_LEA ? UNKNOWN_SIZE : one->size);
		else if (is_branch || (!walk->is_go && may_be_address(walk, number)))
			add_place(walk, sum, number, UNKNOWN_SIZE);
		else
			add_name(sum, "", number);
	}
}

bool code_digest_of(const struct layout *layout, const struct item *function,
		    struct code_digest *digest)
{
	uint64_t address = function->span.start;
	size_t left = function->span.end - address;
	const uint8_t *code = bytes_at(layout, address, left);
	csh decoder;
	if (!code || !layout_is_x86_64(layout) || cs_open(CS_ARCH_X86, CS_MODE_64, &decoder))
		return false;
	cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON);
	*digest = (struct code_digest){ FNV_START, FNV_START };
	g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
	struct walk walk = { layout, function, digest, layout_item_named(layout, "runtime.main"),
			     .entered = entered };
	cs_insn *instruction = cs_malloc(decoder);
	while (cs_disasm_iter(decoder, &code, &left, &address, instruction))
		add_instruction(&walk, decoder, instruction);
	cs_free(instruction, 1);
	cs_close(&decoder);
	return !left;
}
