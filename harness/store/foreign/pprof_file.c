// pprof's protocol buffer, from Go and many continuous profilers.
#include "base/cursor.h"
#include "base/index.h"
#include "base/interrupt.h"
#include "store/foreign/reading.h"
#include "trace/formats/pprof_format.h"

// A sample of one byte a frame can name a location that has thousands of inlined calls.
#define MOST_FRAMES_A_BYTE 64

struct field {
	uint64_t number, value;
	struct cursor bytes; // `at` is NULL for a number
};

struct pprof {
	struct reading *reading;
	struct cursor whole;
	GPtrArray *strings;
	GHashTable *mappings, *functions; // id -> its message, as a cursor
	GHashTable *locations;		  // id -> GArray of its frames, the outermost first
	guint types, value_at, count_at;  // the last is `types` if there is no count of samples
	double scale;
	uint64_t frames_left;
	bool is_cut_short; // it refers to a string or a function that it lacks
};

// The format has no fields of other wire types.
static bool next_field(struct cursor *message, struct field *field)
{
	if (!cursor_left(message) || message->overrun)
		return false;
	uint64_t key = take_varint(message);
	*field = (struct field){ .number = key >> 3, .value = take_varint(message) };
	const void *bytes = (key & 7) == WIRE_BYTES ? take_items(message, field->value, 1) : NULL;
	if (bytes)
		field->bytes = cursor_over(bytes, field->value);
	message->overrun |= (!bytes && (key & 7) != WIRE_VARINT) || !field->number;
	return !message->overrun;
}

static uint64_t number_in(struct cursor message, uint64_t number)
{
	uint64_t value = 0;
	for (struct field field; next_field(&message, &field);)
		value = field.number == number && !field.bytes.at ? field.value : value;
	return value;
}

// A repeated number may be packed or not.
static GArray *numbers_in(struct cursor message, uint64_t number)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	for (struct field field; next_field(&message, &field);) {
		if (field.number == number && !field.bytes.at)
			g_array_append_val(all, field.value);
		while (field.number == number && cursor_left(&field.bytes)) {
			uint64_t value = take_varint(&field.bytes);
			g_array_append_val(all, value);
		}
	}
	return all;
}

static const char *text_in(struct pprof *file, struct cursor message, uint64_t number)
{
	uint64_t index = number_in(message, number);
	file->is_cut_short |= index >= file->strings->len;
	return index < file->strings->len ? file->strings->pdata[index] : "";
}

static struct cursor message_of(GHashTable *table, uint64_t id)
{
	const struct cursor *found = g_hash_table_lookup(table, GSIZE_TO_POINTER(id));
	return found ? *found : cursor_over("", 0);
}

// Two numbers, whose keys are bytes that no text has.
static bool is_sample_type(struct cursor message)
{
	struct field name, unit;
	return next_field(&message, &name) && name.number == PPROF_TYPE_NAME && !name.bytes.at &&
	       next_field(&message, &unit) && unit.number == PPROF_TYPE_UNIT && !unit.bytes.at;
}

// Go writes the strings last, so a file that was cut short is told by its types alone.
bool pprof_file_is_one(const void *bytes, size_t size)
{
	struct cursor message = cursor_over(bytes, size);
	bool has_type = false, has_empty_string = false;
	for (struct field field; next_field(&message, &field);) {
		if (field.number == PPROF_SAMPLE_TYPE && is_sample_type(field.bytes))
			return true;
		has_type |= field.number == PPROF_SAMPLE_TYPE && field.bytes.at;
		has_empty_string |= field.number == PPROF_STRING && field.bytes.at && !field.value;
	}
	return has_type && has_empty_string && !message.overrun;
}

static struct error *check_whole(const struct pprof *file)
{
	if (file->is_cut_short)
		return error_hint(error_new(FAULT_INPUT, "this pprof file is cut short or damaged"),
				  "copy the whole file");
	return interrupt_check();
}

static void read_tables(struct pprof *file)
{
	struct cursor message = file->whole;
	for (struct field field; next_field(&message, &field);) {
		if (field.number == PPROF_STRING)
			g_ptr_array_add(file->strings, g_strndup((const char *)field.bytes.at ?: "",
								 cursor_left(&field.bytes)));
		if (field.number == PPROF_MAPPING || field.number == PPROF_FUNCTION)
			g_hash_table_insert(field.number == PPROF_MAPPING ? file->mappings
									  : file->functions,
					    GSIZE_TO_POINTER(number_in(field.bytes, PPROF_ID)),
					    g_memdup2(&field.bytes, sizeof field.bytes));
	}
	file->is_cut_short = message.overrun;
}

// Unless one is wanted, it is the file's default or else its last, as in pprof.
static void choose_type(struct pprof *file)
{
	struct reading *reading = file->reading;
	g_autoptr(GArray) types = g_array_new(FALSE, FALSE, sizeof(struct cursor));
	struct cursor message = file->whole;
	for (struct field field; next_field(&message, &field);)
		if (field.number == PPROF_SAMPLE_TYPE && field.bytes.at)
			g_array_append_val(types, field.bytes);
	const struct cursor *all = (struct cursor *)types->data;
	const char *usual = text_in(file, file->whole, PPROF_DEFAULT_SAMPLE_TYPE);
	reading->wanted = reading->wanted
				  ?: *usual ? usual
					    : text_in(file, all[types->len - 1], PPROF_TYPE_NAME);
	file->types = file->value_at = file->count_at = types->len;
	for (guint i = 0; i < types->len; i++) {
		const char *name = text_in(file, all[i], PPROF_TYPE_NAME);
		file->count_at = !strcmp(name, "samples") ? i : file->count_at;
		if (!reading_takes_event(reading, name) || file->value_at < i)
			continue;
		file->value_at = i;
		file->scale =
			file->count_at == i
				? 1
				: reading_set_unit(reading, text_in(file, all[i], PPROF_TYPE_UNIT));
		if (!strcmp(name, "wall") &&
		    !g_strcmp0(reading->sampling->total_unit, "nanoseconds"))
			reading->profile->kind = PROFILE_WALL;
	}
}

static void read_location(struct pprof *file, struct cursor location)
{
	const char *module = text_in(
		file, message_of(file->mappings, number_in(location, PPROF_LOCATION_MAPPING)),
		PPROF_MAPPING_FILE);
	g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct cursor));
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_hash_table_insert(file->locations, GSIZE_TO_POINTER(number_in(location, PPROF_ID)),
			    frames);
	for (struct field field; next_field(&location, &field);)
		if (field.number == PPROF_LOCATION_LINE)
			g_array_append_val(lines, field.bytes);
	if (!lines->len)
		g_array_append_vals(lines, &(struct cursor){ 0 }, 1);
	for (guint i = lines->len; i--;) {
		struct cursor line = g_array_index(lines, struct cursor, i);
		uint64_t id = number_in(line, PPROF_LINE_FUNCTION);
		struct cursor function = message_of(file->functions, id);
		file->is_cut_short |= id && !cursor_left(&function);
		uint32_t frame = reading_frame(
			file->reading, text_in(file, function, PPROF_FUNCTION_NAME), module,
			(struct frame){ .file = text_in(file, function, PPROF_FUNCTION_FILE),
					.line = MIN(number_in(line, PPROF_LINE_NUMBER), INT32_MAX),
					.inlined = frames->len > 0 });
		g_array_append_val(frames, frame);
	}
}

static struct error *read_sample(struct pprof *file, struct cursor sample)
{
	g_autoptr(GArray) ids = numbers_in(sample, PPROF_SAMPLE_LOCATIONS),
			  values = numbers_in(sample, PPROF_SAMPLE_VALUES);
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	if (values->len != file->types)
		return error_new(FAULT_INPUT,
				 "a sample of this pprof file has %u values for %u types",
				 values->len, file->types);
	for (guint i = ids->len; i--;) {
		const GArray *frames = g_hash_table_lookup(
			file->locations, GSIZE_TO_POINTER(g_array_index(ids, uint64_t, i)));
		if (!frames)
			return error_new(FAULT_INPUT, "this pprof file is cut short or damaged: a "
						      "sample's location is not listed");
		if (frames->len > file->frames_left)
			return error_new(
				FAULT_INPUT,
				"its stacks have more than the limit of %d frames for each byte",
				MOST_FRAMES_A_BYTE);
		file->frames_left -= frames->len;
		g_array_append_vals(stack, frames->data, frames->len);
	}
	struct tally tally = { .samples = file->count_at < file->types
						  ? g_array_index(values, uint64_t, file->count_at)
						  : 0 };
	double value = (double)g_array_index(values, int64_t, file->value_at) * file->scale;
	TRY(reading_stack(file->reading, stack, &tally.node));
	return reading_add_value(file->reading, tally, value);
}

struct error *pprof_file_read(struct reading *reading, const void *bytes, size_t size)
{
	g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) mappings = g_hash_table_new_full(index_hash_word, NULL, NULL, g_free);
	g_autoptr(GHashTable) functions =
		g_hash_table_new_full(index_hash_word, NULL, NULL, g_free);
	g_autoptr(GHashTable) locations =
		g_hash_table_new_full(index_hash_word, NULL, NULL, (GDestroyNotify)g_array_unref);
	struct pprof file = { reading,
			      cursor_over(bytes, size),
			      strings,
			      mappings,
			      functions,
			      locations,
			      .frames_left = size * MOST_FRAMES_A_BYTE };
	read_tables(&file);
	choose_type(&file);
	struct field field;
	for (struct cursor message = file.whole; next_field(&message, &field);) {
		if (field.number == PPROF_LOCATION)
			read_location(&file, field.bytes);
		TRY(check_whole(&file));
	}
	for (struct cursor message = file.whole;
	     file.value_at < file.types && next_field(&message, &field);)
		if (field.number == PPROF_SAMPLE)
			TRY(read_sample(&file, field.bytes));
	return NULL;
}
