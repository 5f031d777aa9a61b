#include "bench/explain/source_function.h"

#include "base/pattern.h"

#include <string.h>

#define NAMES                                                                                      \
	"\\b(?!(?:auto|const|double|else|for|if|in|int|long|new|range|return|self|size_t|static|"  \
	"std|string|this|var|void|while)\\b)([A-Za-z_]\\w*)"
#define ASSIGNED_NAMES "\\b([A-Za-z_]\\w*)(?:\\[[^]]*\\])*\\s*(?:[-+*/|&:]|<<|>>)?=(?![=>])"
#define JUMP "\\b(return|break|continue|goto)\\b"
#define MOST_COMPARED_LINES 100

struct function_line {
	bool is_edited; // or next to code that was removed
	uint32_t cause; // a line that is edited or uses a definition, and reaches this one; or 0
};

static struct function_line *line_at(const struct source_function *function, uint32_t line)
{
	const struct line_range *range = &function->range;
	return line >= range->first && line <= range->last ? &function->lines[line - range->first]
							   : NULL;
}

static const char *code_at(const struct source_function *function, enum side side, uint32_t line)
{
	return source_diff_code(function->diff, side, line) ?: "";
}

// How the edits so far can affect other lines. The tables lead from a name to an edited line.
struct influence {
	GHashTable *named, *assigned;
	uint32_t jump; // an edit that decides whether the rest runs
};

static void add_names(GHashTable *names, const char *pattern, const char *code, uint32_t line)
{
	g_autoptr(GMatchInfo) match = NULL;
	for (g_regex_match(pattern_compiled(pattern), code, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL))
		g_hash_table_insert(names, g_match_info_fetch(match, 1), GUINT_TO_POINTER(line));
}

// The latest edit that has one of the code's names.
static uint32_t find_names(GHashTable *names, const char *code)
{
	GHashTableIter at;
	void *name, *line;
	uint32_t latest = 0;
	for (g_hash_table_iter_init(&at, names); g_hash_table_iter_next(&at, &name, &line);)
		if (source_outline_mentions(code, name))
			latest = MAX(latest, GPOINTER_TO_UINT(line));
	return latest;
}

static void add_edit(struct source_function *function, struct influence *influence,
		     const char *code, uint32_t line)
{
	function->is_edited = true;
	*line_at(function, line) = (struct function_line){ true, line };
	add_names(influence->named, NAMES, code, line);
	add_names(influence->assigned, ASSIGNED_NAMES, code, line);
	if (!influence->jump && pattern_fits(JUMP, code))
		influence->jump = line;
}

// The line that stands for code that was removed from the function, or 0.
static uint32_t place_of_removal(const struct source_function *function, const struct hunk *hunk)
{
	const struct line_range *range = &function->range;
	uint32_t before = hunk->start[HEAD] - !!hunk->count[HEAD];
	if (before >= range->first && before < range->last)
		return before + 1;
	const char *last = code_at(function, BASE, hunk->start[BASE] + hunk->count[BASE] - 1);
	if (before + 1 == range->first && pattern_fits("^\\s*[@[]", last))
		return range->first;
	const char *first = code_at(function, BASE, hunk->start[BASE]);
	const char *head = code_at(function, HEAD, range->head);
	bool was_inside = range->head && strspn(first, " \t") > strspn(head, " \t");
	return before == range->last && was_inside ? before : 0;
}

// Whether a line of a hunk has code that the hunk's other side lacks.
static bool is_novel(const struct source_diff *diff, const struct hunk *hunk, enum side side,
		     uint32_t line)
{
	g_autofree char *own = source_diff_essence(diff, side, line, 1);
	enum side other = side_other(side);
	bool is_known = !*own;
	for (uint32_t i = 0; !is_known && i < MIN(hunk->count[other], MOST_COMPARED_LINES); i++) {
		g_autofree char *twin = source_diff_essence(diff, other, hunk->start[other] + i, 1);
		is_known = !strcmp(own, twin);
	}
	return !is_known;
}

static void add_hunk(struct source_function *function, struct influence *influence,
		     const struct hunk *hunk)
{
	uint32_t place = 0, kept = 0;
	for (uint32_t i = 0, line = hunk->start[HEAD]; i < hunk->count[HEAD]; i++, line++) {
		const char *code = code_at(function, HEAD, line);
		if (!line_at(function, line) || !pattern_fits("\\S", code))
			continue;
		kept = kept ?: line;
		if (is_novel(function->diff, hunk, HEAD, line)) {
			add_edit(function, influence, code, line);
			place = place ?: line;
		}
	}
	place = place ?: kept ?: place_of_removal(function, hunk);
	if (!place)
		return;
	add_edit(function, influence, "", place);
	for (uint32_t i = 0, line = hunk->start[BASE]; i < hunk->count[BASE]; i++, line++)
		if (is_novel(function->diff, hunk, BASE, line))
			add_edit(function, influence, code_at(function, BASE, line), place);
}

static void add_uses(struct source_function *function, struct influence *influence,
		     const GArray *definitions)
{
	for (uint32_t line = function->range.first; line <= function->range.last; line++) {
		const char *code = code_at(function, HEAD, line);
		for (guint i = 0; i < definitions->len; i++) {
			const struct definition *one =
				&g_array_index(definitions, struct definition, i);
			if (!source_outline_mentions(code, one->name))
				continue;
			function->uses = function->uses ?: one;
			line_at(function, line)->cause = line;
			add_names(influence->assigned, ASSIGNED_NAMES, code, line);
		}
	}
}

// An edit reaches the block that it heads, what follows its jump, and the lines that share a name
// with it. What it assigns is followed further, through other assignments.
static void spread(struct source_function *function, struct influence *influence)
{
	const struct line_range *range = &function->range;
	for (uint32_t line = range->first; line <= range->last; line++) {
		const char *code = code_at(function, HEAD, line);
		const struct function_line *parent =
			line_at(function, source_outline_parent(function->diff, HEAD, line));
		uint32_t *cause = &line_at(function, line)->cause;
		// A parameter has the name of what an edit assigns, but is not its effect.
		if (!*cause && line > range->head &&
		    (*cause = find_names(influence->assigned, code)))
			add_names(influence->assigned, ASSIGNED_NAMES, code, *cause);
		*cause = *cause ?: parent ? parent->cause : 0;
	}
	for (uint32_t line = range->first, edit = 0; line <= range->last; line++) {
		uint32_t *cause = &line_at(function, line)->cause;
		// Compilers put some of a statement's work at the head of its block, and its
		// objects' destructors at the end.
		if (line_at(function, line)->is_edited) {
			edit = line;
			struct function_line *parent = line_at(
				function, source_outline_parent(function->diff, HEAD, line));
			if (parent && !parent->cause)
				parent->cause = line;
		}
		if (!*cause && pattern_fits("^\\s*}\\s*$", code_at(function, HEAD, line)))
			*cause = edit;
		*cause = *cause ?: find_names(influence->named, code_at(function, HEAD, line));
		if (!*cause && line > influence->jump)
			*cause = influence->jump;
		if (!*cause && range->first < range->head && function->lines->is_edited)
			*cause = range->first;
	}
}

struct source_function *source_function_new(const struct source_diff *diff, struct line_range range,
					    const GArray *definitions, bool only_moved)
{
	struct source_function *function = g_new0(struct source_function, 1);
	function->diff = diff;
	function->range = range;
	function->lines = g_new0(struct function_line, range.last - range.first + 1);
	g_autoptr(GHashTable) named = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) assigned =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct influence influence = { named, assigned, 0 };
	const GArray *edits = source_diff_edits(diff);
	add_uses(function, &influence, definitions);
	for (guint i = 0; i < edits->len && !only_moved; i++)
		add_hunk(function, &influence, &g_array_index(edits, struct hunk, i));
	if (function->is_edited || function->uses)
		spread(function, &influence);
	return function;
}

void source_function_free(struct source_function *function)
{
	g_free(function->lines);
	g_free(function);
}

bool source_function_is_reached(const struct source_function *function, uint32_t line)
{
	return !line_at(function, line) || line_at(function, line)->cause;
}

uint32_t source_function_edit_for(const struct source_function *function, uint32_t line)
{
	uint32_t cause = line_at(function, line) ? line_at(function, line)->cause : 0, nearest = 0;
	if (cause && line_at(function, cause)->is_edited)
		return cause;
	for (uint32_t at = function->range.first; at <= function->range.last; at++)
		if (line_at(function, at)->is_edited && (!nearest || at <= line))
			nearest = at;
	return nearest;
}

uint32_t source_function_call_of(const struct source_function *function, const char *callee)
{
	const char *word = source_outline_word(callee);
	uint32_t best = 0;
	int best_rank = -1;
	for (uint32_t line = function->range.head + 1; line <= function->range.last; line++) {
		const struct function_line *at = line_at(function, line);
		int rank = at ? at->is_edited + !!at->cause : -1;
		if (rank > best_rank &&
		    source_outline_mentions(code_at(function, HEAD, line), word)) {
			best = line;
			best_rank = rank;
		}
	}
	return best;
}
