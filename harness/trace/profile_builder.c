#include "trace/profile_builder.h"

#include "base/index.h"
#include "base/quantity.h"
#include "model/sites.h"
#include "probe/event.h"
#include "trace/assembly.h"
#include "trace/formats/perf_reader.h"
#include "trace/stack_frames.h"
#include "trace/unwind/unwind.h"

#include <math.h>
#include <string.h>

// A small file of names could make each address a vast name, or thousands of inlined calls. So the
// names that samples' stacks spell out have a budget, to which each address adds.
#define FREE_NAME_BYTES (64 << 20)
#define NAME_BYTES_AN_ADDRESS (32 << 10)
#define MOST_READINGS 3
#define MOST_FORKS 8 // between a process and the one whose map names its code

struct builder {
	const char *path, *event;
	struct module_set *modules;
	char *folder;
	GHashTable *generated;	// pid -> struct generated
	GHashTable *allocating; // return addresses, and the made-up names of what they call

	// Of one reading of the file
	struct machine *machine;
	struct profile *profile;
	// Most samples repeat the upper part of an earlier one, at one look-up a frame.
	struct index *step_numbers, *hit_numbers;
	GArray *steps, *hits;
	struct index *throttled; // of an event and a CPU
	GHashTable *parents;	 // pid -> that of the process whose code it has, from a fork
	bool has_stacks;
	int64_t name_bytes_left;
	struct place places[UNWIND_MOST_FRAMES];
	struct chain chain;
};

static void end_reading(struct builder *builder)
{
	g_clear_pointer(&builder->machine, machine_free);
	g_clear_pointer(&builder->profile, profile_free);
	g_clear_pointer(&builder->step_numbers, index_free);
	g_clear_pointer(&builder->hit_numbers, index_free);
	g_clear_pointer(&builder->throttled, index_free);
	g_clear_pointer(&builder->steps, g_array_unref);
	g_clear_pointer(&builder->hits, g_array_unref);
	g_clear_pointer(&builder->parents, g_hash_table_unref);
}

static void begin_reading(struct builder *builder)
{
	end_reading(builder);
	builder->machine = machine_new(builder->modules, false);
	builder->profile = profile_new();
	builder->step_numbers = index_new();
	builder->hit_numbers = index_new();
	builder->throttled = index_new();
	builder->steps = g_array_new(FALSE, FALSE, sizeof(struct step));
	builder->hits = g_array_new(FALSE, FALSE, sizeof(struct code_hit));
	builder->parents = g_hash_table_new(NULL, NULL);
	builder->name_bytes_left = FREE_NAME_BYTES;
}

static void builder_free(struct builder *builder)
{
	end_reading(builder);
	g_free(builder->folder);
	g_hash_table_unref(builder->generated);
	g_hash_table_unref(builder->allocating);
	g_free(builder);
}
DEFINE_SCOPED(builder, builder_free)

static struct error *generated_of(struct builder *builder, pid_t pid, struct generated **generated)
{
	*generated = g_hash_table_lookup(builder->generated, GINT_TO_POINTER(pid));
	if (*generated)
		return NULL;
	TRY(generated_load(builder->folder, pid, generated));
	g_hash_table_insert(builder->generated, GINT_TO_POINTER(pid), *generated);
	return NULL;
}

static struct error *locate_user(struct builder *builder, const struct record *record,
				 struct place *place)
{
	const struct mapping *mapping = machine_find(builder->machine, record->pid, place->address);
	place->kind = mapping ? PLACE_UNNAMED : PLACE_UNKNOWN;
	if (mapping && mapping->module) {
		place->kind = PLACE_MODULE;
		place->module = mapping->module;
		place->offset = mapping_offset(mapping, place->address);
		if (place->module->is_runtime)
			return generated_of(builder, record->pid, &place->generated);
		if (place->module->binary || place->module->was_readable)
			return NULL;
	}
	struct generated *generated = NULL;
	const struct jit_code *code = NULL;
	void *pid = GINT_TO_POINTER(record->pid);
	for (int forks = 0; !code && forks < MOST_FORKS && (pid || !forks); forks++) {
		TRY(generated_of(builder, GPOINTER_TO_INT(pid), &generated));
		code = generated_code(generated, place->address, record->time_ns);
		pid = g_hash_table_lookup(builder->parents, pid);
	}
	if (code)
		*place = (struct place){ .kind = PLACE_GENERATED,
					 .generated = generated,
					 .code = code,
					 .offset = place->address - code->span.start,
					 .address = place->address };
	return NULL;
}

// Fills builder->places, innermost first.
static struct error *locate_chain(struct builder *builder, const struct record *record,
				  size_t *count)
{
	const struct sample *sample = &record->sample;
	const uint64_t *chain = sample->chain_length > 1 ? sample->chain : &sample->ip;
	uint64_t context = sample->in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
	bool is_caller = false;
	*count = 0;
	for (size_t i = 0; i < MAX(sample->chain_length, 1) && *count < UNWIND_MOST_FRAMES; i++) {
		if (chain[i] >= (uint64_t)PERF_CONTEXT_MAX) {
			context = chain[i];
			is_caller = false;
			continue;
		}
		struct place *place = &builder->places[(*count)++];
		// A return address may belong to the next line, or the next function.
		*place = (struct place){ .address = chain[i] - is_caller };
		if (context == CONTEXT_LABELS && builder->profile->kind != PROFILE_CPU) {
			place->kind = PLACE_LABEL;
			place->module = module_set_find_label(builder->modules, chain[i],
							      &place->label, &place->offset);
		} else if (context == (uint64_t)PERF_CONTEXT_KERNEL) {
			place->kind = PLACE_MODULE;
			place->module = module_set_kernel(builder->modules);
			place->offset = place->address;
		} else {
			TRY(locate_user(builder, record, place));
		}
		is_caller = true;
	}
	return NULL;
}

// .NET ships with no names for its own code, but its notes tell when it collected. A call that led
// to a collection is one that allocates, and what it calls is the allocator, from any other call
// too.
static void explain_runtime(struct builder *builder, const struct record *record, size_t count)
{
	struct place *places = builder->places, *entry = NULL, *caller = NULL;
	for (struct place *at = places; at < places + count; at++) {
		if (at->kind == PLACE_GENERATED)
			caller = caller ?: at;
		if (at->kind != PLACE_MODULE || !at->generated || !generated_notes(at->generated) ||
		    !module_set_symbol(builder->modules, at->module, at->offset)->unnamed)
			continue;
		at->kind = PLACE_RUNTIME;
		entry = caller ? entry : at;
	}
	if (!entry)
		return;
	const struct code_notes *notes = generated_notes(entry->generated);
	const struct symbol *symbol =
		module_set_symbol(builder->modules, entry->module, entry->offset);
	void *name = (void *)g_array_index(symbol->frames, struct symbol_frame, 0).function;
	pid_t collecting = code_notes_collecting(notes, record->time_ns);
	// A wait is written later than it took place.
	bool waits = places->kind == PLACE_LABEL;
	void *call = caller ? GSIZE_TO_POINTER(caller->address) : NULL;
	if (call && collecting == record->tid && !waits)
		g_hash_table_add(builder->allocating, call);
	if (g_hash_table_contains(builder->allocating, call))
		g_hash_table_add(builder->allocating, name);
	enum heap_work work = g_hash_table_contains(builder->allocating, name)
				      ? HEAP_WORK_ALLOCATING
				      : HEAP_WORK_NONE;
	if (!waits && (collecting || runtime_is_collector_thread(
					     machine_thread_name(builder->machine, record->tid))))
		work = HEAP_WORK_COLLECTING;
	for (struct place *at = places; at <= entry; at++)
		at->work = at->kind == PLACE_RUNTIME ? work : HEAP_WORK_NONE;
}

static bool is_interpreter_loop(struct builder *builder, const struct place *place)
{
	if (place->kind != PLACE_MODULE || !place->module->is_runtime)
		return false;
	const struct symbol *symbol =
		module_set_symbol(builder->modules, place->module, place->offset);
	return runtime_is_interpreter_loop(
		g_array_index(symbol->frames, struct symbol_frame, 0).function);
}

// If the thread noted its interpreted frames, they replace all that called the interpreter's loop.
static struct error *add_noted_stack(struct builder *builder, const struct record *record,
				     size_t *count)
{
	struct generated *generated;
	TRY(generated_of(builder, record->pid, &generated));
	const struct code_notes *notes = generated_notes(generated);
	uint32_t stack = notes ? code_notes_stack(notes, record->tid, record->time_ns) : 0;
	if (!stack)
		return NULL;
	size_t kept = 0;
	while (kept < *count && !is_interpreter_loop(builder, &builder->places[kept++]))
		;
	for (; stack && kept < UNWIND_MOST_FRAMES; stack = code_notes_caller(notes, stack))
		builder->places[kept++] = (struct place){ .kind = PLACE_NOTED,
							  .generated = generated,
							  .offset = stack };
	*count = kept;
	return NULL;
}

static struct error *pay_for_names(struct builder *builder, struct step step)
{
	builder->name_bytes_left += NAME_BYTES_AN_ADDRESS - (int64_t)step.name_bytes;
	if (builder->name_bytes_left >= 0)
		return NULL;
	return error_hint(error_new(FAULT_INPUT,
				    "the names of the sampled code average more than the limit of "
				    "%s an address",
				    quantity_size(NAME_BYTES_AN_ADDRESS).text),
			  "restore its perf maps, JIT dumps and symbols.json, or move them away");
}

static uintptr_t identity_of(const struct place *place)
{
	if (place->kind == PLACE_NOTED)
		return (uintptr_t)place->generated;
	return place->module ? (uintptr_t)place->module : (uintptr_t)place->code;
}

static void add_hit(struct builder *builder, const struct place *leaf, uint32_t function,
		    uint64_t weight)
{
	if (leaf->kind != PLACE_GENERATED && (leaf->kind != PLACE_MODULE || !leaf->module->binary))
		return;
	uint32_t number;
	struct code_hit first = { function,   leaf->module, leaf->generated,
				  leaf->code, leaf->offset, 0,
				  0 };
	if (index_add(builder->hit_numbers,
		      (struct index_key){ identity_of(leaf), leaf->offset, 0 }, &number))
		g_array_append_val(builder->hits, first);
	struct code_hit *hit = &g_array_index(builder->hits, struct code_hit, number);
	hit->samples++;
	hit->weight += weight;
}

static struct tally tally_of(enum profile_kind kind, const struct sample *sample)
{
	struct tally tally = { .samples = 1, .weight = sample->period };
	if (kind == PROFILE_WALL)
		tally.samples = MAX(sample->count, 1);
	if (kind == PROFILE_ALLOCATIONS) {
		tally.calls = sample->count;
		tally.unfreed = sample->address ? sample->period : 0;
	}
	return tally;
}

static struct error *add_sample(struct builder *builder, struct record *record,
				struct sampling *sampling)
{
	unwind_sample(builder->machine, UNWINDING_FRAME_POINTERS, record, &builder->chain);
	builder->has_stacks |= record->sample.chain_length > 1;
	size_t count;
	TRY(locate_chain(builder, record, &count));
	if (!count)
		builder->places[count++] = (struct place){ 0 };
	TRY(add_noted_stack(builder, record, &count));
	explain_runtime(builder, record, count);

	struct step step = { .node = PROFILE_ROOT };
	while (count--) {
		const struct place *place = &builder->places[count];
		struct index_key key = { (uint64_t)step.node << 8 | step.whole << 6 |
						 place->work << 4 | place->kind,
					 identity_of(place), place->offset };
		uint32_t number;
		if (index_add(builder->step_numbers, key, &number)) {
			step = stack_frames_add(builder->profile, builder->modules, step, place);
			g_array_append_val(builder->steps, step);
		}
		step = g_array_index(builder->steps, struct step, number);
		TRY(pay_for_names(builder, step));
	}

	struct thread thread = { record->pid, record->tid,
				 machine_thread_name(builder->machine, record->tid) };
	struct tally tally = tally_of(builder->profile->kind, &record->sample);
	tally.thread = profile_add_thread(builder->profile, thread);
	tally.node = step.node;
	profile_add_tally(builder->profile, tally);
	add_hit(builder, builder->places, step.function, tally.weight);
	sampling->unnamed += step.unnamed * tally.samples;
	sampling->truncated += !step.whole * tally.samples;
	return NULL;
}

// To find a counter's period for a frequency, the kernel starts at 1. It may throttle that burst
// once on each CPU, for a tick, however low the frequency is.
static bool is_starting_burst(struct builder *builder, const struct perf_event_attr *attr,
			      const struct record *throttle)
{
	uint32_t number;
	return attr->freq && attr->type != PERF_TYPE_SOFTWARE &&
	       index_add(builder->throttled,
			 (struct index_key){ throttle->event, throttle->cpu, 0 }, &number);
}

static struct error *read_samples(struct builder *builder, struct sampling *sampling)
{
	SCOPED(perf_reader) struct perf_reader *reader = NULL;
	TRY(perf_reader_open(builder->path, &reader));
	const struct perf_header *header = perf_reader_header(reader);
	const struct recorded_event *chosen = perf_header_named(header, builder->event);
	begin_reading(builder);
	sampling->kind = builder->profile->kind = perf_header_kind(chosen->name);
	sampling->event =
		builder->event || sampling->kind ? chosen->name : event_name(&chosen->attr);
	sampling->frequency_hz = chosen->attr.freq ? (double)chosen->attr.sample_freq : NAN;
	sampling->lost = sampling->truncated = sampling->unnamed = sampling->throttled = 0;
	for (;;) {
		struct record record;
		TRY(perf_reader_next(reader, &record));
		if (!record.type)
			break;
		machine_apply(builder->machine, &record);
		if (record_is_new_process(&record))
			g_hash_table_insert(builder->parents, GINT_TO_POINTER(record.pid),
					    GINT_TO_POINTER(record.parent.pid));
		else if (record_is_exec(&record))
			g_hash_table_remove(builder->parents, GINT_TO_POINTER(record.pid));
		const struct recorded_event *source = perf_header_event(header, record.event);
		if (builder->event && source->name != builder->event && !source->is_dummy)
			continue;
		// A JIT dump's times say nothing of samples on perf's own clock.
		if (!source->attr.use_clockid || source->attr.clockid != CLOCK_MONOTONIC)
			record.time_ns = UINT64_MAX;
		if (record.type == PERF_RECORD_SAMPLE)
			TRY(add_sample(builder, &record, sampling));
		else if (record.type == PERF_RECORD_LOST)
			sampling->lost += record.lost;
		else if (record.type == PERF_RECORD_THROTTLE)
			sampling->throttled += !is_starting_burst(builder, &source->attr, &record);
	}
	sampling->lacks_stacks = builder->profile->samples && !builder->has_stacks;
	if (sampling->lacks_stacks)
		sampling->truncated = 0;
	sampling->partial = perf_reader_partial(reader);
	return NULL;
}

static void leave_out_idle_threads(struct builder *builder, struct sampling *sampling)
{
	SCOPED(profile) struct profile *all = builder->profile;
	builder->profile = sites_without_idle(all, sampling->loop_thread, &sampling->idle_threads);
	sampling->truncated = MIN(sampling->truncated, builder->profile->samples);
	sampling->unnamed = MIN(sampling->unnamed, builder->profile->samples);
}

struct error *profile_build(const struct build_request *request, struct profile **out,
			    struct sampling *sampling)
{
	SCOPED(builder) struct builder *builder = g_new0(struct builder, 1);
	builder->path = request->path;
	builder->event = request->event;
	builder->modules = request->modules;
	builder->folder = g_path_get_dirname(request->path);
	builder->generated =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)generated_free);
	builder->allocating = g_hash_table_new(NULL, NULL);
	// Samples in an allocator may come before it is known for one.
	guint readings = 0, known;
	do {
		known = g_hash_table_size(builder->allocating);
		TRY(read_samples(builder, sampling));
	} while (++readings < MOST_READINGS && known != g_hash_table_size(builder->allocating));
	if (request->keeps_assembly && sampling->kind != PROFILE_ALLOCATIONS)
		TRY(assembly_write(builder->folder, builder->profile, sampling->event,
				   builder->hits));
	if (sampling->loop_thread)
		leave_out_idle_threads(builder, sampling);
	sampling->samples = builder->profile->samples;
	*out = g_steal_pointer(&builder->profile);
	return NULL;
}

struct error *profile_name_samples(const char *path, struct module_set *modules)
{
	SCOPED(profile) struct profile *all = NULL;
	return profile_build(&(struct build_request){ .path = path, .modules = modules }, &all,
			     &(struct sampling){ 0 });
}
