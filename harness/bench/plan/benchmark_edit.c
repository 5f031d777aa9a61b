#include "bench/plan/benchmark_edit.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "bench/plan/benchmark_reach.h"
#include "bench/plan/tree_diff.h"
#include "bench/project/catalog.h"

#include <string.h>

// The benchmarks' sources of one suite, or of all workers and commands.
struct kin {
	GPtrArray *sources[SIDES]; // NULL if none of their files differs
	GPtrArray *unread;	   // HEAD's other sources that `code` does not cover yet
	GHashTable *code;	   // the set of the names of the functions in those
};

struct benchmark_edits {
	struct benchmark_files files;
	struct tree_diff trees;
	bool has_overrides;
	GHashTable *kins;   // by struct suite, or NULL
	GHashTable *known;  // from an operation and the start of a scenario to its edit
	GHashTable *inputs; // from a scenario to whether its input differs
};

static void kin_free(void *data)
{
	struct kin *kin = data;
	for (enum side side = BASE; side < SIDES; side++)
		g_clear_pointer(&kin->sources[side], g_ptr_array_unref);
	g_ptr_array_unref(kin->unread);
	g_hash_table_unref(kin->code);
	g_free(kin);
}

static void edit_free(void *data)
{
	struct benchmark_edit *edit = data;
	g_ptr_array_unref(edit->files);
	g_ptr_array_unref(edit->overlay);
	g_free(edit);
}

struct benchmark_edits *benchmark_edits_open(const struct comparison_side sides[SIDES],
					     bool has_overrides)
{
	if (!sides[BASE].root || !sides[HEAD].root || !sides[BASE].project || !sides[HEAD].project)
		return NULL;
	struct benchmark_edits *edits = g_new(struct benchmark_edits, 1);
	*edits = (struct benchmark_edits){
		.has_overrides = has_overrides,
		.kins = g_hash_table_new_full(NULL, NULL, NULL, kin_free),
		.known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, edit_free),
		.inputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};
	tree_diff_open(&edits->trees, sides);
	benchmark_files_open(&edits->files, sides);
	return edits;
}

void benchmark_edits_close(struct benchmark_edits *edits)
{
	if (!edits)
		return;
	g_hash_table_unref(edits->kins);
	g_hash_table_unref(edits->known);
	g_hash_table_unref(edits->inputs);
	benchmark_files_cleanup(&edits->files);
	tree_diff_cleanup(&edits->trees);
	g_free(edits);
}

static struct kin *kin_of(struct benchmark_edits *edits, const struct program *program)
{
	const struct suite *suite = NULL;
	for (guint i = 0; program->is_of_suite; i++) {
		suite = project_suite(edits->files.sides[HEAD].project, i);
		if (!suite || suite->program->origin == program->origin)
			break;
	}
	struct kin *kin = g_hash_table_lookup(edits->kins, suite);
	if (kin)
		return kin;
	kin = g_new(struct kin, 1);
	*kin = (struct kin){ .unread = g_ptr_array_new(), .code = g_hash_table_new(NULL, NULL) };
	g_hash_table_insert(edits->kins, (void *)suite, kin);
	if (!benchmark_files_may_differ(&edits->files, suite))
		return kin;
	for (enum side side = BASE; side < SIDES; side++) {
		const GPtrArray *all = benchmark_files_sources(&edits->files, side);
		kin->sources[side] = g_ptr_array_new();
		for (guint i = 0; i < all->len; i++)
			if (benchmark_files_is_source(&edits->files, suite, all->pdata[i]))
				g_ptr_array_add(kin->sources[side], all->pdata[i]);
			else if (side == HEAD)
				g_ptr_array_add(kin->unread, all->pdata[i]);
	}
	return kin;
}

// A benchmark that times none of the project's other files is itself the code under test.
static bool times_other_files(struct kin *kin, const struct benchmark_reach *reach)
{
	g_autoptr(GHashTable) timed = g_hash_table_new(NULL, NULL);
	void *word, *same;
	FOR_ENTRIES(reach->timed, word, same)
		g_hash_table_add(timed, word);
	const struct definition *part;
	FOR_ENTRIES(reach->parts, part, same)
		if (part->has_code)
			g_hash_table_remove(timed, part->name);
	for (;;) {
		FOR_ENTRIES(timed, word, same)
			if (g_hash_table_contains(kin->code, word))
				return true;
		if (!kin->unread->len)
			return false;
		const GPtrArray *definitions = benchmark_files_definitions(
			g_ptr_array_steal_index(kin->unread, kin->unread->len - 1));
		for (guint i = 0; i < definitions->len; i++) {
			const struct definition *one = definitions->pdata[i];
			if (one->has_code)
				definitions_add_names(one, kin->code);
		}
	}
}

static void add_once(GPtrArray *paths, const char *path)
{
	if (!g_ptr_array_find(paths, path, NULL))
		g_ptr_array_add(paths, (void *)path);
}

static gboolean are_alike(const void *left, const void *right)
{
	const struct definition *one = left, *other = right;
	return one->owner == other->owner && g_str_equal(one->text, other->text);
}

static void add_edited_code(const struct benchmark_edits *edits,
			    const struct benchmark_reach reaches[SIDES], enum side side,
			    struct benchmark_edit *edit)
{
	const struct definition *one, *other;
	const struct source *source, *its;
	FOR_ENTRIES(reaches[side].parts, one, source) {
		bool is_kept = !g_ptr_array_find(edits->files.changed, source->path, NULL);
		if (is_kept)
			continue;
		FOR_ENTRIES(reaches[side_other(side)].parts, other, its)
			is_kept = is_kept || are_alike(one, other);
		if (is_kept)
			continue;
		add_once(edit->files, source->path);
		// A function that only prepares for such code may still decide how fast it is.
		edit->may_hold_code |= g_hash_table_contains(reaches[side].measured, one) ||
				       (one->has_code && !one->is_harness &&
					g_hash_table_size(reaches[side].measured));
	}
}

static struct source *source_at(const GPtrArray *sources, const char *path)
{
	for (guint i = 0; i < sources->len; i++)
		if (((struct source *)sources->pdata[i])->path == path)
			return sources->pdata[i];
	return NULL;
}

// The code under test may call back into a benchmark's file, which no name there shows. Only Go
// rules that out.
static bool has_other_edited_code(const struct kin *kin, const struct benchmark_reach *reach,
				  const char *path)
{
	struct source *base = source_at(kin->sources[BASE], path),
		      *head = source_at(kin->sources[HEAD], path);
	if (!base || g_str_has_suffix(path, "_test.go"))
		return false;
	const GPtrArray *before = benchmark_files_definitions(base);
	for (guint i = 0; i < before->len; i++) {
		const struct definition *one = before->pdata[i];
		bool is_code = one->name && (one->has_code || base->language == LANGUAGE_C);
		if (is_code && !one->is_harness && !g_hash_table_contains(reach->parts, one) &&
		    !(head && g_ptr_array_find_with_equal_func(
				      (GPtrArray *)benchmark_files_definitions(head), one,
				      are_alike, NULL)))
			return true;
	}
	return false;
}

enum mention {
	MENTION_NONE,
	MENTION_FOLDER,
	MENTION_SIBLING, // another file in its folder, so the folder's name only leads to that
	MENTION_FILE,
};

static enum mention mention_in(const char *root, const char *path, const char *string)
{
	const char *name = basename(path), *last = basename(string);
	size_t stem = strcspn(name, ".");
	if (g_str_equal(last, name) || (stem && strlen(last) == stem && !strncmp(last, name, stem)))
		return MENTION_FILE;
	g_autofree char *folder = g_strconcat("/", path, NULL);
	folder[name - path + 1] = '\0';
	g_autofree char *whole = g_strconcat(root, folder, NULL);
	if (*last && folder_holds(whole, last))
		return MENTION_SIBLING;
	// As in "testdata", "../testdata/" and "testdata/*.json".
	g_autofree char *fixed = g_strndup(string, strcspn(string, "*%{"));
	if (strlen(fixed) < strlen(string))
		*basename(fixed) = '\0';
	g_autofree char *lead = g_canonicalize_filename(fixed, "/");
	g_autofree char *inside = g_strconcat(lead, "/", NULL);
	return lead[1] && strstr(folder, inside) ? MENTION_FOLDER : MENTION_NONE;
}

static void add_edited_data(const struct benchmark_edits *edits,
			    const struct benchmark_reach *reach, const struct program *program,
			    struct benchmark_edit *edit)
{
	const struct benchmark_files *files = &edits->files;
	const char *root = files->sides[HEAD].root;
	for (guint i = 0; i < files->changed->len; i++) {
		const char *path = files->changed->pdata[i], *string, *same;
		bool is_data = benchmark_files_is_data(files, path), is_named = false;
		if (!is_data && (definitions_language(path) || !strchr(basename(path), '.')))
			continue;
		enum mention most = MENTION_NONE;
		const struct definition *one;
		FOR_ENTRIES(reach->parts, one, same) {
			FOR_ENTRIES(one->strings, string, same) {
				most = is_data ? MAX(most, mention_in(root, path, string)) : most;
				is_named |= g_str_equal(basename(string), basename(path));
			}
		}
		bool is_run =
			!program->is_of_suite && is_data && g_strv_contains(program->run, path);
		is_run |= is_data && !g_strcmp0(program->input_from, path);
		if (!is_named && !is_run && most != MENTION_FILE && most != MENTION_FOLDER)
			continue;
		add_once(edit->files, path);
		// Elsewhere it may be the code's own, such as a grammar; and a command may run it.
		edit->may_hold_code |=
			!g_hash_table_contains(files->declared, path) && (!is_data || is_run);
	}
}

// Go compiles all of a package's tests together.
static void add_packages(const struct benchmark_edits *edits, struct benchmark_edit *edit)
{
	for (guint i = 0; i < edit->files->len; i++) {
		const char *path = edit->files->pdata[i];
		size_t folder = basename(path) - path;
		add_once(edit->overlay, path);
		for (guint j = 0; g_str_has_suffix(path, ".go") && j < edits->files.changed->len;
		     j++) {
			const char *other = edits->files.changed->pdata[j];
			if (g_str_has_suffix(other, "_test.go") && !strncmp(other, path, folder) &&
			    !strchr(other + folder, '/'))
				add_once(edit->overlay, other);
		}
	}
}

static void find_files(struct benchmark_edits *edits, const struct match *match,
		       struct benchmark_edit *edit)
{
	const struct program *program = match->declared[HEAD]->program;
	struct kin *kin = kin_of(edits, program);
	if (!kin->sources[HEAD])
		return;
	struct benchmark_reach reaches[SIDES];
	for (enum side side = BASE; side < SIDES; side++)
		benchmark_reach_find(&reaches[side], kin->sources[side], match->declared[side]);
	for (enum side side = BASE; side < SIDES; side++)
		add_edited_code(edits, reaches, side, edit);
	for (guint i = 0; i < edit->files->len; i++)
		edit->may_hold_code |=
			has_other_edited_code(kin, &reaches[BASE], edit->files->pdata[i]);
	if (edit->files->len && !edit->may_hold_code)
		edit->may_hold_code = !times_other_files(kin, &reaches[HEAD]);
	add_edited_data(edits, &reaches[HEAD], program, edit);
	g_ptr_array_sort(edit->files, text_compare);
	add_packages(edits, edit);
	for (enum side side = BASE; side < SIDES; side++)
		benchmark_reach_cleanup(&reaches[side]);
}

// It is only made for this if a file that could bear on it differs.
static bool has_other_input(struct benchmark_edits *edits, const struct match *match)
{
	const struct bench_case *const *cases = match->declared;
	if (!cases[BASE]->has_input || !cases[HEAD]->has_input)
		return cases[BASE]->has_input != cases[HEAD]->has_input;
	char *key = g_strdup_printf("%u %s", cases[HEAD]->declaration, match->scenario);
	void *differs = NULL;
	if (!g_hash_table_lookup_extended(edits->inputs, key, NULL, &differs)) {
		bool may_differ = false;
		for (guint i = 0; i < edits->files.changed->len; i++)
			may_differ |= !definitions_language(edits->files.changed->pdata[i]);
		g_autoptr(GBytes) base = NULL, head = NULL;
		const struct comparison_side *sides = edits->files.sides;
		if (may_differ)
			error_free(project_make_input(sides[BASE].project, cases[BASE], &base)
					   ?: project_make_input(sides[HEAD].project, cases[HEAD],
								 &head));
		differs = GINT_TO_POINTER(head && !g_bytes_equal(base, head));
	}
	g_hash_table_insert(edits->inputs, key, differs);
	return differs;
}

static const char *find_declared(struct benchmark_edits *edits, const struct match *match)
{
	const struct bench_case *base = match->declared[BASE], *head = match->declared[HEAD];
	if (base->iterations != head->iterations)
		return "its iterations";
	if (edits->has_overrides)
		return NULL;
	if (!params_equal(base->params, base->param_count, head->params, head->param_count))
		return "its parameters";
	if (has_other_input(edits, match))
		return "its input";
	return NULL;
}

struct benchmark_edit benchmark_edits_of(struct benchmark_edits *edits, const struct match *match)
{
	// Only in Google Benchmark can a scenario's name start with that of a function.
	const struct program *program = match->declared[HEAD]->program;
	bool is_in_name = program->is_of_suite && program->runtime == RUNTIME_NATIVE;
	g_autofree char *key = g_strdup_printf("%s/%.*s", match->operation,
					       is_in_name ? (int)strcspn(match->scenario, "/") : 0,
					       match->scenario);
	struct benchmark_edit *known = g_hash_table_lookup(edits->known, key);
	if (!known) {
		known = g_new(struct benchmark_edit, 1);
		*known = (struct benchmark_edit){ .files = g_ptr_array_new(),
						  .overlay = g_ptr_array_new() };
		find_files(edits, match, known);
		g_hash_table_insert(edits->known, g_steal_pointer(&key), known);
	}
	struct benchmark_edit edit = *known;
	edit.declared = find_declared(edits, match);
	// A suite's parameters come from its code, wherever that is.
	const struct bench_case *base = match->declared[BASE];
	edit.is_own = program->is_of_suite && edit.declared && !edit.files->len &&
		      base->iterations == match->declared[HEAD]->iterations;
	if (!program->is_of_suite &&
	    !tree_diff_is_same_run(&edits->trees, base->program, program)) {
		edit.declared = "its arguments";
		edit.is_own = true;
	}
	return edit;
}
