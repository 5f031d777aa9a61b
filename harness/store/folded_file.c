#include "store/folded_file.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"

#include <string.h>

#define LARGEST_FILE (1 << 30)
#define MOST_FRAMES 100000
// Beyond it, JSON's readers no longer count exactly.
#define MOST_SAMPLES (1ULL << 53)
#define QUOTED_BYTES 60
#define FORM "a line of folded stacks is names joined by \";\", a space, and a count: main;parse 42"

struct folding {
	struct profile *profile;
	GHashTable *frames; // name -> frame, plus 1; the names point into the text
	uint64_t unnamed;
	size_t stacks, with_two_counts;
};

static struct error *read_text(const char *path, char **text)
{
	g_autofree char *bytes = NULL;
	size_t size;
	TRY(file_read(path, LARGEST_FILE, &bytes, &size));
	if (g_str_has_prefix(bytes, "\xff\xfe") || g_str_has_prefix(bytes, "\xfe\xff")) {
		g_autofree char *wide = bytes;
		bytes = g_convert(wide, (gssize)size, "UTF-8", "UTF-16", NULL, &size, NULL);
	}
	if (bytes && strlen(bytes) == size) {
		*text = g_steal_pointer(&bytes);
		return NULL;
	}
	return error_hint(error_new(FAULT_INPUT, "%s is not text, so not folded stacks", path),
			  "a perf.data must be given as a file, not through a pipe");
}

// Where the last word starts, if it is a number that follows something; or NULL.
static char *find_count(char *line)
{
	char *word = line + strlen(line);
	while (word > line && (g_ascii_isdigit(word[-1]) || word[-1] == '.'))
		word--;
	return word > line && g_ascii_isdigit(*word) && g_ascii_isspace(word[-1]) ? word : NULL;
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
	bool unnamed = !*name || !strcmp(name, "[unknown]");
	struct function function = { .name = unnamed ? "[unknown]" : name, .unnamed = unnamed };
	struct frame frame = { .function = profile_add_function(folding->profile, function) };
	uint32_t number = profile_add_frame(folding->profile, frame);
	g_hash_table_insert(folding->frames, name, GUINT_TO_POINTER(number + 1));
	return number;
}

static struct error *add_line(struct folding *folding, char *line)
{
	struct profile *profile = folding->profile;
	char *count = find_count(line), *end;
	if (!*line || *line == '#')
		return NULL;
	if (!count)
		return refuse_line(line, folding->stacks ? "no count ends the line"
							 : "neither a perf.data nor folded stacks");
	uint64_t samples = g_ascii_strtoull(count, &end, 10);
	// "1.000" may be a thousand.
	if (*end && strcmp(end, ".0") != 0 && strcmp(end, ".00") != 0)
		return refuse_line(count, "the count is not a whole number");
	if (samples > MOST_SAMPLES - profile->samples)
		return refuse_line(count, "the counts add up to more than 2^53");
	*count = '\0';
	folding->stacks++;
	folding->with_two_counts += find_count(g_strchomp(line)) != NULL;
	if (!samples)
		return NULL;

	uint32_t node = PROFILE_ROOT, depth = 0;
	for (char *name; (name = strsep(&line, ";"));) {
		if (++depth > MOST_FRAMES)
			return error_new(FAULT_INPUT,
					 "the stack is deeper than the limit of %d frames",
					 MOST_FRAMES);
		// Some tools end every name with the separator.
		if (*g_strstrip(name) || line)
			node = profile_add_node(profile, node, frame_named(folding, name));
	}
	if (profile_function(profile, profile_node_frame(profile, node)->function)->unnamed)
		folding->unnamed += samples;
	profile_add_tally(profile,
			  (struct tally){ .node = node, .samples = samples, .weight = samples });
	return NULL;
}

struct error *folded_file_read(const char *path, struct profile **out, struct sampling *sampling)
{
	g_autofree char *text = NULL;
	TRY(read_text(path, &text));
	SCOPED(profile) struct profile *profile = profile_new();
	profile_add_thread(profile, (struct thread){ 0 });
	g_autoptr(GHashTable) frames = g_hash_table_new(g_str_hash, g_str_equal);
	struct folding folding = { .profile = profile, .frames = frames };
	size_t number = 1;
	for (char *line = text, *next; line && *line; line = next, number++) {
		TRY(interrupt_check());
		char *end = line + strcspn(line, "\r\n");
		next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
		*end = '\0';
		// Files that were joined have a mark at the start of each.
		while (g_str_has_prefix(line, "\uFEFF"))
			line += strlen("\uFEFF");
		TRY(error_wrap(add_line(&folding, g_strstrip(line)), "%s:%zu", path, number));
	}
	if (folding.stacks > 1 && folding.with_two_counts == folding.stacks)
		return error_hint(error_new(FAULT_INPUT, "%s has two counts on every line", path),
				  "give the stacks of one profile, not a difference of two");
	if (!profile->samples)
		return error_hint(error_new(FAULT_INPUT, "%s is empty: it has no samples", path),
				  "give an artifact folder, a perf.data or folded stacks");
	sampling->event = text_intern(SAMPLING_FOLDED);
	sampling->samples = profile->samples;
	sampling->unnamed = folding.unnamed;
	*out = g_steal_pointer(&profile);
	return NULL;
}
