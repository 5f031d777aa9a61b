#include "trace/unwind/unwind.h"

#include <signal.h>
#include <string.h>

// In place of a frame pointer that the sample lacks, until a frame restores it.
#define UNKNOWN_FP UINT64_MAX
#define STACK_ALIGNMENT 16

static bool push(struct chain *chain, uint64_t address)
{
	if (chain->length == UNWIND_MOST_FRAMES)
		return false;
	chain->addresses[chain->length++] = address;
	return true;
}

static struct frame_state first_frame(const struct sample *sample)
{
	struct frame_state state = { .stack = sample->stack,
				     .stack_size = sample->stack_size,
				     .was_interrupted = true };
	for (int i = 0; i < REGISTER_COUNT; i++)
		state.registers[i] = sample_register(sample, i, i == REGISTER_FP ? UNKNOWN_FP : 0);
	state.stack_start = state.registers[REGISTER_SP];
	return state;
}

static bool step_by_frame_pointer(struct frame_state *state)
{
	uint64_t *registers = state->registers, frame = registers[REGISTER_FP];
	if (frame < registers[REGISTER_SP] ||
	    !frame_state_read(state, frame + 8, &registers[REGISTER_PC]) ||
	    !frame_state_read(state, frame, &registers[REGISTER_FP]))
		return false;
	registers[REGISTER_PC] &= REGISTER_CODE_ADDRESS_MASK;
	registers[REGISTER_SP] = frame + 16;
	// On AArch64, the frame record may be anywhere in the frame.
	state->is_sp_guessed = !REGISTER_CALLS_PUSH;
	state->was_interrupted = false;
	return true;
}

// On x86-64 a call leaves the stack pointer 8 bytes off line, and a function that makes a frame
// puts it back. So the return address is on top only in a function that has none, and one word down
// in a trampoline, which does nothing else to the stack.
static bool step_without_frame(struct machine *machine, pid_t pid, enum unwinding unwinding,
			       struct frame_state *state)
{
	uint64_t *registers = state->registers, top = registers[REGISTER_SP], caller;
	bool is_on_line = top % 16 == 0;
	bool applies =
		unwinding == UNWINDING_TRAMPOLINES ||
		(unwinding == UNWINDING_ALIGNED_FRAMES && state->was_interrupted && !is_on_line);
	uint64_t slot = top + (is_on_line ? 8 : 0);
	if (!REGISTER_CALLS_PUSH || !applies || registers[REGISTER_FP] == top ||
	    !frame_state_read(state, slot, &caller) || !machine_find(machine, pid, caller - 1))
		return false;
	registers[REGISTER_PC] = caller;
	registers[REGISTER_SP] = slot + 8;
	state->was_interrupted = false;
	return true;
}

// On AArch64 a leaf need not save the link register. After a call of its own has returned, that
// register points into the function itself, and names no caller.
static bool step_by_link_register(G_GNUC_UNUSED struct machine *machine, G_GNUC_UNUSED pid_t pid,
				  G_GNUC_UNUSED struct frame_state *state)
{
#if !REGISTER_CALLS_PUSH
	uint64_t *registers = state->registers, saved = 0;
	uint64_t link = registers[REGISTER_LINK] & REGISTER_CODE_ADDRESS_MASK;
	const struct mapping *own = machine_find(machine, pid, registers[REGISTER_PC]);
	const struct mapping *other = machine_find(machine, pid, link - 1);
	frame_state_read(state, registers[REGISTER_FP] + 8, &saved);
	if (!state->was_interrupted || !other || link == (saved & REGISTER_CODE_ADDRESS_MASK))
		return false;
	struct binary *binary = own->module ? own->module->binary : NULL;
	struct machine_code code, other_code;
	if (own == other &&
	    (!binary ||
	     !binary_function_code(binary, mapping_offset(own, registers[REGISTER_PC]), &code) ||
	     !binary_function_code(binary, mapping_offset(own, link - 1), &other_code) ||
	     code.address == other_code.address))
		return false;
	registers[REGISTER_PC] = link;
	state->was_interrupted = false;
	return true;
#else
	return false;
#endif
}

// On AArch64 the code that a signal handler returns to has no unwind table, and its frame record
// skips the interrupted function. That record repeats two of the registers that are saved below it.
static bool step_out_of_signal(G_GNUC_UNUSED struct frame_state *state)
{
#if !REGISTER_CALLS_PUSH
	uint64_t *registers = state->registers, saved[REGISTER_COUNT], frame, link;
	uint64_t context = registers[REGISTER_SP] + sizeof(siginfo_t);
	// The stack pointer and the PC follow the others, as in DWARF's order.
	uint64_t first = context + offsetof(ucontext_t, uc_mcontext.regs);
	if (registers[REGISTER_FP] < first + sizeof saved ||
	    !frame_state_read(state, registers[REGISTER_FP], &frame) ||
	    !frame_state_read(state, registers[REGISTER_FP] + 8, &link))
		return false;
	for (int i = 0; i < REGISTER_COUNT; i++)
		if (!frame_state_read(state, first + i * sizeof *saved, &saved[i]))
			return false;
	if (saved[REGISTER_FP] != frame || saved[REGISTER_LINK] != link ||
	    saved[REGISTER_SP] <= registers[REGISTER_FP])
		return false;
	memcpy(registers, saved, sizeof saved);
	state->was_interrupted = true;
	return true;
#else
	return false;
#endif
}

enum outcome {
	WALK_WHOLE, // it reached the thread's entry
	WALK_CUT,
	WALK_LACKS_FP, // the state is then that of the frame which needs it
};

static enum outcome walk_from(struct machine *machine, pid_t pid, enum unwinding unwinding,
			      struct frame_state *state, struct chain *chain)
{
	for (bool is_leaf = true;; is_leaf = false) {
		uint64_t pc = state->registers[REGISTER_PC], place = pc - !state->was_interrupted;
		const struct mapping *mapping = machine_find(machine, pid, place);
		// A caller outside all code means that the last step read garbage.
		if ((!mapping && !is_leaf) || !push(chain, pc) || !mapping)
			return WALK_CUT;
		struct binary *binary = mapping->module ? mapping->module->binary : NULL;
		const struct frame_rule *rule =
			binary ? binary_rule(binary, mapping_offset(mapping, place)) : NULL;
		if ((!binary && step_without_frame(machine, pid, unwinding, state)) ||
		    (!rule &&
		     (step_out_of_signal(state) || step_by_link_register(machine, pid, state))))
			continue;
		if (rule && state->is_sp_guessed && !frame_rule_is_entry(rule))
			rule = NULL;
		if (state->registers[REGISTER_FP] == UNKNOWN_FP &&
		    (!rule || frame_rule_needs_frame_pointer(rule)))
			return WALK_LACKS_FP;
		if (rule ? !frame_rule_step(rule, state) : !step_by_frame_pointer(state))
			return rule && frame_rule_is_entry(rule) ? WALK_WHOLE : WALK_CUT;
	}
}

// Where the frame pointer is, if the function has moved its stack only in its prologue; or 0.
static uint64_t frame_by_prologue(struct machine *machine, pid_t pid,
				  const struct frame_state *state)
{
	uint64_t place = state->registers[REGISTER_PC] - !state->was_interrupted, bytes;
	const struct mapping *mapping = machine_find(machine, pid, place);
	struct machine_code code;
	bool is_known = mapping->module && mapping->module->binary &&
			binary_function_code(mapping->module->binary,
					     mapping_offset(mapping, place), &code) &&
			machine_code_frame_bytes(code, &bytes);
	return is_known ? state->registers[REGISTER_SP] + bytes : 0;
}

// Of a blocked thread, the kernel tells only the stack pointer and the PC. Earlier calls leave
// frames in the stack that look as good as the real one, so the search starts above the locals.
static bool walk(struct machine *machine, pid_t pid, enum unwinding unwinding,
		 struct frame_state state, struct chain *chain)
{
	enum outcome outcome = walk_from(machine, pid, unwinding, &state, chain);
	if (outcome != WALK_LACKS_FP)
		return outcome == WALK_WHOLE;
	size_t known = chain->length;
	uint64_t expected = frame_by_prologue(machine, pid, &state), caller;
	uint64_t frame = expected ?: state.registers[REGISTER_SP] & -STACK_ALIGNMENT;
	for (; frame_state_read(&state, frame + 8, &caller); frame += STACK_ALIGNMENT) {
		if (!machine_find(machine, pid, caller - 1))
			continue;
		struct frame_state tried = state;
		tried.registers[REGISTER_FP] = frame;
		chain->length = known - 1;
		if (walk_from(machine, pid, unwinding, &tried, chain) == WALK_WHOLE)
			return true;
		// The prologue's word is taken even for a stack that is deeper than its copy.
		if (frame == expected && chain->length > known + 2)
			return false;
	}
	chain->length = known;
	return false;
}

// The kernel followed frame pointers beyond the copy. If its chain passes through our last frame,
// as many times as ours does, the rest of it continues ours.
static void continue_from(const uint64_t *by_pointer, size_t length, struct machine *machine,
			  pid_t pid, struct chain *chain)
{
	uint64_t last = chain->addresses[chain->length - 1];
	size_t visits = 0, at = 0;
	for (size_t i = 0; i < chain->length; i++)
		visits += chain->addresses[i] == last;
	// Its first entry is the leaf, whose frame pointer may be that of any frame above it.
	if (length && by_pointer[0] == last)
		return;
	while (at < length && visits)
		visits -= by_pointer[at++] == last;
	while (at < length && machine_find(machine, pid, by_pointer[at] - 1))
		push(chain, by_pointer[at++]);
}

// Go's tables give nonsense where its runtime has switched stacks. If ours did not reach the
// kernel's last frame, the kernel's chain replaces it, but for a caller that a leaf with no frame
// hides.
static void cross_stacks(const uint64_t *by_pointer, size_t length, size_t leaf,
			 struct chain *chain)
{
	if (length < 2 || chain->length <= leaf)
		return;
	for (size_t i = leaf; i < chain->length; i++)
		if (chain->addresses[i] == by_pointer[length - 1])
			return;
	bool hides_caller = chain->length > leaf + 2 &&
			    chain->addresses[leaf + 2] == by_pointer[1] &&
			    chain->addresses[leaf + 1] != by_pointer[1];
	chain->length = leaf + 1 + hides_caller;
	for (size_t i = 1; i < length; i++)
		push(chain, by_pointer[i]);
}

bool unwind_sample(struct machine *machine, enum unwinding unwinding, struct record *record,
		   struct chain *room)
{
	struct sample *sample = &record->sample;
	if (!sample->registers)
		return true;
	room->length = 0;
	size_t user = 0;
	while (user < sample->chain_length && sample->chain[user] != (uint64_t)PERF_CONTEXT_USER)
		push(room, sample->chain[user++]);
	push(room, PERF_CONTEXT_USER);
	bool is_whole = walk(machine, record->pid, unwinding, first_frame(sample), room);
	if (user < sample->chain_length) {
		const uint64_t *by_pointer = sample->chain + user + 1;
		size_t length = sample->chain_length - user - 1;
		if (!is_whole)
			continue_from(by_pointer, length, machine, record->pid, room);
		if (unwinding == UNWINDING_GOROUTINES)
			cross_stacks(by_pointer, length, user + 1, room);
	}
	sample->chain = room->addresses;
	sample->chain_length = room->length;
	sample->registers = NULL;
	return is_whole;
}
