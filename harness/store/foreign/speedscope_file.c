// speedscope's JSON: sampled and evented profiles, one for each thread.
#include "store/foreign/reading.h"

#include <string.h>

struct speedscope {
	struct reading *reading;
	GArray *frames; // the file's, as the profile numbers them
	double scale;	// from its values to weights
	uint32_t thread;
	bool has_counts;
};

static struct error *damaged(const char *what)
{
	return error_hint(error_new(FAULT_INPUT, "this speedscope file has %s", what),
			  "export it again");
}

static struct error *frame_at(const struct speedscope *file, const json_t *index, uint32_t *frame)
{
	double number = json_is_number(index) ? json_number_value(index) : -1;
	if (number < 0 || number >= file->frames->len)
		return damaged("a frame that is not in its list");
	*frame = g_array_index(file->frames, uint32_t, (guint)number);
	return NULL;
}

static struct error *read_sampled(struct speedscope *file, const json_t *profile)
{
	const json_t *samples = json_object_get(profile, "samples"),
		     *weights = json_object_get(profile, "weights");
	if (json_array_size(samples) != json_array_size(weights))
		return damaged("samples and weights that differ in number");
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (size_t i = 0; i < json_array_size(samples); i++) {
		const json_t *sample = json_array_get(samples, i),
			     *weight = json_array_get(weights, i);
		g_array_set_size(stack, json_array_size(sample));
		for (guint depth = 0; depth < stack->len; depth++)
			TRY(frame_at(file, json_array_get(sample, depth),
				     &g_array_index(stack, uint32_t, depth)));
		struct tally tally = { .thread = file->thread, .samples = file->has_counts };
		TRY(reading_stack(file->reading, stack, &tally.node));
		TRY(reading_add_value(
			file->reading, tally,
			json_is_number(weight) ? json_number_value(weight) * file->scale : NAN));
	}
	return NULL;
}

static struct error *read_evented(struct speedscope *file, const json_t *profile)
{
	const json_t *events = json_object_get(profile, "events");
	struct profile *stacks = file->reading->profile;
	struct tally open = { .thread = file->thread };
	double before = 0;
	for (size_t i = 0, depth = 0; i < json_array_size(events); i++) {
		const json_t *event = json_array_get(events, i);
		// Rounding the times, and not their differences, keeps the total.
		double at = round(json_number_value(json_object_get(event, "at")) * file->scale);
		uint32_t frame = 0;
		TRY(frame_at(file, json_object_get(event, "frame"), &frame));
		if (depth && at < before)
			return damaged("events that are out of order");
		// dotnet-trace ends each stack in this, which would take all the self time.
		struct tally spent = open;
		if (depth > 1 &&
		    !strcmp(profile_node_function(stacks, open.node)->name, "CPU_TIME"))
			spent.node = profile_node(stacks, open.node)->parent;
		TRY(reading_add_value(file->reading, spent, depth ? at - before : 0));
		before = at;
		bool opens = !g_strcmp0(json_string_value(json_object_get(event, "type")), "O");
		if (!opens && (!depth || profile_node(stacks, open.node)->frame != frame))
			return damaged("an event that closes a frame which is not the innermost");
		depth += opens ? 1 : -1;
		TRY(reading_check_depth(depth));
		open.node = opens ? profile_add_node(stacks, open.node, frame)
				  : profile_node(stacks, open.node)->parent;
	}
	return open.node == PROFILE_ROOT ? NULL : damaged("a frame that is never closed");
}

// Weights that differ may be those of samples that were merged, so only equal ones are counted.
static bool has_equal_weights(const json_t *profiles)
{
	const json_t *first = NULL;
	for (size_t i = 0; i < json_array_size(profiles); i++) {
		const json_t *weights = json_object_get(json_array_get(profiles, i), "weights");
		if (!weights)
			return false;
		for (size_t j = 0; j < json_array_size(weights); j++)
			if (!json_equal(json_array_get(weights, j),
					first = first ?: json_array_get(weights, j)))
				return false;
	}
	return true;
}

static bool has_fractions(const json_t *profiles)
{
	for (size_t i = 0; i < json_array_size(profiles); i++) {
		const json_t *profile = json_array_get(profiles, i);
		const json_t *list =
			json_object_get(profile, "weights") ?: json_object_get(profile, "events");
		for (size_t j = 0; j < json_array_size(list); j++) {
			const json_t *item = json_array_get(list, j);
			if (fmod(json_number_value(json_object_get(item, "at") ?: item), 1) != 0)
				return true;
		}
	}
	return false;
}

struct error *speedscope_file_read(struct reading *reading, const json_t *document)
{
	const json_t *listed = json_object_get(json_object_get(document, "shared"), "frames");
	const json_t *profiles = json_object_get(document, "profiles");
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (size_t i = 0; i < json_array_size(listed); i++) {
		const json_t *one = json_array_get(listed, i);
		// Its line is the sample's in some tools, and the function's first in others.
		uint32_t frame = reading_frame(
			reading, json_string_value(json_object_get(one, "name")),
			json_string_value(json_object_get(one, "file")), (struct frame){ 0 });
		g_array_append_val(frames, frame);
	}
	bool is_fractional = has_fractions(profiles);
	struct speedscope file = { reading, frames, .has_counts = has_equal_weights(profiles) };
	for (size_t i = 0; i < json_array_size(profiles); i++) {
		const json_t *profile = json_array_get(profiles, i);
		const char *unit = json_string_value(json_object_get(profile, "unit")) ?: "none";
		bool is_time = g_str_has_suffix(unit, "seconds"), is_bytes = !strcmp(unit, "bytes");
		if (!reading_takes_event(reading, is_time ? "time" : is_bytes ? unit : "weights"))
			continue;
		file.scale = reading_set_unit(reading, unit);
		if (!is_time && !is_bytes && is_fractional)
			reading->unit = 1 / READING_PARTS_OF_ONE;
		file.scale /= reading->unit;
		file.thread = profile_add_thread(
			reading->profile,
			(struct thread){
				.name = json_string_value(json_object_get(profile, "name")) });
		TRY(json_object_get(profile, "events") ? read_evented(&file, profile)
						       : read_sampled(&file, profile));
	}
	return NULL;
}
