#include "bench/explain/source_edits.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

// How far above a project's folder its sources may lie, as in ../../src.
#define MOST_FOLDERS_UP 3
// In the search for edited definitions, which must stay short beside the sampling.
#define MOST_FILES 20000
#define MOST_CHANGED_FILES 200
#define LARGEST_FILE (1 << 20)
#define SOURCE_ENDINGS "\\.([ch](c|h|pp|xx)?|inc|go|py|cs|fs|java|kt|rs|[cm]?[jt]sx?)$"

struct source_edits {
	const char *const *roots;
	GHashTable *files[SIDES];
	GHashTable *diffs; // by file
	GPtrArray *changed_files;
	GArray *definitions;   // of struct definition
	GHashTable *functions; // of struct source_function, by HEAD's name
	GHashTable *changed, *renamed;
};

static const char *from_root(const char *file, const char *root)
{
	g_autofree char *real = realpath(root, NULL);
	if (!g_path_is_absolute(file))
		return file;
	const char *inside = path_below(file, root);
	g_autoptr(GString) up = g_string_new(NULL);
	for (int level = 0; real && !inside && level <= MOST_FOLDERS_UP && *real; level++) {
		inside = path_below(file, real);
		*strrchr(real, '/') = '\0';
		g_string_append(up, inside ? "" : "../");
	}
	return inside ? text_intern(g_string_append(up, inside)->str) : file;
}

const char *source_edits_file(struct source_edits *edits, enum side side, const char *file)
{
	if (!g_hash_table_contains(edits->files[side], file))
		g_hash_table_insert(edits->files[side], (void *)file,
				    (void *)from_root(file, edits->roots[side]));
	return g_hash_table_lookup(edits->files[side], file);
}

const struct source_diff *source_edits_diff(struct source_edits *edits, const char *file)
{
	if (!g_hash_table_contains(edits->diffs, file)) {
		g_autofree char *base = g_canonicalize_filename(file, edits->roots[BASE]);
		g_autofree char *head = g_canonicalize_filename(file, edits->roots[HEAD]);
		g_hash_table_insert(edits->diffs, (void *)file,
				    source_diff_new((const char *[]){ base, head }));
	}
	return g_hash_table_lookup(edits->diffs, file);
}

// A new definition is left out, because only edited lines can use it.
static void add_definitions(struct source_edits *edits, const char *file)
{
	const struct source_diff *diff = source_edits_diff(edits, file);
	for (guint i = 0; diff && i < source_diff_edits(diff)->len; i++) {
		const struct hunk *hunk = &g_array_index(source_diff_edits(diff), struct hunk, i);
		g_autoptr(GHashTable) old = g_hash_table_new(NULL, NULL);
		// Lines that were added may belong to the definition before them.
		for (uint32_t at = 0; at < MAX(hunk->count[BASE], 1); at++)
			g_hash_table_add(old, (void *)source_outline_definition(
						      diff, BASE, hunk->start[BASE] + at));
		for (uint32_t at = 0; at < hunk->count[HEAD]; at++) {
			uint32_t line = hunk->start[HEAD] + at;
			struct definition one = { source_outline_definition(diff, HEAD, line), file,
						  line };
			if (one.name && g_hash_table_remove(old, one.name))
				g_array_append_val(edits->definitions, one);
		}
	}
}

static bool differs(const struct source_edits *edits, const char *file)
{
	g_autofree char *base = NULL, *head = NULL;
	for (enum side side = BASE; side < SIDES; side++) {
		g_autofree char *path = g_build_filename(edits->roots[side], file, NULL);
		if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
			error_free(
				file_read_text(path, LARGEST_FILE, side == BASE ? &base : &head));
	}
	return base && head && strcmp(base, head) != 0;
}

// A header or a file of constants is in no stack, so the tree is searched.
static void find_definitions(struct source_edits *edits)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(paths, g_strdup(""));
	for (guint i = 0; i < paths->len && edits->changed_files->len < MOST_CHANGED_FILES; i++) {
		const char *path = paths->pdata[i], *name;
		if (pattern_fits(SOURCE_ENDINGS, path) && differs(edits, path)) {
			add_definitions(edits, text_intern(path));
			g_ptr_array_add(edits->changed_files, (void *)text_intern(path));
		}
		g_autofree char *whole = g_build_filename(edits->roots[HEAD], path, NULL);
		g_autoptr(GDir) folder = *path && g_file_test(whole, G_FILE_TEST_IS_SYMLINK)
						 ? NULL
						 : g_dir_open(whole, 0, NULL);
		while (folder && paths->len < MOST_FILES && (name = g_dir_read_name(folder)))
			if (!pattern_fits("^(\\.|(node_modules|site-packages)$)", name))
				g_ptr_array_add(paths, g_build_filename(path, name, NULL));
	}
}

// Where one side has a function.
struct place {
	const struct source_diff *diff;
	struct line_range range;
};

static bool has_edit_in(struct place place, enum side side)
{
	return source_diff_has_edit(place.diff, side, place.range.first, place.range.last);
}

// By name. Of overloads that share one, an edited one stands for all.
static GHashTable *places_of(struct source_edits *edits, const struct profile *profile,
			     enum side side)
{
	GHashTable *places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	for (guint i = 0; i < profile->frames->len; i++) {
		const struct frame *frame = &g_array_index(profile->frames, struct frame, i);
		const struct function *function = profile_function(profile, frame->function);
		if (!frame->file)
			continue;
		const char *file = source_edits_file(edits, side, frame->file);
		// Both sides have the same file of a library that is installed.
		g_autofree char *other =
			g_canonicalize_filename(file, edits->roots[side_other(side)]);
		bool is_shared = !strcmp(other, frame->file);
		struct place found = { .diff = is_shared ? NULL : source_edits_diff(edits, file) };
		struct place *known = g_hash_table_lookup(places, function->name);
		if (!found.diff ||
		    (!source_diff_edits(found.diff)->len && !edits->definitions->len) ||
		    (known && known->diff == found.diff && frame->line >= known->range.first &&
		     frame->line <= known->range.last))
			continue;
		found.range =
			source_outline_function(found.diff, side, function->name, frame->line);
		if (!found.range.first)
			continue;
		if (known && known->diff == found.diff && !known->range.head && !found.range.head) {
			known->range.first = MIN(known->range.first, found.range.first);
			known->range.last = MAX(known->range.last, found.range.last);
		} else if (!known || (!has_edit_in(*known, side) &&
				      (has_edit_in(found, side) || !known->range.head))) {
			g_hash_table_insert(places, (void *)function->name,
					    g_memdup2(&found, sizeof found));
		}
	}
	return places;
}

static char *essence_of(const struct place *place, enum side side)
{
	const struct line_range *range = &place->range;
	return source_diff_essence(place->diff, side, range->first, range->last - range->first + 1);
}

static void add_function(struct source_edits *edits, const char *name, const struct place *base,
			 const struct place *head)
{
	g_autofree char *before = base && base->range.head ? essence_of(base, BASE) : NULL;
	g_autofree char *after = essence_of(head, HEAD);
	struct source_function *function = source_function_new(
		head->diff, head->range, edits->definitions, !g_strcmp0(before, after));
	if (!function->is_edited && !function->uses) {
		source_function_free(function);
		return;
	}
	g_hash_table_insert(edits->functions, (void *)name, function);
	g_hash_table_add(edits->changed, (void *)name);
}

// A function that only BASE has was renamed if one that only HEAD has took the place of its head.
static void find_new_name(struct source_edits *edits, GHashTable *const places[SIDES],
			  const char *name, const struct place *base)
{
	GHashTableIter at;
	void *other, *value;
	uint32_t line = source_diff_follow(base->diff, base->range.head);
	for (g_hash_table_iter_init(&at, places[HEAD]);
	     g_hash_table_iter_next(&at, &other, &value);) {
		const struct place *head = value;
		if (head->diff == base->diff && head->range.head == line &&
		    source_outline_word(other) != source_outline_word(name) &&
		    !g_hash_table_contains(places[BASE], other) &&
		    g_hash_table_contains(edits->changed, other))
			g_hash_table_insert(edits->renamed, (void *)name, other);
	}
}

static void find_functions(struct source_edits *edits, struct profile *const profiles[SIDES])
{
	g_autoptr(GHashTable) base = places_of(edits, profiles[BASE], BASE);
	g_autoptr(GHashTable) head = places_of(edits, profiles[HEAD], HEAD);
	GHashTableIter at;
	void *name, *value;
	for (g_hash_table_iter_init(&at, head); g_hash_table_iter_next(&at, &name, &value);)
		add_function(edits, name, g_hash_table_lookup(base, name), value);
	for (g_hash_table_iter_init(&at, base); g_hash_table_iter_next(&at, &name, &value);) {
		const struct place *old = value;
		if (g_hash_table_contains(head, name) || !old->range.head)
			continue;
		// HEAD may still have it, but too fast to be sampled.
		uint32_t line = source_diff_follow(old->diff, old->range.head);
		struct place now = { old->diff,
				     source_outline_function(old->diff, HEAD, name, line) };
		if (now.range.head)
			add_function(edits, name, old, &now);
		else
			find_new_name(edits, (GHashTable *[]){ base, head }, name, old);
	}
}

struct source_edits *source_edits_new(const char *const roots[SIDES])
{
	struct source_edits *edits = g_new(struct source_edits, 1);
	*edits = (struct source_edits){
		.roots = roots,
		.files = { g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL) },
		.diffs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)source_diff_free),
		.changed_files = g_ptr_array_new(),
		.definitions = g_array_new(FALSE, FALSE, sizeof(struct definition)),
		.functions = g_hash_table_new_full(NULL, NULL, NULL,
						   (GDestroyNotify)source_function_free),
		.changed = g_hash_table_new(NULL, NULL),
		.renamed = g_hash_table_new(NULL, NULL),
	};
	if (source_edits_has_two_trees(edits))
		find_definitions(edits);
	return edits;
}

void source_edits_free(struct source_edits *edits)
{
	GHashTable *tables[] = { edits->files[BASE], edits->files[HEAD], edits->functions,
				 edits->diffs,	     edits->changed,	 edits->renamed };
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		g_hash_table_unref(tables[i]);
	g_ptr_array_unref(edits->changed_files);
	g_array_unref(edits->definitions);
	g_free(edits);
}

const GPtrArray *source_edits_changed_files(const struct source_edits *edits)
{
	return edits->changed_files;
}

bool source_edits_has_two_trees(const struct source_edits *edits)
{
	return strcmp(edits->roots[BASE], edits->roots[HEAD]) != 0;
}

const struct source_function *source_edits_function(const struct source_edits *edits,
						    const char *file, const char *name)
{
	const struct source_function *function = g_hash_table_lookup(
		edits->functions, g_hash_table_lookup(edits->renamed, name) ?: name);
	return function && function->diff == g_hash_table_lookup(edits->diffs, file) ? function
										     : NULL;
}

static bool reaches(void *context, enum side side, const struct function *sampled,
		    const struct frame *frame, const char *callee)
{
	const char *file = frame->file ? source_edits_file(context, side, frame->file) : NULL;
	const struct source_function *function =
		source_edits_function(context, file, sampled->name);
	if (!function)
		return true;
	uint32_t line = frame->line;
	if (!line)
		line = callee ? source_function_call_of(function, callee) : 0;
	else if (side == BASE)
		line = source_diff_follow(function->diff, line);
	// A JIT's map may put code in the statement before its own.
	bool may_be_next = sampled->origin == ORIGIN_GENERATED && line < function->range.last &&
			   source_diff_has_edit(function->diff, HEAD, line + 1, line + 1);
	return may_be_next || source_function_is_reached(function, line);
}

struct code_facts source_edits_facts(struct source_edits *edits,
				     struct profile *const profiles[SIDES])
{
	if (source_edits_has_two_trees(edits))
		find_functions(edits, profiles);
	return (struct code_facts){ edits->changed, edits->renamed, reaches, .context = edits };
}
