// Decodes perf records, from a ring or a file. Every length in them is checked.
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BUILD_ID_MOST_BYTES 20

// The pointers lead into the encoded record.

// The running totals that a sample read. Of `length` entries, each `stride` words long, the first
// word is the total, and the one at `id_at` is its event's id.
struct counts {
	const uint64_t *words;
	size_t length, stride, id_at;
};

struct sample {
	uint64_t ip;
	uint64_t period;
	uint64_t address; // of data; for an allocation, its block's if that was never freed
	uint64_t count;	  // PERF_SAMPLE_WEIGHT: the polls or the allocations that it stands for
	bool in_kernel;
	const uint64_t *chain; // innermost first, with PERF_CONTEXT_* markers
	size_t chain_length;
	const uint64_t *registers; // one for each bit of `register_mask`, or NULL
	uint64_t register_mask;
	const uint8_t *stack; // from the stack pointer up
	size_t stack_size;
	struct counts counts;
};

// By its DWARF number. `missing` if the sample lacks it.
uint64_t sample_register(const struct sample *sample, int number, uint64_t missing);

struct mapping_record {
	uint64_t start, size, file_offset;
	uint64_t inode; // 0 if it is not known
	uint8_t build_id[BUILD_ID_MOST_BYTES];
	size_t build_id_size;
	bool is_code;
	const char *path;
};

// From Linux 6.19, a sample's chain may end in this mark and a cookie. The user's frames then
// follow in a record of this type, which is decoded as a sample whose `ip` is the cookie.
#define RECORD_CONTEXT_DEFERRED ((uint64_t)-640)
#define RECORD_DEFERRED_CHAIN 22

struct record {
	uint32_t type; // PERF_RECORD_*, with MMAP2 for MMAP too and LOST for LOST_SAMPLES too
	uint16_t misc;
	int32_t pid, tid;
	uint32_t cpu;
	uint64_t time_ns; // 0 if it is not known
	uint64_t id;
	uint32_t event; // from a file: its position in the header's events
	union {
		struct sample sample;
		struct mapping_record mapping;
		const char *name; // COMM
		struct {
			int32_t pid, tid;
		} parent; // FORK and EXIT
		struct {
			int32_t pid, tid;
		} other;       // SWITCH_CPU_WIDE: the thread that is switched to, or from
		uint64_t lost; // LOST
	};
};

// Perf makes up a fork for each process that was there before it.
static inline bool record_is_new_process(const struct record *record)
{
	return record->type == PERF_RECORD_FORK && record->pid != record->parent.pid &&
	       !(record->misc & PERF_RECORD_MISC_FORK_EXEC);
}

static inline bool record_is_exec(const struct record *record)
{
	return record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
}

// Whether a switch is of a thread that leaves the CPU of its own accord.
static inline bool record_is_wait(const struct record *record)
{
	return record->misc & PERF_RECORD_MISC_SWITCH_OUT &&
	       !(record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
}

// False if the record is malformed. Of other types, only the common fields are filled in.
// `header` is aligned to 8 bytes, and followed by the rest of its `size`.
bool record_decode(const struct perf_event_attr *attr, const struct perf_event_header *header,
		   struct record *record);

// The id of a record's event, or 0. All the attrs of a recording put it in the same place.
uint64_t record_id(const struct perf_event_attr *attr, const struct perf_event_header *header);
