// Folded stacks: a line "outermost;...;innermost COUNT" for each stack. The format does not mark
// threads, so every name is a function.
#include "base/text.h"
#include "store/foreign/reading.h"

#include <string.h>

#define QUOTED_BYTES 60
#define FORM "a line of folded stacks is names joined by \";\", a space, and a count: main;parse 42"

struct folding {
	struct reading *reading;
	GHashTable *frames; // name -> frame, plus 1; the names point into the text
	GArray *stack;
	bool has_fractions;
	size_t stacks, with_two_counts, with_dots, like_thousands;
};

// Where the last word starts, if it is a number that follows a space; or NULL.
static char *find_count(char *line)
{
	char *word = line + strlen(line), *end;
	while (word > line && !g_ascii_isspace(word[-1]))
		word--;
	g_ascii_strtod(word, &end);
	return word > line && g_ascii_isdigit(*word) && !*end && !strpbrk(word, "xX") ? word : NULL;
}

static struct error *refuse_line(const char *line, const char *why)
{
	g_autofree char *start = g_strndup(line, QUOTED_BYTES);
	g_autofree char *printable = text_printable(start);
	return error_hint(error_new(FAULT_INPUT, "%s: \"%s%s\"", why, printable,
				    strlen(line) > QUOTED_BYTES ? "..." : ""),
			  FORM);
}

static uint32_t frame_named(struct folding *folding, char *name)
{
	guint found = GPOINTER_TO_UINT(g_hash_table_lookup(folding->frames, name));
	if (found)
		return found - 1;
	uint32_t number = reading_frame(folding->reading, name, NULL, (struct frame){ 0 });
	g_hash_table_insert(folding->frames, name, GUINT_TO_POINTER(number + 1));
	return number;
}

static struct error *add_line(struct folding *folding, char *line)
{
	char *count = find_count(g_strchomp(line));
	line += strspn(line, " \t");
	if (!*line || *line == '#')
		return NULL;
	if (!count)
		return refuse_line(line, folding->stacks ? "no count ends the line"
							 : "neither a perf.data nor folded stacks");
	double value = g_ascii_strtod(count, NULL);
	const char *dot = strchr(count, '.');
	folding->stacks++;
	folding->with_dots += dot != NULL;
	folding->like_thousands += dot && dot - count <= 3 && *count != '0' && strlen(dot) == 4;
	struct tally tally = { .samples = folding->has_fractions ? 0
					  : value < 0x1p63	 ? (uint64_t)value
								 : UINT64_MAX };
	*count = '\0';
	folding->with_two_counts += find_count(g_strchomp(line)) != NULL;
	if (!value)
		return NULL;

	g_array_set_size(folding->stack, 0);
	for (char *name;
	     folding->stack->len <= READING_MOST_FRAMES && (name = strsep(&line, ";"));) {
		// Some tools end every name with the separator.
		if (!*g_strstrip(name) && !line)
			break;
		uint32_t frame = frame_named(folding, name);
		g_array_append_val(folding->stack, frame);
	}
	TRY(reading_stack(folding->reading, folding->stack, &tally.node));
	return reading_add_value(folding->reading, tally, value / folding->reading->unit);
}

struct error *folded_file_read(struct reading *reading, const char *path, char *text)
{
	if (!reading_takes_event(reading, SAMPLING_FOLDED))
		return error_hint(
			error_new(FAULT_INPUT, "%s is folded stacks, which name no event", path),
			"leave out --event");
	g_autoptr(GHashTable) frames = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	g_autoptr(GPtrArray) lines = g_ptr_array_new();
	struct folding folding = { .reading = reading, .frames = frames, .stack = stack };
	for (char *line; (line = reading_next_line(&text));) {
		const char *count =
			line[strspn(line, " \t")] == '#' ? NULL : find_count(g_strchomp(line));
		folding.has_fractions |= count && fmod(g_ascii_strtod(count, NULL), 1) > 0;
		g_ptr_array_add(lines, line);
	}
	if (folding.has_fractions) {
		reading->unit = 1 / READING_PARTS_OF_ONE;
		reading_set_unit(reading, "none");
	}
	for (guint i = 0; i < lines->len; i++)
		TRY(error_wrap(add_line(&folding, lines->pdata[i]), "%s:%u", path, i + 1));
	if (folding.stacks > 1 && folding.with_two_counts == folding.stacks)
		return error_hint(error_new(FAULT_INPUT, "%s has two counts on every line", path),
				  "give the stacks of one profile, not a difference of two");
	if (folding.with_dots && folding.like_thousands == folding.with_dots &&
	    folding.with_dots < folding.stacks)
		return error_hint(
			error_new(
				FAULT_INPUT,
				"%s has counts such as 1.500, which may be fractions or thousands",
				path),
			"write thousands with no separator, or give every count its decimals");
	return NULL;
}
