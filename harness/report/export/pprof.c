#include "report/export/pprof.h"

#include "base/gzip.h"
#include "base/index.h"
#include "base/text.h"
#include "trace/formats/pprof_format.h"

struct writer {
	GString *out, *message, *inner;
	struct index *strings, *mappings, *functions;
	uint64_t written;
};

static void put_varint(GString *out, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		g_string_append_c(out, (char)(number | 0x80));
	g_string_append_c(out, (char)number);
}

static void put_number(GString *out, unsigned field, uint64_t number)
{
	put_varint(out, field << 3 | WIRE_VARINT);
	put_varint(out, number);
}

// Moves a message into another, as one of its fields.
static void put_message(GString *out, unsigned field, GString *message)
{
	put_varint(out, field << 3 | WIRE_BYTES);
	put_varint(out, message->len);
	g_string_append_len(out, message->str, (gssize)message->len);
	g_string_truncate(message, 0);
}

static uint32_t string_number(struct writer *writer, const char *text)
{
	uint32_t number;
	g_autoptr(GString) copy = NULL;
	if (index_add(writer->strings, (struct index_key){ .a = (uintptr_t)text_intern(text) },
		      &number))
		put_message(writer->out, PPROF_STRING, copy = g_string_new(text));
	return number;
}

static void put_type(struct writer *writer, const char *type, const char *unit)
{
	put_number(writer->message, PPROF_TYPE_NAME, string_number(writer, type));
	put_number(writer->message, PPROF_TYPE_UNIT, string_number(writer, unit));
	put_message(writer->out, PPROF_SAMPLE_TYPE, writer->message);
}

static uint32_t mapping_id(struct writer *writer, const char *module)
{
	uint32_t number;
	if (index_add(writer->mappings, (struct index_key){ .a = (uintptr_t)module }, &number)) {
		put_number(writer->message, PPROF_ID, number + 1);
		put_number(writer->message, PPROF_MAPPING_FILE, string_number(writer, module));
		// Or pprof would look for the binary, to name its addresses.
		put_number(writer->message, PPROF_MAPPING_HAS_FUNCTIONS, 1);
		put_message(writer->out, PPROF_MAPPING, writer->message);
	}
	return number + 1;
}

// To pprof, a function has one file.
static uint32_t function_id(struct writer *writer, const struct profile *profile,
			    const struct frame *frame)
{
	uint32_t number;
	if (index_add(writer->functions,
		      (struct index_key){ frame->function, (uintptr_t)frame->file, 0 }, &number)) {
		put_number(writer->message, PPROF_ID, number + 1);
		put_number(writer->message, PPROF_FUNCTION_NAME,
			   string_number(writer, profile_function(profile, frame->function)->name));
		put_number(writer->message, PPROF_FUNCTION_FILE,
			   string_number(writer, frame->file ?: ""));
		put_message(writer->out, PPROF_FUNCTION, writer->message);
	}
	return number + 1;
}

static void put_locations(struct writer *writer, const struct profile *profile)
{
	for (guint i = 0; i < profile->frames->len; i++) {
		const struct frame *frame = &g_array_index(profile->frames, struct frame, i);
		uint32_t mapping =
			mapping_id(writer, profile_function(profile, frame->function)->module);
		put_number(writer->inner, PPROF_LINE_FUNCTION, function_id(writer, profile, frame));
		put_number(writer->inner, PPROF_LINE_NUMBER, frame->line);
		put_number(writer->message, PPROF_ID, i + 1);
		put_number(writer->message, PPROF_LOCATION_MAPPING, mapping);
		put_message(writer->message, PPROF_LOCATION_LINE, writer->inner);
		put_message(writer->out, PPROF_LOCATION, writer->message);
	}
}

static void put_sample(struct writer *writer, const struct profile *profile,
		       const struct tally *tally, bool has_calls)
{
	for (uint32_t at = tally->node; at != PROFILE_ROOT; at = profile_node(profile, at)->parent)
		put_varint(writer->inner, profile_node(profile, at)->frame + 1);
	put_message(writer->message, PPROF_SAMPLE_LOCATIONS, writer->inner);
	if (has_calls) {
		put_varint(writer->inner, tally->calls);
		put_varint(writer->inner, tally->unfreed);
	}
	put_varint(writer->inner, profile_amount(profile, &writer->written, tally->weight));
	put_message(writer->message, PPROF_SAMPLE_VALUES, writer->inner);
	const char *thread = profile_thread(profile, tally->thread)->name;
	if (*thread) {
		put_number(writer->inner, PPROF_LABEL_KEY, string_number(writer, "thread"));
		put_number(writer->inner, PPROF_LABEL_TEXT, string_number(writer, thread));
		put_message(writer->message, PPROF_SAMPLE_LABEL, writer->inner);
	}
	put_message(writer->out, PPROF_SAMPLE, writer->message);
}

void pprof_write(GString *out, const struct subject *subject)
{
	static const char *const types[PROFILE_KINDS] = { "samples", "wall", "alloc_space" };
	const struct profile *profile = subject->profile;
	g_autoptr(GString) plain = g_string_new(NULL), message = g_string_new(NULL),
			   inner = g_string_new(NULL);
	SCOPED(index) struct index *strings = index_new();
	SCOPED(index) struct index *mappings = index_new();
	SCOPED(index) struct index *functions = index_new();
	struct writer writer = { plain, message, inner, strings, mappings, functions, 0 };
	string_number(&writer, "");
	// The last type is the one that pprof shows.
	bool has_calls = !isnan(subject->measurement->sampling.allocation_calls);
	if (has_calls) {
		put_type(&writer, "alloc_objects", "count");
		put_type(&writer, "inuse_space", "bytes");
	}
	const struct sampling *sampling = &subject->measurement->sampling;
	if (profile->kind == PROFILE_CPU && !profile->samples && sampling->total_unit)
		put_type(&writer, sampling->event, sampling->total_unit);
	else
		put_type(&writer, types[profile->kind],
			 profile->kind == PROFILE_CPU ? "count"
						      : profile_kind_units[profile->kind]);
	put_locations(&writer, profile);
	for (guint i = 0; i < profile->tallies->len; i++)
		put_sample(&writer, profile, profile_tally(profile, i), has_calls);
	gzip_append(out, plain->str, plain->len);
}
