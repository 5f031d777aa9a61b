// speedscope's JSON: sampled and evented profiles, one for each thread.
#include "store/foreign/reading.h"

#include <math.h>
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

static struct error *frame_at(const struct speedscope *file, const struct tape_value *index,
			      uint32_t *frame)
{
	double number = tape_number(index);
	if (number < 0 || number >= file->frames->len || number != trunc(number))
		return damaged("a frame that is not in its list");
	*frame = g_array_index(file->frames, uint32_t, (guint)number);
	return NULL;
}

static struct error *read_sampled(struct speedscope *file, const struct tape_value *profile)
{
	const struct tape_value *samples = tape_get(profile, "samples"),
				*weights = tape_get(profile, "weights");
	if (tape_count(samples) != tape_count(weights))
		return damaged("samples and weights that differ in number");
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	const struct tape_value *weight = tape_first(weights);
	TAPE_EACH(sample, samples) {
		if (sample->type != TAPE_LIST)
			return damaged("a sample that is not a list of frames");
		g_array_set_size(stack, tape_count(sample));
		uint32_t *frame = (uint32_t *)stack->data;
		TAPE_EACH(index, sample)
			TRY(frame_at(file, index, frame++));
		struct tally tally = { .thread = file->thread, .samples = file->has_counts };
		TRY(reading_stack(file->reading, stack, &tally.node));
		TRY(reading_add_value(file->reading, tally, tape_number(weight) * file->scale));
		weight = tape_next(weight);
	}
	return NULL;
}

static struct error *read_evented(struct speedscope *file, const struct tape_value *profile)
{
	const struct tape_value *events = tape_get(profile, "events");
	struct profile *stacks = file->reading->profile;
	struct tally open = { .thread = file->thread };
	double before = 0;
	size_t depth = 0;
	TAPE_EACH(event, events) {
		// Rounding the times, and not their differences, keeps the total.
		double at = round(tape_number(tape_get(event, "at")) * file->scale);
		const char *type = tape_text(tape_get(event, "type")) ?: "";
		bool opens = !strcmp(type, "O");
		if (isnan(at) || (!opens && strcmp(type, "C") != 0))
			return damaged("an event with no time, or of an unknown type");
		uint32_t frame = 0;
		TRY(frame_at(file, tape_get(event, "frame"), &frame));
		if (depth && at < before)
			return damaged("events that are out of order");
		// dotnet-trace ends each stack in this, which would take all the self time.
		struct tally spent = open;
		if (depth > 1 &&
		    !strcmp(profile_node_function(stacks, open.node)->name, "CPU_TIME"))
			spent.node = profile_node(stacks, open.node)->parent;
		TRY(reading_add_value(file->reading, spent, depth ? at - before : 0));
		before = at;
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
static bool has_equal_weights(const struct tape_value *profiles)
{
	const struct tape_value *first = NULL;
	TAPE_EACH(profile, profiles) {
		const struct tape_value *weights = tape_get(profile, "weights");
		if (!weights)
			return false;
		first = first ?: tape_first(weights);
		TAPE_EACH(weight, weights)
			if (tape_number(weight) != tape_number(first))
				return false;
	}
	return true;
}

static bool has_fractions(const struct tape_value *profiles)
{
	TAPE_EACH(profile, profiles)
		TAPE_EACH(item, tape_get(profile, "weights") ?: tape_get(profile, "events"))
			if (fmod(tape_number(tape_get(item, "at") ?: item), 1) != 0)
				return true;
	return false;
}

struct error *speedscope_file_read(struct reading *reading, const struct tape_value *document)
{
	const struct tape_value *listed = tape_get(tape_get(document, "shared"), "frames");
	const struct tape_value *profiles = tape_get(document, "profiles");
	g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	TAPE_EACH(one, listed) {
		// Its line is the sample's in some tools, and the function's first in others.
		uint32_t frame =
			reading_frame(reading, tape_text(tape_get(one, "name")),
				      tape_text(tape_get(one, "file")), (struct frame){ 0 });
		g_array_append_val(frames, frame);
	}
	bool is_fractional = has_fractions(profiles);
	struct speedscope file = { reading, frames, .has_counts = has_equal_weights(profiles) };
	TAPE_EACH(profile, profiles) {
		const char *unit = tape_text(tape_get(profile, "unit")) ?: "none";
		bool is_time = g_str_has_suffix(unit, "seconds"), is_bytes = !strcmp(unit, "bytes");
		if (!reading_takes_event(reading, is_time ? "time" : is_bytes ? unit : "weights"))
			continue;
		file.scale = reading_set_unit(reading, unit);
		if (!is_time && !is_bytes && is_fractional)
			reading->unit = 1 / READING_PARTS_OF_ONE;
		file.scale /= reading->unit;
		file.thread = profile_add_thread(
			reading->profile,
			(struct thread){ .name = tape_text(tape_get(profile, "name")) });
		TRY(tape_get(profile, "events") ? read_evented(&file, profile)
						: read_sampled(&file, profile));
	}
	return NULL;
}
