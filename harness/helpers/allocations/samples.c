// Takes the stacks of some allocations, and follows every block until it is freed.
#include "helpers/allocations/samples.h"

#include "base/clock.h"
#include "helpers/python/stacks.h"

#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

#pragma weak hot_path_python_note

// A note for each 8 bytes of addresses, in tables that take memory only where they are touched.
// That needs no lock, so a fork or a signal cannot find one held.
#define ADDRESS_BITS 48
#define TABLE_BITS 30
#define BLOCK_BITS 3
#define TABLE_BYTES (sizeof(note_t) << (TABLE_BITS - BLOCK_BITS))
// A note is a block's size, or this bit and the position of its sample in the log.
#define IS_SAMPLED (1U << 31)
typedef _Atomic uint32_t note_t;

static note_t *_Atomic tables[1 << (ADDRESS_BITS - TABLE_BITS)];

static note_t *note_of(const void *block, bool is_new)
{
	uintptr_t address = (uintptr_t)block & ((1ULL << ADDRESS_BITS) - 1);
	note_t *_Atomic *table = &tables[address >> TABLE_BITS];
	if (!*table && is_new) {
		note_t *none = NULL,
		       *made = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
		if (made != MAP_FAILED && !atomic_compare_exchange_strong(table, &none, made))
			munmap(made, TABLE_BYTES);
	}
	return *table ? *table + ((address & ((1U << TABLE_BITS) - 1)) >> BLOCK_BITS) : NULL;
}

// The blocks of a parent are not its child's to account for.
void samples_forget_blocks(void)
{
	for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
		if (tables[i])
			munmap(atomic_exchange(&tables[i], NULL), TABLE_BYTES);
}

// Steele, Lea and Flood's SplitMix64, as a share from 0 to 1.
static double at_random(uint64_t number)
{
	uint64_t bits = number * 0x9e3779b97f4a7c15;
	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return (double)((bits ^ bits >> 31) >> 11) / (double)(1ULL << 53);
}

// How many such allocations one sample stands for. The chance has a part for the call and a part
// for the bytes, so that both are estimated well. It falls as the totals pass what was expected.
static uint64_t stands_for(const struct allocation_log *log, uint64_t calls, uint64_t bytes,
			   size_t size)
{
	calls = calls > log->expected_calls ? calls : log->expected_calls;
	bytes = bytes > log->expected_bytes ? bytes : log->expected_bytes;
	double chance =
		(double)log->wanted * (1 / (double)calls + (double)size / (double)(bytes + 1));
	return chance >= 1 || size >= IS_SAMPLED ? 1 : (uint64_t)(1 / chance);
}

struct walk {
	uintptr_t caller; // the frames inside it are this library's
	uint64_t *frames;
	uint32_t depth;
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data)
{
	struct walk *walk = data;
	uintptr_t address = _Unwind_GetIP(context);
	if (address && (walk->depth || address == walk->caller))
		walk->frames[walk->depth++] = address;
	return walk->depth < ALLOCATION_MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

// Gives its position, or 0 if the log is full.
static __attribute__((noinline)) uint32_t
take_sample(struct allocation_log *log, const struct allocation_sample *sample, const void *caller)
{
	uint64_t frames[ALLOCATION_MOST_FRAMES];
	struct walk walk = { (uintptr_t)caller, frames, 0 };
	_Unwind_Backtrace(take_frame, &walk);
	if (!walk.depth)
		frames[walk.depth++] = walk.caller;
	size_t words = sizeof *sample / sizeof *frames + walk.depth;
	uint64_t position = atomic_fetch_add(&log->used, words);
	if (position + words > ALLOCATION_LOG_WORDS) {
		log->lost++;
		return 0;
	}
	struct allocation_sample *kept = (void *)&log->words[position];
	*kept = *sample;
	kept->time_ns = clock_now_ns();
	kept->pid = getpid();
	kept->tid = gettid();
	for (uint32_t i = 0; i < walk.depth; i++)
		kept->frames[i] = frames[i];
	atomic_thread_fence(memory_order_release);
	kept->depth = walk.depth;
	if (hot_path_python_note)
		hot_path_python_note();
	return position + 1;
}

void samples_add(struct allocation_log *log, const void *block, size_t size, const void *caller)
{
	uint64_t calls = ++log->calls, bytes = atomic_fetch_add(&log->bytes, size) + size;
	uint64_t count = stands_for(log, calls, bytes, size);
	uint32_t position = 0;
	if (at_random(log->seed + calls) * (double)count < 1)
		position = take_sample(log,
				       &(struct allocation_sample){ .block = (uintptr_t)block,
								    .size = size,
								    .count = count },
				       caller);
	note_t *note = note_of(block, true);
	if (!note || (!position && size >= IS_SAMPLED))
		log->lost_track = true;
	else
		atomic_store_explicit(note, position ? IS_SAMPLED | (position - 1) : size,
				      memory_order_relaxed);
}

uint32_t samples_detach(const void *block)
{
	note_t *note = note_of(block, false);
	return note && *note ? atomic_exchange(note, 0) : 0;
}

void samples_settle(struct allocation_log *log, const void *block, uint32_t note, bool is_freed)
{
	if (!is_freed) {
		*note_of(block, false) = note;
		return;
	}
	if (!log->is_on)
		return;
	struct allocation_sample *sample =
		note & IS_SAMPLED ? (void *)&log->words[note & ~IS_SAMPLED] : NULL;
	log->freed_bytes += sample ? sample->size : note;
	if (sample)
		sample->block = 0;
}
