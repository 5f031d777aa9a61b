#include "trace/stack_frames.h"

#include <string.h>

#define BYTES_A_FRAME 128 // on top of its name

static void add_frame(struct profile *profile, struct step *step, struct function function,
		      const char *module_path, struct frame frame)
{
	guint known = profile->functions->len;
	frame.function = profile_add_function(profile, function);
	if (frame.function == known) {
		struct function *added = &g_array_index(profile->functions, struct function, known);
		added->is_foreign = runtime_is_foreign(added, module_path, frame.file);
	}
	if (!frame.inlined)
		step->function = frame.function;
	step->node = profile_add_node(profile, step->node, profile_add_frame(profile, frame));
	step->name_bytes += BYTES_A_FRAME + strlen(function.name);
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

static void add_method(struct profile *profile, struct step *step, const struct method *method,
		       struct frame frame)
{
	struct function function = {
		.name = method->name,
		.module = method->module ? method->module : "[generated]",
		.origin = method->origin,
	};
	add_frame(profile, step, function, NULL, frame);
}

static void add_generated(struct profile *profile, struct step *step, const struct place *place)
{
	const struct symbol *symbol =
		generated_symbol(place->generated, place->code, place->offset);
	for (guint i = 0; i < symbol->frames->len; i++) {
		const struct symbol_frame *frame =
			&g_array_index(symbol->frames, struct symbol_frame, i);
		add_method(profile, step, frame->method,
			   (struct frame){
				   .file = frame->file, .line = frame->line, .inlined = i > 0 });
	}
}

// A runtime gives whole stacks.
static void add_label(struct profile *profile, struct step *step, const struct place *place,
		      const struct symbol *symbol)
{
	const struct symbol_frame *label = &g_array_index(symbol->frames, struct symbol_frame, 0);
	step->whole |= place->label != LABEL_WAIT || step->node == PROFILE_ROOT;
	if (place->label == LABEL_METHOD) {
		struct method method = method_name_parse(label->function);
		add_method(profile, step, &method,
			   (struct frame){ .file = label->file, .line = label->line });
	} else {
		add_frame(profile, step,
			  (struct function){ .name = label->function,
					     .module = place->module->label },
			  NULL, (struct frame){ 0 });
	}
}

// A run of such frames becomes one.
static void add_runtime(struct profile *profile, struct step *step, const struct place *place)
{
	g_autofree char *runtime = g_strdup_printf(
		"[%s runtime]", runtime_names[runtime_of_library(place->module->path)]);
	const char *const names[HEAP_WORK_KINDS] = { runtime, FRAME_ALLOCATOR, FRAME_COLLECTOR };
	if (step->node == PROFILE_ROOT ||
	    strcmp(profile_node_function(profile, step->node)->name, names[place->work]) != 0)
		add_frame(profile, step,
			  (struct function){ .name = names[place->work],
					     .module = place->module->label },
			  place->module->path, (struct frame){ 0 });
}

static void add_symbol(struct profile *profile, struct step *step, const struct module *module,
		       const struct symbol *symbol)
{
	step->unnamed = symbol->unnamed;
	if (symbol->is_part && step->node != PROFILE_ROOT &&
	    profile_node_frame(profile, step->node)->inlined &&
	    !strcmp(profile_node_function(profile, step->node)->name,
		    g_array_index(symbol->frames, struct symbol_frame, 0).function))
		step->node = profile_node(profile, step->node)->parent;
	for (guint i = 0; i < symbol->frames->len; i++) {
		const struct symbol_frame *frame =
			&g_array_index(symbol->frames, struct symbol_frame, i);
		struct function function = { .name = frame->function,
					     .module = module->label,
					     .unnamed = symbol->unnamed && !i };
		add_frame(profile, step, function, module->path,
			  (struct frame){
				  .file = frame->file, .line = frame->line, .inlined = i > 0 });
		step->whole |= starts_a_thread(frame->function);
	}
}

struct step stack_frames_add(struct profile *profile, struct module_set *modules, struct step above,
			     const struct place *place)
{
	struct step step = { .node = above.node, .whole = above.whole };
	if (place->kind == PLACE_GENERATED) {
		add_generated(profile, &step, place);
		return step;
	}
	if (place->kind == PLACE_NOTED) {
		struct noted_frame frame = code_notes_innermost(generated_notes(place->generated),
								(uint32_t)place->offset);
		struct method method = method_name_parse(frame.name ?: "[unknown]");
		add_method(profile, &step, &method,
			   (struct frame){ .file = frame.file, .line = frame.line });
		step.whole = true;
		return step;
	}
	if (!place->module) {
		const char *name = place->kind == PLACE_UNNAMED ? "[generated]" : "[unknown]";
		step.unnamed = true;
		add_frame(profile, &step,
			  (struct function){ .name = name, .module = name, .unnamed = true }, NULL,
			  (struct frame){ 0 });
		return step;
	}
	const struct symbol *symbol = module_set_symbol(modules, place->module, place->offset);
	// The kernel unwinds its own stacks, and an exiting task has no other.
	step.whole |= symbol->is_entry ||
		      (above.node == PROFILE_ROOT && place->module == module_set_kernel(modules));
	if (place->kind == PLACE_LABEL)
		add_label(profile, &step, place, symbol);
	else if (place->kind == PLACE_RUNTIME)
		add_runtime(profile, &step, place);
	else
		add_symbol(profile, &step, place->module, symbol);
	return step;
}
