// Profiles and measurements for the tests of reports, written down briefly.
#pragma once

#include "support.h"

#include "report/text/subject.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define assert_lacks(text, part) assert_null(strstr((text), (part)))

struct sketch {
	struct profile *profile;
	struct measurement *measurement;
	struct host host;
	struct subject subject;
	uint32_t thread; // takes the samples that are added
	GString *out;
};

static inline void sketch_count(struct sketch *sketch, const char *name, double total)
{
	struct counter counter = { .name = name, .total = total, .running = 1 };
	counter.absence = isnan(total) ? "not supported" : NULL;
	g_array_append_val(sketch->measurement->counters, counter);
}

static inline struct counter *sketch_counter(struct sketch *sketch, guint index)
{
	return &g_array_index(sketch->measurement->counters, struct counter, index);
}

// A million iterations of 1,000 ns, all of it on a CPU, with no samples yet.
static inline int sketch_set_up(void **state)
{
	struct sketch *sketch = *state = g_new0(struct sketch, 1);
	sketch->profile = profile_new();
	sketch->thread = profile_add_thread(sketch->profile, (struct thread){ 7, 7, "codec" });
	sketch->measurement = measurement_new(NULL);
	sketch->measurement->operation = "serialize";
	sketch->measurement->scenario = "people";
	sketch->measurement->iterations = 1e6;
	sketch->measurement->ns_per_op = 1000;
	sketch->measurement->sampling.event = "cpu-clock";
	sketch->measurement->sampling.frequency_hz = 1999;
	sketch->measurement->sampling.unseen = 0;
	sketch_count(sketch, "task-clock", 1e9);
	sketch->host.load = (struct host_load){ NAN, NAN, NAN, NAN, NAN, NAN };
	sketch->subject = (struct subject){ .title = "serialize/people",
					    .profile = sketch->profile,
					    .measurement = sketch->measurement,
					    .host = &sketch->host,
					    .source_root = "/project" };
	sketch->out = g_string_new(NULL);
	return 0;
}

static inline int sketch_tear_down(void **state)
{
	struct sketch *sketch = *state;
	profile_free(sketch->profile);
	measurement_free(sketch->measurement);
	g_string_free(sketch->out, TRUE);
	g_free(sketch);
	return 0;
}

#define sketch_test(test) cmocka_unit_test_setup_teardown(test, sketch_set_up, sketch_tear_down)

// Frames are outermost first, between `|`: [~]NAME[@MODULE][#LINE], where `~` means inlined.
static inline void sketch_add(struct sketch *sketch, uint64_t samples, const char *stack)
{
	g_auto(GStrv) frames = g_strsplit(stack, "|", -1);
	uint32_t node = PROFILE_ROOT;
	for (char **text = frames; *text; text++) {
		struct frame frame = { .inlined = **text == '~' };
		char *line = strchr(*text, '#'), *module = strchr(*text, '@');
		if (line) {
			frame.file = "/project/src/codec.c";
			frame.line = strtoul(line + 1, NULL, 10);
			*line = 0;
		}
		if (module)
			*module = 0;
		struct function function = { *text + frame.inlined, module ? module + 1 : "codec",
					     strstr(*text, "+0x") != NULL, ORIGIN_NATIVE, false };
		frame.function = profile_add_function(sketch->profile, function);
		node = profile_add_node(sketch->profile, node,
					profile_add_frame(sketch->profile, frame));
	}
	profile_add_tally(sketch->profile, (struct tally){ .thread = sketch->thread,
							   .node = node,
							   .samples = samples,
							   .weight = samples });
	sketch->measurement->sampling.samples += samples;
}

// `count` distinct functions with a sample each, below a stack of `depth` distinct ones.
static inline void sketch_add_many(struct sketch *sketch, unsigned depth, unsigned count)
{
	uint32_t parent = PROFILE_ROOT;
	for (unsigned i = 0; i < depth + count; i++) {
		// Few distinct strings: GLib leaks its table of interned ones each time that it
		// grows.
		g_autofree char *name = g_strdup_printf("f%u", i % 1000);
		g_autofree char *module = g_strdup_printf("m%u", i / 1000);
		struct function function = { name, module, false, ORIGIN_NATIVE, false };
		struct frame frame = { .function =
					       profile_add_function(sketch->profile, function) };
		uint32_t node = profile_add_node(sketch->profile, parent,
						 profile_add_frame(sketch->profile, frame));
		if (i < depth)
			parent = node;
		else
			profile_add_tally(sketch->profile, (struct tally){ .thread = sketch->thread,
									   .node = node,
									   .samples = 1,
									   .weight = 1 });
	}
	sketch->measurement->sampling.samples += count;
}

// What was written, with each run of spaces as one, so that tests do not depend on alignment.
static inline const char *sketch_words(struct sketch *sketch)
{
	while (g_string_replace(sketch->out, "  ", " ", 0))
		continue;
	return sketch->out->str;
}
