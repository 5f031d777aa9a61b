#include "store/profile_json.h"

#include "base/index.h"
#include "store/json.h"

#include <errno.h>

enum table_kind {
	FUNCTIONS,
	FRAMES,
	NODES,
	THREADS,
	TALLIES,
	TABLES
};

#define MOST_COLUMNS 4

static const struct {
	const char *key;
	unsigned columns;
} tables[TABLES] = {
	{ "functions", 3 }, { "frames", 4 }, { "nodes", 2 }, { "threads", 3 }, { "tallies", 4 },
};

struct writer {
	json_t *texts;
	struct index *places;
	GString *tables[TABLES];
};

static uint64_t place_of(struct writer *writer, const char *interned)
{
	uint32_t place;
	if (index_add(writer->places, (struct index_key){ .a = (uintptr_t)interned }, &place))
		json_array_append_new(writer->texts, json_text(interned));
	return place;
}

static void write_row(struct writer *writer, enum table_kind kind, const uint64_t *row)
{
	GString *text = writer->tables[kind];
	for (unsigned i = 0; i < tables[kind].columns; i++) {
		// By hand, since printf took most of the time for millions of nodes.
		char number[24], *end = number + sizeof number, *start = end;
		for (uint64_t left = row[i]; left || start == end; left /= 10)
			*--start = (char)('0' + left % 10);
		if (text->len)
			*--start = ' ';
		g_string_append_len(text, start, end - start);
	}
}

#define ROW(kind, ...) write_row(writer, kind, (uint64_t[MOST_COLUMNS]){ __VA_ARGS__ })

static void write_tables(struct writer *writer, const struct profile *profile)
{
	for (guint i = 0; i < profile->functions->len; i++) {
		const struct function *function = profile_function(profile, i);
		uint64_t name = place_of(writer, function->name);
		ROW(FUNCTIONS, name, place_of(writer, function->module), function->unnamed);
	}
	for (guint i = 0; i < profile->frames->len; i++) {
		const struct frame *frame = &g_array_index(profile->frames, struct frame, i);
		ROW(FRAMES, frame->function, frame->file ? place_of(writer, frame->file) + 1 : 0,
		    frame->line, frame->inlined);
	}
	for (guint i = 1; i < profile->nodes->len; i++)
		ROW(NODES, profile_node(profile, i)->parent, profile_node(profile, i)->frame);
	for (guint i = 0; i < profile->threads->len; i++) {
		const struct thread *thread = &g_array_index(profile->threads, struct thread, i);
		ROW(THREADS, (uint32_t)thread->pid, (uint32_t)thread->tid,
		    place_of(writer, thread->name));
	}
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		ROW(TALLIES, tally->thread, tally->node, tally->samples, tally->weight);
	}
}

json_t *profile_to_json(const struct profile *profile)
{
	SCOPED(index) struct index *places = index_new();
	struct writer writer = { .texts = json_array(), .places = places };
	for (enum table_kind kind = 0; kind < TABLES; kind++)
		writer.tables[kind] = g_string_new(NULL);
	write_tables(&writer, profile);
	json_t *object = json_pack("{so}", "texts", writer.texts);
	for (enum table_kind kind = 0; kind < TABLES; kind++) {
		json_object_set_new(object, tables[kind].key,
				    json_string(writer.tables[kind]->str));
		g_string_free(writer.tables[kind], TRUE);
	}
	return object;
}

json_t *profile_calls_to_json(const struct profile *profile, const char *const *names)
{
	SCOPED(profile) struct profile *calls = profile_new();
	g_autofree uint32_t *nodes = g_new0(uint32_t, profile->nodes->len);
	for (guint i = 1; i < profile->nodes->len; i++) {
		const struct frame *frame = profile_node_frame(profile, i);
		struct function function = *profile_function(profile, frame->function);
		if (names)
			function.name = names[frame->function];
		struct frame call = { .function = profile_add_function(calls, function),
				      .file = frame->file,
				      .inlined = frame->inlined };
		nodes[i] = profile_add_node(calls, nodes[profile_node(profile, i)->parent],
					    profile_add_frame(calls, call));
	}
	uint32_t thread = profile_add_thread(calls, (struct thread){ .name = "" });
	for (guint i = 0; i < profile->tallies->len; i++) {
		const struct tally *tally = &g_array_index(profile->tallies, struct tally, i);
		profile_add_tally(calls, (struct tally){ .thread = thread,
							 .node = nodes[tally->node],
							 .samples = tally->samples,
							 .weight = tally->weight });
	}
	return profile_to_json(calls);
}

// False if the row refers to what is not there, or repeats an earlier one.
static bool add_row(struct profile *profile, const json_t *texts, enum table_kind kind,
		    const uint64_t *row)
{
	const char *text[MOST_COLUMNS];
	for (unsigned i = 0; i < MOST_COLUMNS; i++)
		text[i] = json_string_value(json_array_get(texts, row[i] - (kind == FRAMES)));
	guint functions = profile->functions->len, frames = profile->frames->len,
	      nodes = profile->nodes->len, threads = profile->threads->len;
	switch (kind) {
	case FUNCTIONS:
		return text[0] && text[1] &&
		       profile_add_function(profile, (struct function){ .name = text[0],
									.module = text[1],
									.unnamed = row[2] }) ==
			       functions;
	case FRAMES:
		return row[0] < functions &&
		       profile_add_frame(profile, (struct frame){ row[0], row[2], text[1],
								  row[3] }) == frames;
	case NODES:
		return row[0] < nodes && row[1] < frames &&
		       profile_add_node(profile, row[0], row[1]) == nodes;
	case THREADS:
		return text[2] &&
		       profile_add_thread(profile, (struct thread){ (int32_t)row[0],
								    (int32_t)row[1], text[2] }) ==
			       threads;
	default:
		if (row[0] >= threads || row[1] >= nodes || row[3] > UINT64_MAX - profile->weight)
			return false;
		profile_add_tally(profile, (struct tally){ .thread = row[0],
							   .node = row[1],
							   .samples = row[2],
							   .weight = row[3] });
		return true;
	}
}

static bool read_row(char **at, unsigned columns, uint64_t *row)
{
	for (unsigned i = 0; i < columns; i++) {
		if (!g_ascii_isdigit(**at))
			return false;
		errno = 0;
		row[i] = g_ascii_strtoull(*at, at, 10);
		if (errno)
			return false;
		*at += **at == ' ';
	}
	return true;
}

struct error *profile_from_json(const json_t *object, struct profile **out)
{
	SCOPED(profile) struct profile *profile = profile_new();
	const json_t *texts = json_object_get(object, "texts");
	for (enum table_kind kind = 0; kind < TABLES; kind++) {
		char *at = (char *)json_string_value(json_object_get(object, tables[kind].key));
		if (!at)
			return error_new(FAULT_INPUT, "\"%s\" is missing", tables[kind].key);
		for (size_t count = 1; *at; count++) {
			uint64_t row[MOST_COLUMNS] = { 0 };
			if (!read_row(&at, tables[kind].columns, row) ||
			    !add_row(profile, texts, kind, row))
				return error_new(FAULT_INPUT, "row %zu of \"%s\" is not valid",
						 count, tables[kind].key);
		}
	}
	*out = g_steal_pointer(&profile);
	return NULL;
}
