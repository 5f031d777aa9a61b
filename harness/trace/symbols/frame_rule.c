#include "trace/symbols/frame_rule.h"

#include <dwarf.h>
#include <glib.h>
#include <string.h>

#define DEEPEST_EXPRESSION 16

struct expression {
	Dwarf_Op *ops;
	size_t count;
};

struct saved_register {
	int number;
	struct expression place;
};

struct frame_rule {
	struct expression cfa;
	int return_register;
	bool is_entry, is_signal_frame;
	size_t saved_count;
	struct saved_register saved[];
};

bool frame_state_read(const struct frame_state *state, uint64_t address, uint64_t *word)
{
	uint64_t offset = address - state->stack_start;
	if (offset >= state->stack_size || state->stack_size - offset < sizeof *word)
		return false;
	memcpy(word, state->stack + offset, sizeof *word);
	return true;
}

static struct expression copy_of(const Dwarf_Op *ops, size_t count)
{
	return (struct expression){ g_memdup2(ops, count * sizeof *ops), count };
}

struct frame_rule *frame_rule_new(Dwarf_CFI *cfi, uint64_t address)
{
	g_autofree Dwarf_Frame *frame = NULL;
	Dwarf_Op *ops;
	size_t count;
	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame) ||
	    dwarf_frame_cfa(frame, &ops, &count))
		return NULL;

	struct frame_rule *rule = g_malloc0(sizeof *rule + REGISTER_COUNT * sizeof rule->saved[0]);
	rule->cfa = copy_of(ops, count);
	rule->return_register = dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame);
	rule->is_entry = rule->return_register < 0 || rule->return_register >= REGISTER_COUNT;
	for (int number = 0; number < REGISTER_COUNT; number++) {
		Dwarf_Op room[3];
		if (dwarf_frame_register(frame, number, room, &ops, &count))
			continue;
		// With no operations, a pointer means "undefined", and NULL "unchanged".
		if (count)
			rule->saved[rule->saved_count++] =
				(struct saved_register){ number, copy_of(ops, count) };
		else if (ops && number == rule->return_register)
			rule->is_entry = true;
	}
	return g_realloc(rule, sizeof *rule + rule->saved_count * sizeof rule->saved[0]);
}

void frame_rule_free(struct frame_rule *rule)
{
	if (!rule)
		return;
	for (size_t i = 0; i < rule->saved_count; i++)
		g_free(rule->saved[i].place.ops);
	g_free(rule->cfa.ops);
	g_free(rule);
}

bool frame_rule_is_entry(const struct frame_rule *rule)
{
	return rule->is_entry;
}

bool frame_rule_needs_frame_pointer(const struct frame_rule *rule)
{
	const Dwarf_Op *op = rule->cfa.ops;
	return rule->cfa.count && (op->atom == DW_OP_breg0 + REGISTER_FP ||
				   (op->atom == DW_OP_bregx && op->number == REGISTER_FP));
}

// For an operation that takes nothing from the stack of values.
static bool operand(const Dwarf_Op *op, const struct frame_state *state, uint64_t cfa,
		    uint64_t *value)
{
	uint64_t number = op->number, offset = op->number2;
	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*value = cfa;
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		number = op->atom - DW_OP_breg0;
		offset = op->number;
		break;
	case DW_OP_regx:
		offset = 0;
		break;
	case DW_OP_bregx:
		break;
	default:
		return false;
	}
	*value = number < REGISTER_COUNT ? state->registers[number] + offset : 0;
	return number < REGISTER_COUNT;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
	switch (atom) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right & 63;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

// Knows the operations that compilers, PLTs, signal frames and realigned stacks use.
static bool evaluate(struct expression expression, const struct frame_state *state, uint64_t cfa,
		     uint64_t *result)
{
	uint64_t values[DEEPEST_EXPRESSION + 1];
	size_t depth = 0;
	for (size_t i = 0; i < expression.count; i++) {
		const Dwarf_Op *op = &expression.ops[i];
		if (operand(op, state, cfa, &values[depth])) {
			if (++depth > DEEPEST_EXPRESSION)
				return false;
			continue;
		}
		if (!depth)
			return false;
		uint64_t *top = &values[depth - 1];
		if (op->atom == DW_OP_plus_uconst) {
			*top += op->number;
		} else if (op->atom == DW_OP_deref) {
			if (!frame_state_read(state, *top, top))
				return false;
		} else if (op->atom != DW_OP_stack_value) {
			if (depth-- < 2 || !combine(op->atom, top - 1, *top))
				return false;
		}
	}
	if (depth)
		*result = values[depth - 1];
	return depth;
}

static bool restore(struct expression place, const struct frame_state *state, uint64_t cfa,
		    uint64_t *value)
{
	uint64_t found;
	if (!evaluate(place, state, cfa, &found))
		return false;
	uint8_t last = place.ops[place.count - 1].atom;
	if (last != DW_OP_stack_value && last != DW_OP_regx)
		return frame_state_read(state, found, value);
	*value = found;
	return true;
}

bool frame_rule_step(const struct frame_rule *rule, struct frame_state *state)
{
	uint64_t cfa;
	if (rule->is_entry || !evaluate(rule->cfa, state, 0, &cfa))
		return false;
	struct frame_state caller = *state;
	caller.registers[REGISTER_SP] = cfa;
	for (size_t i = 0; i < rule->saved_count; i++) {
		const struct saved_register *saved = &rule->saved[i];
		// In an epilogue, a register that is said to be below the stack pointer has been
		// popped already, and is right as it is.
		if (!restore(saved->place, state, cfa, &caller.registers[saved->number]) &&
		    saved->number == rule->return_register)
			return false;
	}
	caller.registers[REGISTER_PC] =
		caller.registers[rule->return_register] & REGISTER_CODE_ADDRESS_MASK;
	caller.was_interrupted = rule->is_signal_frame;
	bool moved = caller.registers[REGISTER_SP] != state->registers[REGISTER_SP] ||
		     caller.registers[REGISTER_PC] != state->registers[REGISTER_PC];
	*state = caller;
	return moved;
}
