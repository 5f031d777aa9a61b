#include "runtime/notes_writer.h"

#include "base/file.h"
#include "base/text.h"
#include "runtime/runtime.h"

#include <fts.h>
#include <string.h>

#define MOST_SOURCE_FILES 200000

static void notes_writer_cleanup(struct notes_writer *writer)
{
	g_array_unref(writer->codes);
	g_string_free(writer->text, TRUE);
	g_string_free(writer->row, TRUE);
	g_hash_table_unref(writer->numbers);
	g_clear_pointer(&writer->sources, g_hash_table_unref);
}

static void take_own_row(struct notes_writer *writer, const char *row)
{
	bool is_file = g_str_has_prefix(row, "file ");
	char *text = NULL;
	if (is_file || g_str_has_prefix(row, "name "))
		writer->last_number = strtoul(row + strlen("file "), &text, 10);
	if (is_file && *text)
		g_string_append_printf(writer->text, "file %u %s\n", writer->last_number,
				       notes_writer_locate(writer, text + 1));
	else
		g_string_append_printf(writer->text, "%s\n", row);
}

struct error *notes_writer_run(const char *left_in, const char *root, pid_t pid, const char *folder)
{
	g_autofree char *dump = NULL;
	SCOPED(notes_writer)
	struct notes_writer writer = { .left_in = left_in,
				       .root = root,
				       .pid = pid,
				       .codes = g_array_new(FALSE, FALSE, sizeof(struct jit_code)),
				       .text = g_string_new(NULL),
				       .row = g_string_new(NULL),
				       .numbers = g_hash_table_new(NULL, NULL) };
	TRY(jit_dump_read(folder, pid, &dump, writer.codes));
	// The JVM's agent and Node's script write some themselves, and may be at it still.
	g_autofree char *own_path = code_notes_path(left_in, pid), *own = NULL;
	size_t size = 0;
	if (g_file_test(own_path, G_FILE_TEST_IS_REGULAR))
		TRY(file_read(own_path, G_MAXSSIZE, &own, &size));
	for (char *rest = own, *row; (row = strsep(&rest, "\n")) && rest;)
		take_own_row(&writer, row);
	for (enum runtime runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (runtime_specs[runtime]->write_notes)
			TRY(runtime_specs[runtime]->write_notes(&writer));
	g_autofree char *path = code_notes_path(folder, pid);
	unlink(path);
	return writer.text->len ? file_write(path, writer.text->str, writer.text->len) : NULL;
}

static unsigned number_of(struct notes_writer *writer, const char *word, const char *text)
{
	unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->numbers, text));
	if (number || !text)
		return number;
	number = ++writer->last_number;
	g_hash_table_insert(writer->numbers, (void *)text, GUINT_TO_POINTER(number));
	g_autofree char *one_line = g_strdelimit(g_strdup(text), "\r\n", ' ');
	g_string_append_printf(writer->text, "%s %u %s\n", word, number, one_line);
	return number;
}

unsigned notes_writer_name(struct notes_writer *writer, const char *name)
{
	return number_of(writer, "name", name);
}

static GHashTable *list_sources(const char *root)
{
	GHashTable *sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						    (GDestroyNotify)g_ptr_array_unref);
	FTS *walk = fts_open((char *[]){ (char *)root, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
	FTSENT *entry;
	for (int count = 0; walk && count < MOST_SOURCE_FILES && (entry = fts_read(walk));
	     count++) {
		if (entry->fts_level &&
		    (*entry->fts_name == '.' || !strcmp(entry->fts_name, "node_modules")))
			fts_set(walk, entry, FTS_SKIP);
		if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP)
			continue;
		GPtrArray *paths = g_hash_table_lookup(sources, entry->fts_name);
		if (!paths)
			g_hash_table_insert(sources, g_strdup(entry->fts_name),
					    paths = g_ptr_array_new_with_free_func(g_free));
		g_ptr_array_add(paths, g_strdup(entry->fts_path));
	}
	if (walk)
		fts_close(walk);
	return sources;
}

const char *notes_writer_locate(struct notes_writer *writer, const char *path)
{
	if (!writer->root || g_path_is_absolute(path))
		return text_intern(path);
	writer->sources = writer->sources ?: list_sources(writer->root);
	const GPtrArray *paths = g_hash_table_lookup(writer->sources, basename(path));
	g_autofree char *ending = g_strconcat("/", path, NULL);
	const char *found = NULL;
	for (guint i = 0; paths && i < paths->len; i++)
		if (g_str_has_suffix(paths->pdata[i], ending))
			found = found ? path : paths->pdata[i];
	return text_intern(found ?: path);
}

void notes_writer_add(struct notes_writer *writer, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_string_append_vprintf(writer->row, format, args);
	va_end(args);
}

void notes_writer_add_place(struct notes_writer *writer, uint64_t offset,
			    const struct noted_frame *frames, size_t count)
{
	notes_writer_add(writer, " %lu=", offset);
	for (size_t i = 0; i < count; i++) {
		unsigned name = notes_writer_name(writer, frames[i].name);
		notes_writer_add(writer, "%s%u:%u:%u", i ? "," : "", name,
				 number_of(writer, "file", frames[i].file), frames[i].line);
	}
}

void notes_writer_end_row(struct notes_writer *writer)
{
	g_string_append_printf(writer->text, "%s\n", writer->row->str);
	g_string_truncate(writer->row, 0);
}
