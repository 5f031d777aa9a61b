// How to step from a frame to its caller's, by DWARF call-frame information.
#pragma once

#include "probe/registers.h"

#include <elfutils/libdw.h>
#include <stdbool.h>
#include <stddef.h>

// A frame being unwound: its registers by DWARF number, and the copy of the thread's stack.
struct frame_state {
	uint64_t registers[REGISTER_COUNT];
	const uint8_t *stack;
	uint64_t stack_start; // the address that stack[0] was copied from
	size_t stack_size;
	bool was_interrupted; // so its PC is exact, where a caller's follows the call
	bool is_sp_guessed;   // it is only known to be no lower
};

// False if the word lies outside the copy.
bool frame_state_read(const struct frame_state *state, uint64_t address, uint64_t *word);

struct frame_rule;

// NULL if the information does not cover the address. It must outlive the rule.
struct frame_rule *frame_rule_new(Dwarf_CFI *cfi, uint64_t address);
void frame_rule_free(struct frame_rule *rule); // Accepts NULL.

// Whether the frame says that it has no caller.
bool frame_rule_is_entry(const struct frame_rule *rule);

// Whether a step takes the frame pointer's value.
bool frame_rule_needs_frame_pointer(const struct frame_rule *rule);

// Turns the state into the caller's. False if there is none, or the copy does not reach it.
bool frame_rule_step(const struct frame_rule *rule, struct frame_state *state);
