#include "store/foreign/reading.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "trace/symbols/symbol.h"

#include <string.h>

// Beyond it, JSON's readers no longer count exactly.
#define MOST_SAMPLES (1ULL << 53)
#define MOST_WEIGHT ((uint64_t)INT64_MAX)
#define MOST_EVENTS 256

bool reading_takes_event(struct reading *reading, const char *name)
{
	g_autofree char *printable = text_printable(name);
	const char *event = text_intern(printable), *wanted = reading->wanted;
	if (reading->events->len < MOST_EVENTS && !g_ptr_array_find(reading->events, event, NULL))
		g_ptr_array_add(reading->events, (void *)event);
	// A modifier, as in cycles:u, may be left out.
	if (!reading->sampling->event &&
	    (!wanted || (g_str_has_prefix(event, wanted) && strchr(":", event[strlen(wanted)]))))
		reading->sampling->event = event;
	return event == reading->sampling->event;
}

uint32_t reading_frame(struct reading *reading, const char *name, const char *module,
		       struct frame frame)
{
	bool unnamed = !name || !*name || !strcmp(name, READING_UNKNOWN);
	// Some tools leave the names of C++ and Rust as the linker has them.
	if (!unnamed && name[0] == '_' && (name[1] == 'Z' || name[1] == 'R'))
		name = symbol_readable_name(name);
	const char *slash = module ? strrchr(module, '/') : NULL;
	struct function function = { .name = unnamed ? READING_UNKNOWN : name,
				     .module = slash ? slash + 1 : module,
				     .unnamed = unnamed };
	frame.function = profile_add_function(reading->profile, function);
	frame.file = frame.file && *frame.file ? frame.file : NULL;
	return profile_add_frame(reading->profile, frame);
}

struct error *reading_check_depth(size_t frames)
{
	if (frames > READING_MOST_FRAMES)
		return error_new(FAULT_INPUT, "the stack is deeper than the limit of %d frames",
				 READING_MOST_FRAMES);
	return NULL;
}

struct error *reading_stack(struct reading *reading, const GArray *frames, uint32_t *node)
{
	TRY(reading_check_depth(frames->len));
	*node = PROFILE_ROOT;
	for (guint i = 0; i < frames->len; i++)
		*node = profile_add_node(reading->profile, *node,
					 g_array_index(frames, uint32_t, i));
	return NULL;
}

struct error *reading_add(struct reading *reading, struct tally tally)
{
	struct profile *profile = reading->profile;
	TRY(interrupt_check());
	if (tally.samples > MOST_SAMPLES - profile->samples)
		return error_new(FAULT_INPUT, "the counts add up to more than 2^53");
	if (tally.weight > MOST_WEIGHT - profile->weight)
		return error_new(FAULT_INPUT, "the weights add up to more than 2^63");
	if (!tally.weight)
		return NULL;
	if (!profile->threads->len)
		profile_add_thread(profile, (struct thread){ 0 });
	if (tally.node == PROFILE_ROOT)
		tally.node =
			profile_add_node(profile, PROFILE_ROOT,
					 reading_frame(reading, NULL, NULL, (struct frame){ 0 }));
	reading->sampling->unnamed +=
		profile_node_function(profile, tally.node)->unnamed * tally.samples;
	profile_add_tally(profile, tally);
	return NULL;
}

struct error *reading_add_value(struct reading *reading, struct tally tally, double value)
{
	if (!(value >= 0))
		return error_hint(error_new(FAULT_INPUT, "a weight is negative, or not a number"),
				  "give one profile, not a difference of two");
	tally.weight = value < (double)MOST_WEIGHT ? (uint64_t)round(value) : UINT64_MAX;
	return reading_add(reading, tally);
}

double reading_set_unit(struct reading *reading, const char *unit)
{
	static const char *const times[] = { "nanoseconds", "microseconds", "milliseconds",
					     "seconds" };
	for (size_t i = 0; i < G_N_ELEMENTS(times); i++) {
		if (strcmp(unit, times[i]) != 0)
			continue;
		reading->sampling->total_unit = text_intern(*times);
		return pow(1000, (double)i);
	}
	g_autofree char *printable = text_printable(unit);
	reading->sampling->total_unit = text_intern(printable);
	if (!strcmp(unit, "bytes"))
		reading->profile->kind = PROFILE_ALLOCATIONS;
	return 1;
}

char *reading_next_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");
	if (!*line)
		return NULL;
	*rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
	*end = '\0';
	// Files that were joined have a mark at the start of each.
	while (g_str_has_prefix(line, "\uFEFF"))
		line += strlen("\uFEFF");
	return line;
}
