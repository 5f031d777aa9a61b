#include "runtime/code_notes.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/index.h"
#include "base/span.h"
#include "base/text.h"

#include <string.h>

#define LARGEST_FILE (1 << 30)
#define LATEST_STACK_NS NS_PER_S

struct collection {
	struct span span;
	pid_t tid;
};

struct stack {
	uint64_t time_ns;
	pid_t tid;
	uint32_t number;
};

struct code_notes {
	char *text;	   // the rest point into it
	GHashTable *texts; // number -> a name or a path
	GHashTable *codes; // "START TIME" -> its places
	GHashTable *calls; // a stack's number -> its caller and frame
	GArray *collections, *stacks;
	GPtrArray *samples, *tallies;
	GHashTable *starts; // a name -> the text of its line
};

char *code_notes_path(const char *folder, pid_t pid)
{
	return g_strdup_printf("%s/jit-%d.notes", folder, pid);
}

// Skips the one character that follows it.
static uint64_t take_number(const char **at)
{
	uint64_t number = 0;
	for (; g_ascii_isdigit(**at); ++*at)
		number = 10 * number + (**at - '0');
	*at += **at != '\0';
	return number;
}

static void take_row(struct code_notes *notes, const char *word, const char *at)
{
	if (!strcmp(word, "allocation") || !strcmp(word, "tally")) {
		g_ptr_array_add(*word == 't' ? notes->tallies : notes->samples, (void *)at);
		return;
	}
	uint64_t first = take_number(&at);
	if (!strcmp(word, "name") || !strcmp(word, "file")) {
		g_hash_table_insert(notes->texts, GSIZE_TO_POINTER(first), (void *)at);
	} else if (!strcmp(word, "code")) {
		char *key = g_strdup_printf("%lu %lu", first, take_number(&at));
		g_hash_table_insert(notes->codes, key, (void *)at);
	} else if (!strcmp(word, "call")) {
		g_hash_table_insert(notes->calls, GUINT_TO_POINTER(first), (void *)at);
	} else if (!strcmp(word, "stack")) {
		struct stack stack = { first, (pid_t)take_number(&at), 0 };
		stack.number = (uint32_t)take_number(&at);
		g_array_append_val(notes->stacks, stack);
	} else if (!strcmp(word, "start")) {
		char *name = g_hash_table_lookup(notes->texts, GSIZE_TO_POINTER(first));
		if (name)
			g_hash_table_insert(notes->starts, name, (void *)at);
	} else if (!strcmp(word, "collection")) {
		struct collection collection = { .span = { first, take_number(&at), 0 } };
		collection.tid = (pid_t)take_number(&at);
		g_array_append_val(notes->collections, collection);
	}
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;
	return (a->tid > b->tid) - (a->tid < b->tid)
		       ?: (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

struct error *code_notes_load(const char *folder, pid_t pid, struct code_notes **out)
{
	g_autofree char *path = code_notes_path(folder, pid);
	char *text;
	*out = NULL;
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
		return NULL;
	TRY(file_read_text(path, LARGEST_FILE, &text));
	struct code_notes *notes = *out = g_new(struct code_notes, 1);
	*notes = (struct code_notes){
		.text = text,
		.texts = g_hash_table_new(index_hash_word, NULL),
		.codes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
		.starts = g_hash_table_new(g_str_hash, g_str_equal),
		.collections = g_array_new(FALSE, FALSE, sizeof(struct collection)),
		.calls = g_hash_table_new(index_hash_word, NULL),
		.stacks = g_array_new(FALSE, FALSE, sizeof(struct stack)),
		.samples = g_ptr_array_new(),
		.tallies = g_ptr_array_new(),
	};
	for (char *row; (row = strsep(&text, "\r\n"));) {
		const char *word = strsep(&row, " ");
		if (row)
			take_row(notes, word, row);
	}
	span_sort(notes->collections);
	g_array_sort(notes->stacks, by_thread_and_time);
	return NULL;
}

void code_notes_free(struct code_notes *notes)
{
	if (!notes)
		return;
	g_hash_table_unref(notes->texts);
	g_hash_table_unref(notes->codes);
	g_hash_table_unref(notes->calls);
	g_hash_table_unref(notes->starts);
	g_array_unref(notes->collections);
	g_array_unref(notes->stacks);
	g_ptr_array_unref(notes->samples);
	g_ptr_array_unref(notes->tallies);
	g_free(notes->text);
	g_free(notes);
}

static const char *take_text(const struct code_notes *notes, const char **at)
{
	return text_intern(g_hash_table_lookup(notes->texts, GSIZE_TO_POINTER(take_number(at))));
}

// They have commas between them, and end at a space.
static size_t take_frames(const struct code_notes *notes, const char *at,
			  struct noted_frame *frames)
{
	size_t count = 0;
	for (; count < CODE_NOTES_MOST_FRAMES && *at && *at != ' ' && (!count || at[-1] == ',');
	     count++) {
		struct noted_frame *frame = &frames[count];
		*frame = (struct noted_frame){ 0 };
		if (*at == '@') {
			at++;
			frame->address = take_number(&at);
			continue;
		}
		frame->name = take_text(notes, &at);
		frame->file = take_text(notes, &at);
		frame->line = (uint32_t)take_number(&at);
	}
	return count;
}

size_t code_notes_frames(const struct code_notes *notes, uint64_t start, uint64_t loaded_ns,
			 uint64_t offset, struct noted_frame frames[CODE_NOTES_MOST_FRAMES])
{
	g_autofree char *key = g_strdup_printf("%lu %lu", start, loaded_ns);
	const char *found = "";
	for (const char *at = g_hash_table_lookup(notes->codes, key);
	     at && *at && take_number(&at) <= offset;) {
		found = at;
		at = strchrnul(at, ' ');
		at += *at != '\0';
	}
	return take_frames(notes, found, frames);
}

// A thread notes its stack before it runs any more code of its own, but may first have to finish a
// system call, or wait for a CPU.
uint32_t code_notes_stack(const struct code_notes *notes, pid_t tid, uint64_t time_ns)
{
	const struct stack *stacks = (const void *)notes->stacks->data,
			   wanted = { time_ns, tid, 0 };
	guint low = 0;
	for (guint high = notes->stacks->len; low < high;) {
		guint middle = low + (high - low) / 2;
		if (by_thread_and_time(&stacks[middle], &wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	bool is_found = low < notes->stacks->len && stacks[low].tid == tid &&
			stacks[low].time_ns - time_ns < LATEST_STACK_NS;
	return is_found ? stacks[low].number : 0;
}

uint32_t code_notes_caller(const struct code_notes *notes, uint32_t stack)
{
	const char *at = g_hash_table_lookup(notes->calls, GUINT_TO_POINTER(stack)) ?: "";
	uint64_t caller = take_number(&at);
	return caller < stack ? (uint32_t)caller : 0;
}

struct noted_frame code_notes_innermost(const struct code_notes *notes, uint32_t stack)
{
	const char *at = g_hash_table_lookup(notes->calls, GUINT_TO_POINTER(stack)) ?: "";
	struct noted_frame frames[CODE_NOTES_MOST_FRAMES];
	take_number(&at);
	return take_frames(notes, at, frames) ? frames[0] : (struct noted_frame){ 0 };
}

uint32_t code_notes_start(const struct code_notes *notes, const char *name, uint32_t line)
{
	const char *at = g_hash_table_lookup(notes->starts, name);
	return at ? (uint32_t)take_number(&at) : line;
}

pid_t code_notes_collecting(const struct code_notes *notes, uint64_t time_ns)
{
	const struct collection *collection = span_find(notes->collections, time_ns, NULL);
	return collection ? collection->tid : 0;
}

size_t code_notes_samples(const struct code_notes *notes)
{
	return notes->samples->len + notes->tallies->len;
}

bool code_notes_has_tallies(const struct code_notes *notes)
{
	return notes->tallies->len > 0;
}

void code_notes_sample(const struct code_notes *notes, size_t index, struct noted_sample *sample)
{
	bool is_tally = index >= notes->samples->len;
	const char *at = is_tally ? notes->tallies->pdata[index - notes->samples->len]
				  : notes->samples->pdata[index];
	sample->time_ns = take_number(&at);
	sample->tid = (pid_t)take_number(&at);
	sample->weight = take_number(&at);
	sample->calls = is_tally ? take_number(&at) : 0;
	sample->samples = is_tally ? take_number(&at) : 1;
	sample->label = take_text(notes, &at);
	sample->depth = take_frames(notes, at, sample->frames);
}

struct error *code_notes_drop_samples(const char *folder, pid_t pid)
{
	g_autofree char *path = code_notes_path(folder, pid);
	g_autofree char *text = NULL;
	TRY(file_read(path, LARGEST_FILE, &text, NULL));
	g_autoptr(GString) kept = g_string_new(NULL);
	for (char *rest = text, *row; (row = strsep(&rest, "\n")) && rest;)
		if (!g_str_has_prefix(row, "allocation ") && !g_str_has_prefix(row, "tally "))
			g_string_append_c(g_string_append(kept, row), '\n');
	unlink(path);
	return file_write(path, kept->str, kept->len);
}
