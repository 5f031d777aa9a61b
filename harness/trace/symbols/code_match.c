#include "trace/symbols/code_match.h"

#include <capstone.h>
#include <string.h>

#define WORD 8
#define DEEPEST_POINTER 64
#define UNKNOWN_SIZE 0

struct match {
	const struct layout *const *layouts;
	const struct item *const *functions;
	csh decoder;
	GHashTable *entered; // "BASE HEAD" addresses of data, since pointers may form a cycle
	unsigned depth;
};

// An address on each side.
struct place {
	uint64_t at[SIDES];
};

static bool same_place(struct match *match, struct place place, size_t size);

static struct place moved_by(struct place place, uint64_t bytes)
{
	return (struct place){ { place.at[BASE] + bytes, place.at[HEAD] + bytes } };
}

static const uint8_t *bytes_at(const struct layout *layout, uint64_t address, uint64_t size)
{
	const struct section *section = layout_section_at(layout, address);
	if (!section || !section->bytes || size > section->span.end - address)
		return NULL;
	return section->bytes + (address - section->span.start);
}

// Where a file is loaded as it is, nothing marks a number as an address.
static bool may_be_address(const struct match *match, struct place number)
{
	return layout_is_fixed(match->layouts[BASE]) &&
	       layout_section_at(match->layouts[BASE], number.at[BASE]);
}

static bool same_relocation(struct match *match, const struct relocation *base,
			    const struct relocation *head)
{
	if (!base || !head || base->type != head->type || strcmp(base->symbol, head->symbol) != 0)
		return false;
	if (!*base->symbol)
		return same_place(match, (struct place){ { base->addend, head->addend } },
				  UNKNOWN_SIZE);
	// A library reaches its own exported variables by name too.
	const struct item *own[] = { layout_item_named(match->layouts[BASE], base->symbol),
				     layout_item_named(match->layouts[HEAD], head->symbol) };
	if (base->addend != head->addend || !own[BASE] != !own[HEAD])
		return false;
	return !own[BASE] ||
	       same_place(match, (struct place){ { own[BASE]->span.start, own[HEAD]->span.start } },
			  UNKNOWN_SIZE);
}

static bool same_contents(struct match *match, struct place start, uint64_t size)
{
	const uint8_t *base = bytes_at(match->layouts[BASE], start.at[BASE], size);
	const uint8_t *head = bytes_at(match->layouts[HEAD], start.at[HEAD], size);
	if (!base || !head)
		return false;
	for (uint64_t done = 0, step; done < size; done += step) {
		struct place place = moved_by(start, done), word = { 0 };
		step = place.at[BASE] % WORD || size - done < WORD ? 1 : WORD;
		memcpy(&word.at[BASE], base + done, step);
		memcpy(&word.at[HEAD], head + done, step);
		const struct relocation *relocations[SIDES];
		for (int side = 0; side < SIDES; side++)
			relocations[side] =
				layout_relocation_at(match->layouts[side], place.at[side]);
		bool same = word.at[BASE] == word.at[HEAD];
		if (relocations[BASE] || relocations[HEAD])
			same = same_relocation(match, relocations[BASE], relocations[HEAD]);
		else if (may_be_address(match, word))
			same = same_place(match, word, UNKNOWN_SIZE);
		if (!same)
			return false;
	}
	return true;
}

static bool same_data(struct match *match, struct place start, uint64_t size)
{
	if (!g_hash_table_add(match->entered,
			      g_strdup_printf("%lx %lx %lx", start.at[BASE], start.at[HEAD], size)))
		return true;
	bool same = ++match->depth < DEEPEST_POINTER && same_contents(match, start, size);
	match->depth--;
	return same;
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

// A switch's table holds distances from itself to the function's branches. Gives how many lead to
// the same branch on both sides, or -1 if one does not.
static int matching_branches(struct match *match, struct place table)
{
	for (int count = 0;; count++) {
		struct place branch;
		int in_code = 0;
		for (int side = 0; side < SIDES; side++) {
			const struct layout *layout = match->layouts[side];
			int32_t distance = 0;
			const uint8_t *entry = bytes_at(
				layout, table.at[side] + count * sizeof distance, sizeof distance);
			if (entry)
				memcpy(&distance, entry, sizeof distance);
			branch.at[side] = table.at[side] + distance;
			const struct item *item = layout_item_at(layout, branch.at[side]);
			// The prefix takes in a part that the compiler split off: NAME.cold.
			in_code += entry && item &&
				   g_str_has_prefix(item->name, match->functions[side]->name);
		}
		if (!in_code)
			return count;
		if (in_code != SIDES || !same_place(match, branch, UNKNOWN_SIZE))
			return -1;
	}
}

// A literal has no symbol to give its size. So all that follows it is compared, up to the next
// symbol: that may find a difference too many, but misses none.
static bool same_literal(struct match *match, struct place place,
			 const struct section *const sections[SIDES])
{
	int branches = matching_branches(match, place);
	if (branches < 0 || branches > 2)
		return branches > 0;
	uint64_t size = UINT64_MAX;
	for (int side = 0; side < SIDES; side++) {
		uint64_t end = layout_gap_end(match->layouts[side], sections[side], place.at[side]);
		size = MIN(size, end - place.at[side]);
	}
	return same_data(match, place, size);
}

// `size` is how much is read there, where an instruction says so.
static bool same_place(struct match *match, struct place place, size_t size)
{
	const struct section *sections[SIDES];
	const struct item *items[SIDES];
	for (int side = 0; side < SIDES; side++) {
		sections[side] = layout_section_at(match->layouts[side], place.at[side]);
		items[side] = layout_item_at(match->layouts[side], place.at[side]);
	}
	if (!sections[BASE] || !sections[HEAD] || !items[BASE] != !items[HEAD] ||
	    strcmp(sections[BASE]->name, sections[HEAD]->name) != 0)
		return false;

	if (items[BASE]) {
		struct place start = { { items[BASE]->span.start, items[HEAD]->span.start } };
		if (strcmp(items[BASE]->name, items[HEAD]->name) != 0 ||
		    place.at[BASE] - start.at[BASE] != place.at[HEAD] - start.at[HEAD])
			return false;
		if (sections[BASE]->is_code)
			return true;
		uint64_t length = items[BASE]->span.end - start.at[BASE];
		return length == items[HEAD]->span.end - start.at[HEAD] &&
		       (!sections[BASE]->bytes || same_data(match, start, length));
	}
	if (sections[BASE]->is_code) {
		struct place slot = { { slot_of_stub(match->layouts[BASE], place.at[BASE]),
					slot_of_stub(match->layouts[HEAD], place.at[HEAD]) } };
		return slot.at[BASE] && slot.at[HEAD] && same_data(match, slot, WORD);
	}
	return size == UNKNOWN_SIZE ? same_literal(match, place, sections)
				    : same_data(match, place, size);
}

static bool same_operand(struct match *match, cs_insn *const pair[SIDES], int index)
{
	const cs_x86_op *base = &pair[BASE]->detail->x86.operands[index];
	const cs_x86_op *head = &pair[HEAD]->detail->x86.operands[index];
	if (base->type != head->type)
		return false;
	struct place number;
	if (base->type == X86_OP_IMM) {
		number = (struct place){ { base->imm, head->imm } };
		if (cs_insn_group(match->decoder, pair[BASE], CS_GRP_BRANCH_RELATIVE))
			return same_place(match, number, UNKNOWN_SIZE);
		// An immediate that differs may be an address that moved, but may also be a bound.
		return base->imm == head->imm &&
		       (!may_be_address(match, number) || same_place(match, number, UNKNOWN_SIZE));
	}
	if (base->type != X86_OP_MEM)
		return true;
	number = (struct place){ { base->mem.disp, head->mem.disp } };
	if (base->mem.base != X86_REG_RIP)
		return may_be_address(match, number) ? same_place(match, number, UNKNOWN_SIZE)
						     : base->mem.disp == head->mem.disp;
	for (int side = 0; side < SIDES; side++)
		number.at[side] += pair[side]->address + pair[side]->size;
	return same_place(match, number, pair[BASE]->id == X86_INS_LEA ? UNKNOWN_SIZE : base->size);
}

// An instruction's bytes, with those of a displacement or a branch's distance set to zero.
static void blank_address(const struct match *match, const cs_insn *instruction, uint8_t *bytes)
{
	const cs_x86 *detail = &instruction->detail->x86;
	memcpy(bytes, instruction->bytes, instruction->size);
	size_t start = detail->encoding.disp_offset;
	if (cs_insn_group(match->decoder, instruction, CS_GRP_BRANCH_RELATIVE))
		start = detail->encoding.imm_offset;
	else if (detail->disp == (int8_t)detail->disp)
		return;
	// Not the size that Capstone 4 gives, which is wrong after an operand-size prefix.
	if (start && start + sizeof(int32_t) <= instruction->size)
		memset(bytes + start, 0, sizeof(int32_t));
}

static bool same_instruction(struct match *match, cs_insn *const pair[SIDES])
{
	uint8_t bytes[SIDES][sizeof pair[BASE]->bytes];
	for (int side = 0; side < SIDES; side++)
		blank_address(match, pair[side], bytes[side]);
	int operands = pair[BASE]->detail->x86.op_count;
	if (pair[BASE]->size != pair[HEAD]->size || operands != pair[HEAD]->detail->x86.op_count ||
	    memcmp(bytes[BASE], bytes[HEAD], pair[BASE]->size) != 0)
		return false;
	for (int i = 0; i < operands; i++)
		if (!same_operand(match, pair, i))
			return false;
	return true;
}

static bool same_instructions(struct match *match, cs_insn *const pair[SIDES])
{
	const uint8_t *code[SIDES];
	size_t left[SIDES];
	uint64_t address[SIDES];
	for (int side = 0; side < SIDES; side++) {
		address[side] = match->functions[side]->span.start;
		left[side] = match->functions[side]->span.end - address[side];
		code[side] = bytes_at(match->layouts[side], address[side], left[side]);
		if (!code[side] || !layout_is_x86_64(match->layouts[side]))
			return false;
	}
	while (left[BASE] && left[BASE] == left[HEAD]) {
		for (int side = 0; side < SIDES; side++)
			if (!cs_disasm_iter(match->decoder, &code[side], &left[side],
					    &address[side], pair[side]))
				return false;
		if (!same_instruction(match, pair))
			return false;
	}
	return left[BASE] == left[HEAD];
}

bool code_match(const struct layout *const layouts[SIDES],
		const struct item *const functions[SIDES])
{
	struct match match = { .layouts = layouts, .functions = functions };
	if (cs_open(CS_ARCH_X86, CS_MODE_64, &match.decoder))
		return false;
	cs_option(match.decoder, CS_OPT_DETAIL, CS_OPT_ON);
	match.entered = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	cs_insn *pair[SIDES] = { cs_malloc(match.decoder), cs_malloc(match.decoder) };
	bool same = same_instructions(&match, pair);
	for (int side = 0; side < SIDES; side++)
		cs_free(pair[side], 1);
	g_hash_table_unref(match.entered);
	cs_close(&match.decoder);
	return same;
}
