#include "trace/late_samples.h"

#include "base/clock.h"
#include "runtime/code_notes.h"

#include <string.h>

#define MOST_NOTED_SAMPLES 20000
#define MOST_PARTS 100000

static struct error *emit(struct record record, record_sink *sink, void *context)
{
	record.type = PERF_RECORD_SAMPLE;
	record.misc = PERF_RECORD_MISC_USER;
	return sink(context, &record);
}

struct error *late_samples_counted(const struct allocation_counter *counter, record_sink *sink,
				   void *context)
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

static size_t fill_chain(const struct noted_sample *noted, enum profile_kind kind,
			 struct module_set *modules, uint64_t *chain)
{
	size_t length = 0;
	chain[length++] = CONTEXT_LABELS;
	if (noted->label)
		chain[length++] = module_set_add_label(
			modules, kind == PROFILE_WALL ? LABEL_WAIT : LABEL_TYPE, noted->label, NULL,
			0);
	bool has_addresses = noted->depth && noted->frames[0].address;
	if (has_addresses)
		chain[length++] = PERF_CONTEXT_USER;
	for (size_t i = 0; i < noted->depth; i++) {
		const struct noted_frame *frame = &noted->frames[i];
		chain[length++] = has_addresses ? frame->address - !i
						: module_set_add_label(modules, LABEL_METHOD,
								       frame->name ?: "[unknown]",
								       frame->file, frame->line);
	}
	return length;
}

// A record of allocations is one sample, and its count is of calls. So a tally of many becomes
// that many records, which share its figures.
static struct error *emit_parts(struct record record, uint64_t parts, record_sink *sink,
				void *context)
{
	for (struct sample left = record.sample; parts; parts--) {
		left.period -= record.sample.period = left.period / parts;
		left.count -= record.sample.count = left.count / parts;
		TRY(emit(record, sink, context));
	}
	return NULL;
}

// The kernel knows nothing of the threads that stand for groups of goroutines.
static struct error *name_group(struct record sample, GHashTable *named, record_sink *sink,
				void *context)
{
	struct record name = { .type = PERF_RECORD_COMM,
			       .pid = sample.pid,
			       .tid = sample.tid,
			       .time_ns = sample.time_ns,
			       .name = "goroutines" };
	return sample.tid != sample.pid && g_hash_table_add(named, GINT_TO_POINTER(sample.tid))
		       ? sink(context, &name)
		       : NULL;
}

struct error *late_samples_noted(const char *folder, pid_t pid, enum profile_kind kind,
				 struct module_set *modules, record_sink *sink, void *context)
{
	SCOPED(code_notes) struct code_notes *notes = NULL;
	TRY(code_notes_load(folder, pid, &notes));
	if (!notes)
		return NULL;
	g_autofree struct noted_sample *noted = g_new(struct noted_sample, 1);
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	uint64_t chain[3 + CODE_NOTES_MOST_FRAMES];
	// Of single samples, one at random from each group stands for it.
	size_t count = code_notes_samples(notes);
	size_t group = code_notes_has_tallies(notes) ? 1 : 1 + count / MOST_NOTED_SAMPLES;
	for (size_t i = 0; i < count; i += group) {
		size_t members = MIN(group, count - i);
		code_notes_sample(notes, i + g_random_int_range(0, (int)members), noted);
		struct record record = { .pid = pid, .tid = noted->tid, .time_ns = noted->time_ns };
		record.sample = (struct sample){
			.ip = noted->depth ? noted->frames[0].address : 0,
			.period = noted->weight * members,
			.count = kind == PROFILE_WALL ? noted->samples : noted->calls,
			.chain = chain,
			.chain_length = fill_chain(noted, kind, modules, chain),
		};
		if (kind == PROFILE_WALL)
			TRY(name_group(record, named, sink, context));
		TRY(emit_parts(record, kind == PROFILE_WALL ? 1 : MIN(noted->samples, MOST_PARTS),
			       sink, context));
	}
	return code_notes_drop_samples(folder, pid);
}
