#include "trace/symbols/machine_code.h"

#include <capstone.h>
#include <string.h>

#if defined(__x86_64__)
#define ARCHITECTURE CS_ARCH_X86, CS_MODE_64
#else
#define ARCHITECTURE CS_ARCH_ARM64, CS_MODE_ARM
#endif

// A prologue may follow a test for an early return.
#define LONGEST_PROLOGUE 256

#if defined(__x86_64__)
// Capstone lacks many vector instructions, but their VEX and EVEX forms tell their length (Intel's
// manual, volume 2, sections 2.3 and 2.7). Without that, all that follows one would be misread.
static size_t unknown_length(const uint8_t *at, size_t left)
{
	size_t prefix = at[0] == 0xc5 ? 2 : at[0] == 0xc4 ? 3 : at[0] == 0x62 ? 4 : 0;
	if (!prefix || left < prefix + 3)
		return 1;
	unsigned map = prefix == 2 ? 1 : at[1] & 7, opcode = at[prefix];
	unsigned mode = at[prefix + 1] >> 6, base = at[prefix + 1] & 7;
	bool has_index = mode != 3 && base == 4;
	if (has_index)
		base = at[prefix + 2] & 7;
	size_t displacement = mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;
	bool has_immediate = map == 3 || (map == 1 && ((opcode >= 0x70 && opcode <= 0x73) ||
						       (opcode >= 0xc2 && opcode <= 0xc6)));
	return MIN(prefix + 2 + has_index + displacement + has_immediate, left);
}

static uint64_t last_immediate(const cs_insn *decoded)
{
	const cs_x86 *x86 = &decoded->detail->x86;
	return x86->op_count == 1 && x86->operands[0].type == X86_OP_IMM ? x86->operands[0].imm : 0;
}
#else
static size_t unknown_length(G_GNUC_UNUSED const uint8_t *at, size_t left)
{
	return MIN(4, left);
}

static uint64_t last_immediate(const cs_insn *decoded)
{
	const cs_arm64 *arm = &decoded->detail->arm64;
	const cs_arm64_op *last = arm->op_count ? &arm->operands[arm->op_count - 1] : NULL;
	return last && last->type == ARM64_OP_IMM ? last->imm : 0;
}
#endif

static void skip_unknown(struct machine_code *code, struct instruction *instruction)
{
	size_t length = unknown_length(code->bytes, code->size);
	char *end = stpcpy(instruction->text, "(not decoded)");
	for (size_t i = 0; i < length; i++)
		end += sprintf(end, " %02x", code->bytes[i]);
	*code = (struct machine_code){ code->address + length, code->bytes + length,
				       code->size - length };
}

GArray *machine_code_decode(struct machine_code code)
{
	GArray *instructions = g_array_new(FALSE, FALSE, sizeof(struct instruction));
	static csh decoder;
	if (!decoder &&
	    (cs_open(ARCHITECTURE, &decoder) || cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON)))
		return instructions;
	cs_insn *decoded = cs_malloc(decoder);
	while (code.size) {
		struct instruction instruction = { .address = code.address };
		if (cs_disasm_iter(decoder, &code.bytes, &code.size, &code.address, decoded)) {
			g_snprintf(instruction.text, sizeof instruction.text, "%s%s%s",
				   decoded->mnemonic, *decoded->op_str ? " " : "", decoded->op_str);
			if (cs_insn_group(decoder, decoded, CS_GRP_JUMP) ||
			    cs_insn_group(decoder, decoded, CS_GRP_CALL) ||
			    cs_insn_group(decoder, decoded, CS_GRP_BRANCH_RELATIVE))
				instruction.target = last_immediate(decoded);
		} else {
			skip_unknown(&code, &instruction);
		}
		g_array_append_val(instructions, instruction);
	}
	cs_free(decoded, 1);
	return instructions;
}

bool machine_code_frame_bytes(struct machine_code code, uint64_t *bytes)
{
	code.size = MIN(code.size, LONGEST_PROLOGUE);
	g_autoptr(GArray) instructions = machine_code_decode(code);
	bool has_frame = false;
	*bytes = 0;
	for (guint i = 0; i < instructions->len; i++) {
		const char *text = g_array_index(instructions, struct instruction, i).text;
		if (!has_frame)
			has_frame = !strcmp(text, "mov rbp, rsp");
		else if (g_str_has_prefix(text, "push "))
			*bytes += 8;
		else if (g_str_has_prefix(text, "sub rsp, "))
			*bytes += strtoull(text + strlen("sub rsp, "), NULL, 0);
		else if (g_str_has_prefix(text, "add rsp, -"))
			*bytes += strtoull(text + strlen("add rsp, -"), NULL, 0);
		else if (*text == 'j' || g_str_has_prefix(text, "call") ||
			 g_str_has_prefix(text, "ret"))
			break;
	}
	// Any more are the arguments of its first call.
	*bytes &= -16;
	return has_frame;
}
