#include "trace/formats/event_choice.h"

#include "base/quantity.h"
#include "base/text.h"
#include "trace/formats/perf_reader.h"

// Gives the names in the header's order, and a table from each to its number of samples.
static struct error *count_samples(const char *path, const char *wanted, GPtrArray *names,
				   GHashTable *counts)
{
	SCOPED(perf_reader) struct perf_reader *reader = NULL;
	TRY(perf_reader_open(path, &reader));
	const struct perf_header *header = perf_reader_header(reader);
	g_autofree size_t *samples = g_new0(size_t, header->events->len);
	struct record record;
	do {
		TRY(perf_reader_next(reader, &record));
		if (record.type == PERF_RECORD_SAMPLE)
			samples[record.event]++;
		// With nothing to choose or to list, one sample settles it.
	} while (record.type && (header->events->len > 1 || wanted || !samples[0]));

	for (guint i = 0; i < header->events->len; i++) {
		void *name = (void *)perf_header_event(header, i)->name;
		size_t sum = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, name)) + samples[i];
		if (sum && g_hash_table_insert(counts, name, GSIZE_TO_POINTER(sum)))
			g_ptr_array_add(names, name);
	}
	return NULL;
}

static const char *find(const GPtrArray *names, const char *wanted)
{
	const char *modified = NULL;
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		if (!wanted || !strcmp(name, wanted))
			return name;
		if (!modified && g_str_has_prefix(name, wanted) &&
		    strchr(":/", name[strlen(wanted)]))
			modified = name;
	}
	return modified;
}

struct error *event_choose(const char *path, const char *wanted, struct event_choice *choice)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
	TRY(count_samples(path, wanted, names, counts));
	choice->name = find(names, wanted);

	g_autoptr(GString) others = g_string_new(NULL);
	for (guint i = 0; i < names->len; i++) {
		size_t samples = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, names->pdata[i]));
		if (names->pdata[i] != choice->name)
			g_string_append_printf(
				others, "%s%s (%s sample%s)", others->len ? ", " : "",
				(const char *)names->pdata[i], quantity_count((double)samples).text,
				samples == 1 ? "" : "s");
	}
	choice->others = others->len ? text_intern(others->str) : NULL;
	if (!choice->name && choice->others)
		return error_hint(
			error_new(FAULT_INPUT, "the recording has no samples of \"%s\"", wanted),
			"give --event one of: %s", choice->others);
	return NULL;
}
