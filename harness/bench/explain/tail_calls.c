#include "bench/explain/tail_calls.h"

#include "base/pattern.h"

// Of the languages whose compilers make tail calls.
#define ENDINGS "\\.([ch](c|h|pp|xx)?|cs|rs)$"

struct edited {
	const char *word, *file;
	const struct source_diff *diff;
	struct line_range range;
};

static GArray *edited_functions(struct source_edits *edits, enum side side)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct edited));
	const GPtrArray *files = source_edits_changed_files(edits);
	for (guint i = 0; i < files->len; i++) {
		struct edited one = { .file = files->pdata[i] };
		if (pattern_fits(ENDINGS, one.file))
			one.diff = source_edits_diff(edits, one.file);
		const GArray *hunks = one.diff ? source_diff_edits(one.diff) : NULL;
		for (guint at = 0; hunks && at < hunks->len; at++) {
			const struct hunk *hunk = &g_array_index(hunks, struct hunk, at);
			uint32_t end = hunk->start[side] + MAX(hunk->count[side], 1);
			for (uint32_t line = MAX(hunk->start[side], one.range.last + 1); line < end;
			     line = MAX(line, one.range.last) + 1) {
				one.word = source_outline_word_at(one.diff, side, line);
				if (!one.word)
					continue;
				one.range = source_outline_function(one.diff, side, one.word, line);
				g_array_append_val(all, one);
			}
		}
	}
	return all;
}

// The edited function that the caller's line names, if it names the callee and that line does not.
static const struct edited *find_between(const GArray *edited, enum side side, const char *call,
					 const char *callee, uint32_t *line)
{
	for (guint i = 0; i < edited->len; i++) {
		const struct edited *one = &g_array_index(edited, struct edited, i);
		if (!source_outline_mentions(call, one->word))
			continue;
		const char *word = source_outline_word(callee);
		if (source_outline_mentions(call, word))
			return NULL;
		for (*line = one->range.last; *line && *line >= one->range.first; --*line)
			if (source_outline_mentions(source_diff_code(one->diff, side, *line), word))
				return one;
	}
	return NULL;
}

// Under the name that its own samples have, if it has any.
static uint32_t add_frame(struct source_edits *edits, struct profile *to,
			  const struct profile *from, enum side side, const struct edited *edited,
			  struct function function, uint32_t line)
{
	function.name = edited->word;
	const char *file = edited->file;
	for (guint i = 0; i < from->frames->len; i++) {
		const struct frame *frame = &g_array_index(from->frames, struct frame, i);
		if (frame->file && frame->line >= edited->range.first &&
		    frame->line <= edited->range.last &&
		    source_edits_file(edits, side, frame->file) == edited->file &&
		    source_outline_word(profile_function(from, frame->function)->name) ==
			    edited->word)
			function = *profile_function(from, frame->function);
	}
	return profile_add_frame(
		to, (struct frame){ profile_add_function(to, function), line, .file = file });
}

struct profile *tail_calls_restore(struct source_edits *edits, const struct profile *profile,
				   enum side side)
{
	g_autoptr(GArray) edited = edited_functions(edits, side);
	SCOPED(profile) struct profile *copy = profile_new();
	g_autofree uint32_t *nodes = g_new0(uint32_t, profile->nodes->len);
	bool lacks_some = false;
	for (uint32_t node = 1; edited->len && node < profile->nodes->len; node++) {
		uint32_t above = profile_node(profile, node)->parent, parent = nodes[above], line;
		const struct frame *caller = above ? profile_node_frame(profile, above) : NULL;
		const struct source_diff *diff =
			caller && caller->file && !profile_node_frame(profile, node)->inlined
				? source_edits_diff(edits,
						    source_edits_file(edits, side, caller->file))
				: NULL;
		const struct edited *between =
			diff ? find_between(edited, side,
					    source_diff_code(diff, side, caller->line),
					    profile_node_function(profile, node)->name, &line)
			     : NULL;
		if (between && !(between->diff == diff && caller->line >= between->range.first &&
				 caller->line <= between->range.last)) {
			uint32_t frame = add_frame(edits, copy, profile, side, between,
						   *profile_node_function(profile, above), line);
			parent = profile_add_node(copy, parent, frame);
			lacks_some = true;
		}
		nodes[node] = profile_copy_node(copy, parent, profile, node);
	}
	if (!lacks_some)
		return NULL;
	profile_move_tallies(copy, profile, nodes);
	return g_steal_pointer(&copy);
}
