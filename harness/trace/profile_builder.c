#include "trace/profile_builder.h"

#include "base/index.h"
#include "base/quantity.h"
#include "probe/event.h"
#include "runtime/runtime.h"
#include "trace/formats/perf_reader.h"
#include "trace/symbols/generated.h"
#include "trace/unwind/unwind.h"

#include <math.h>
#include <string.h>

// A small file of names could make each address a vast name, or thousands of inlined calls. So the
// names that samples' stacks spell out have a budget, to which each address adds.
#define FREE_NAME_BYTES (64 << 20)
#define NAME_BYTES_AN_ADDRESS (32 << 10)
#define BYTES_A_FRAME 128 // on top of its name

// Where an address of a chain lies: in a module, or in generated code with or without a name.
struct place {
	struct module *module;
	uint64_t offset;
	const struct method *method;
	bool is_mapped;
};

// A stack, once a place has been added below its parent.
struct step {
	uint32_t node;
	size_t name_bytes; // of the frames that the place added
	bool unnamed;	   // its innermost function
	bool whole;	   // it starts where its thread did
};

struct builder {
	struct module_set *modules;
	struct machine *machine;
	char *folder;
	GHashTable *generated; // pid -> struct generated
	struct profile *profile;
	// Most samples repeat the upper part of an earlier one, at one look-up a frame.
	struct index *step_numbers;
	GArray *steps;
	int64_t name_bytes_left;
	struct place places[UNWIND_MOST_FRAMES];
	struct chain chain;
};

static void builder_free(struct builder *builder)
{
	machine_free(builder->machine);
	g_free(builder->folder);
	g_hash_table_unref(builder->generated);
	if (builder->profile)
		profile_free(builder->profile);
	index_free(builder->step_numbers);
	g_array_unref(builder->steps);
	g_free(builder);
}
DEFINE_SCOPED(builder, builder_free)

static struct error *locate_user(struct builder *builder, const struct record *record,
				 uint64_t address, struct place *place)
{
	pid_t pid = record->pid;
	const struct mapping *mapping = machine_find(builder->machine, pid, address);
	*place = (struct place){ .is_mapped = mapping != NULL };
	if (mapping && mapping->module) {
		place->module = mapping->module;
		place->offset = mapping_offset(mapping, address);
		if (place->module->binary || place->module->was_readable)
			return NULL;
	}
	struct generated *generated = g_hash_table_lookup(builder->generated, GINT_TO_POINTER(pid));
	if (!generated) {
		TRY(generated_load(builder->folder, pid, &generated));
		g_hash_table_insert(builder->generated, GINT_TO_POINTER(pid), generated);
	}
	const struct method *method = generated_find(generated, address, record->time_ns);
	if (method)
		*place = (struct place){ .method = method, .is_mapped = true };
	return NULL;
}

// Fills builder->places, innermost first.
static struct error *locate_chain(struct builder *builder, const struct record *record,
				  size_t *count)
{
	const struct sample *sample = &record->sample;
	const uint64_t *chain = sample->chain_length > 1 ? sample->chain : &sample->ip;
	bool in_kernel = sample->in_kernel, is_caller = false;
	*count = 0;
	for (size_t i = 0; i < MAX(sample->chain_length, 1) && *count < UNWIND_MOST_FRAMES; i++) {
		if (chain[i] >= (uint64_t)PERF_CONTEXT_MAX) {
			in_kernel = chain[i] == (uint64_t)PERF_CONTEXT_KERNEL;
			is_caller = false;
			continue;
		}
		// A return address may belong to the next line, or the next function.
		uint64_t address = chain[i] - is_caller;
		struct place *place = &builder->places[(*count)++];
		if (in_kernel)
			*place = (struct place){ module_set_kernel(builder->modules), address, NULL,
						 true };
		else
			TRY(locate_user(builder, record, address, place));
		is_caller = true;
	}
	return NULL;
}

static uint32_t add_node(struct builder *builder, uint32_t parent, struct function function,
			 struct frame frame)
{
	frame.function = profile_add_function(builder->profile, function);
	return profile_add_node(builder->profile, parent,
				profile_add_frame(builder->profile, frame));
}

// Frame pointers give out just above these, short of the entry itself. And while the kernel loads
// a program, the stack that called it is gone.
static bool starts_a_thread(const char *function)
{
	static const char *const names[] = { "main", "start_thread", "_dl_start_user",
					     "load_elf_binary", NULL };
	// The `main` of a runtime's host is often stripped.
	return g_strv_contains(names, function) || runtime_is_entry_function(function);
}

static uint32_t add_generated(struct builder *builder, uint32_t parent, const struct place *place)
{
	const struct method *method = place->method;
	const char *module = place->is_mapped ? "[generated]" : "[unknown]";
	if (!method)
		return add_node(
			builder, parent,
			(struct function){ .name = module, .module = module, .unnamed = true },
			(struct frame){ 0 });
	struct function function = {
		.name = method->name,
		.module = method->module ? method->module : module,
		.origin = method->is_interpreted ? ORIGIN_INTERPRETED : ORIGIN_GENERATED,
	};
	return add_node(builder, parent, function,
			(struct frame){ .file = method->file, .line = method->line });
}

static struct step add_step(struct builder *builder, struct step above, const struct place *place)
{
	struct step step = { .node = above.node, .whole = above.whole };
	if (!place->module) {
		step.unnamed = !place->method;
		step.name_bytes = place->method ? strlen(place->method->name) : 0;
		step.node = add_generated(builder, above.node, place);
		return step;
	}
	const struct symbol *symbol =
		module_set_symbol(builder->modules, place->module, place->offset);
	step.unnamed = symbol->unnamed;
	// The kernel unwinds its own stacks, and an exiting task has no other.
	step.whole |= symbol->is_entry || (above.node == PROFILE_ROOT &&
					   place->module == module_set_kernel(builder->modules));
	for (guint i = 0; i < symbol->frames->len; i++) {
		const struct symbol_frame *frame =
			&g_array_index(symbol->frames, struct symbol_frame, i);
		struct function function = { frame->function, place->module->label,
					     symbol->unnamed && !i, ORIGIN_NATIVE };
		step.node = add_node(builder, step.node, function,
				     (struct frame){ .file = frame->file,
						     .line = frame->line,
						     .inlined = i > 0 });
		step.whole |= starts_a_thread(frame->function);
		step.name_bytes += BYTES_A_FRAME + strlen(frame->function);
	}
	return step;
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

static struct error *add_sample(struct builder *builder, struct record *record,
				struct sampling *sampling)
{
	unwind_sample(builder->machine, UNWINDING_FRAME_POINTERS, record, &builder->chain);
	size_t count;
	TRY(locate_chain(builder, record, &count));
	if (!count)
		builder->places[count++] = (struct place){ 0 };

	struct step step = { .node = PROFILE_ROOT };
	while (count--) {
		const struct place *place = &builder->places[count];
		struct index_key key = {
			(uint64_t)step.node << 2 | step.whole << 1 | place->is_mapped,
			place->module ? (uintptr_t)place->module : (uintptr_t)place->method,
			place->offset
		};
		uint32_t number;
		if (index_add(builder->step_numbers, key, &number)) {
			step = add_step(builder, step, place);
			g_array_append_val(builder->steps, step);
		}
		step = g_array_index(builder->steps, struct step, number);
		TRY(pay_for_names(builder, step));
	}

	struct thread thread = { record->pid, record->tid,
				 machine_thread_name(builder->machine, record->tid) };
	profile_add_tally(builder->profile,
			  (struct tally){ profile_add_thread(builder->profile, thread), step.node,
					  1, record->sample.period });
	sampling->samples++;
	sampling->unnamed += step.unnamed;
	sampling->truncated += !step.whole;
	return NULL;
}

struct error *profile_build(const char *path, struct module_set *modules, struct profile **out,
			    struct sampling *sampling)
{
	return profile_build_event(path, NULL, modules, out, sampling);
}

struct error *profile_build_event(const char *path, const char *event, struct module_set *modules,
				  struct profile **out, struct sampling *sampling)
{
	SCOPED(perf_reader) struct perf_reader *reader = NULL;
	TRY(perf_reader_open(path, &reader));
	const struct perf_header *header = perf_reader_header(reader);
	const struct perf_event_attr *attr = &perf_header_named(header, event)->attr;
	sampling->event = event ? event : event_name(attr);
	sampling->frequency_hz = attr->freq ? (double)attr->sample_freq : NAN;
	sampling->samples = sampling->lost = sampling->truncated = sampling->unnamed = 0;

	SCOPED(builder) struct builder *builder = g_new0(struct builder, 1);
	builder->modules = modules;
	builder->machine = machine_new(modules, false);
	builder->folder = g_path_get_dirname(path);
	builder->generated =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)generated_free);
	builder->profile = profile_new();
	builder->step_numbers = index_new();
	builder->name_bytes_left = FREE_NAME_BYTES;
	builder->steps = g_array_new(FALSE, FALSE, sizeof(struct step));
	for (;;) {
		struct record record;
		TRY(perf_reader_next(reader, &record));
		if (!record.type)
			break;
		machine_apply(builder->machine, &record);
		const struct recorded_event *source = perf_header_event(header, record.event);
		if (event && source->name != event && !source->is_dummy)
			continue;
		// A JIT dump's times say nothing of samples on perf's own clock.
		if (!source->attr.use_clockid || source->attr.clockid != CLOCK_MONOTONIC)
			record.time_ns = UINT64_MAX;
		if (record.type == PERF_RECORD_SAMPLE)
			TRY(add_sample(builder, &record, sampling));
		else if (record.type == PERF_RECORD_LOST)
			sampling->lost += record.lost;
	}
	sampling->partial = perf_reader_partial(reader);
	*out = g_steal_pointer(&builder->profile);
	return NULL;
}
