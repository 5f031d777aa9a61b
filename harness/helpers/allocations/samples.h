// Inside the allocation counter: what it does for a profile.
#pragma once

#include "helpers/allocations/shared_counts.h"

#include <stdbool.h>
#include <stddef.h>

void samples_add(struct allocation_log *log, const void *block, size_t size, const void *caller);

// Before a block may be freed, when another thread could get its address: gives its note, or 0.
uint32_t samples_detach(const void *block);
// Afterwards, with a note that is not 0.
void samples_settle(struct allocation_log *log, const void *block, uint32_t note, bool is_freed);

void samples_forget_blocks(void);
