#include "trace/allocation_samples.h"

#include "base/clock.h"
#include "runtime/code_notes.h"

#include <string.h>

#define MOST_NOTED_SAMPLES 20000

static struct error *emit(struct record record, record_sink *sink, void *context)
{
	record.type = PERF_RECORD_SAMPLE;
	record.misc = PERF_RECORD_MISC_USER;
	return sink(context, &record);
}

struct error *allocation_samples_counted(const struct allocation_counter *counter,
					 record_sink *sink, void *context)
{
	uint64_t chain[1 + ALLOCATION_MOST_FRAMES] = { PERF_CONTEXT_USER };
	for (const struct allocation_sample *at = NULL;
	     (at = allocation_counter_next(counter, at));) {
		size_t depth = MIN(at->depth, ALLOCATION_MOST_FRAMES);
		memcpy(chain + 1, at->frames, depth * sizeof *chain);
		// A chain starts inside an instruction, and this is the one after a call.
		chain[1]--;
		struct sample sample = { .ip = chain[1],
					 .period = at->size * at->count,
					 .address = at->block,
					 .count = at->count,
					 .chain = chain,
					 .chain_length = 1 + depth };
		TRY(emit((struct record){ .pid = at->pid,
					  .tid = at->tid,
					  .time_ns = at->time_ns,
					  .sample = sample },
			 sink, context));
	}
	struct record lost = { .type = PERF_RECORD_LOST,
			       .time_ns = clock_now_ns(),
			       .lost = counter->log->lost };
	return lost.lost ? sink(context, &lost) : NULL;
}

static size_t fill_chain(const struct noted_allocation *allocation, struct module_set *modules,
			 uint64_t *chain)
{
	size_t length = 0;
	chain[length++] = CONTEXT_LABELS;
	if (allocation->type)
		chain[length++] =
			module_set_add_label(modules, LABEL_TYPE, allocation->type, NULL, 0);
	bool has_addresses = allocation->depth && allocation->frames[0].address;
	if (has_addresses)
		chain[length++] = PERF_CONTEXT_USER;
	for (size_t i = 0; i < allocation->depth; i++) {
		const struct noted_frame *frame = &allocation->frames[i];
		chain[length++] = has_addresses ? frame->address - !i
						: module_set_add_label(modules, LABEL_METHOD,
								       frame->name ?: "[unknown]",
								       frame->file, frame->line);
	}
	return length;
}

struct error *allocation_samples_noted(const char *folder, pid_t pid, struct module_set *modules,
				       record_sink *sink, void *context)
{
	SCOPED(code_notes) struct code_notes *notes = NULL;
	TRY(code_notes_load(folder, pid, &notes));
	if (!notes)
		return NULL;
	g_autofree struct noted_allocation *allocation = g_new(struct noted_allocation, 1);
	uint64_t chain[3 + CODE_NOTES_MOST_FRAMES];
	// One at random from each group stands for it.
	size_t count = code_notes_allocations(notes), group = 1 + count / MOST_NOTED_SAMPLES;
	for (size_t i = 0; i < count; i += group) {
		size_t members = MIN(group, count - i);
		code_notes_allocation(notes, i + g_random_int_range(0, (int)members), allocation);
		struct sample sample = { .ip = allocation->depth ? allocation->frames[0].address
								 : 0,
					 .period = allocation->bytes * members,
					 .chain = chain,
					 .chain_length = fill_chain(allocation, modules, chain) };
		TRY(emit((struct record){ .pid = pid,
					  .tid = allocation->tid,
					  .time_ns = allocation->time_ns,
					  .sample = sample },
			 sink, context));
	}
	return code_notes_drop_allocations(folder, pid);
}
