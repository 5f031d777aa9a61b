#include "bench/plan/foreign_code.h"

#include "base/file.h"
#include "base/home.h"
#include "base/pattern.h"
#include "base/text.h"
#include "bench/plan/source_file.h"
#include "bench/plan/tree_diff.h"
#include "report/text/progress.h"
#include "runtime/runtime.h"

#include <string.h>

#define SYSTEM_FILES "^/(usr/)?(s?bin|lib\\w*|share)/"
// A build may fill these with other projects' code.
#define PACKAGE_STORES                                                                             \
	"/((site|dist)-packages|node_modules|go-build|\\.(m2|gradle|ivy2|nuget|rustup)|"           \
	"lib/python[.0-9]+|coursier)/"
#define DOCUMENTS "\\.(md|rst|adoc)$"
#define LOAD_OWN_CODE                                                                              \
	"load the project by a relative path, such as run = { \"env\", \"PYTHONPATH=src\", "       \
	"... }, and not by an install or an absolute search path"

// A changed file, as one side has it.
struct source {
	const char *inside, *path; // interned
	const char *name;	   // see source_file_name; NULL unless a copy of it can be loaded
};

struct foreign_code {
	struct tree_diff trees;
	const char *origin; // the work tree, if a side is a checkout
	GArray *sources;
	GPtrArray *runner_folders;
	int64_t builds_began_us, builds_ended_us;
	bool are_all_reached;
};

static void add_sources(struct foreign_code *foreign, enum side side)
{
	const char *top = foreign->trees.tops[side];
	g_autoptr(GList) changed =
		g_list_sort(g_hash_table_get_keys(foreign->trees.changed), (GCompareFunc)strcmp);
	for (const GList *each = changed; each; each = each->next) {
		g_autofree char *path = g_build_filename(top, each->data, NULL);
		if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
		    pattern_fits(DOCUMENTS "|(^|/)\\.artifacts/|" PACKAGE_STORES, each->data))
			continue;
		struct source source = { text_intern(each->data), text_intern(path), NULL };
		const char *name = source_file_name(source.path, top);
		// Both sides may rightly read one data file, unless it is a part of a package.
		source.name = strchr(name, '/') || source_file_is_code(path) ? name : NULL;
		g_array_append_val(foreign->sources, source);
	}
}

struct foreign_code *foreign_code_open(const struct comparison_side sides[SIDES],
				       bool are_all_reached)
{
	if (!sides[BASE].root || !sides[HEAD].root || !strcmp(sides[BASE].root, sides[HEAD].root))
		return NULL;
	if (!open_trace_is_possible()) {
		static bool has_said;
		if (!has_said)
			progress_note(
				"Cannot see which files a case opens, so it is timed even with "
				"--changed-only, and not checked for loading its own code. "
				"That needs Linux 5.5, and a sandbox that allows seccomp "
				"listeners.");
		has_said = true;
		return NULL;
	}
	struct foreign_code *foreign = g_new(struct foreign_code, 1);
	*foreign = (struct foreign_code){
		.sources = g_array_new(TRUE, FALSE, sizeof(struct source)),
		.runner_folders = g_ptr_array_new_with_free_func(free),
		.builds_began_us = MIN(sides[BASE].opened_us, sides[HEAD].opened_us),
		.builds_ended_us = g_get_real_time(),
		.are_all_reached = are_all_reached,
	};
	tree_diff_open(&foreign->trees, sides);
	tree_diff_compare_sources(&foreign->trees);
	for (enum side side = BASE; side < SIDES; side++) {
		add_sources(foreign, side);
		if (!sides[side].checkout)
			continue;
		foreign->origin = checkout_origin(sides[side].checkout);
		error_free(checkout_assume_unchanged(sides[side].checkout));
	}
	// They may be in the work tree, as a submodule.
	for (const char *const *name = (const char *[]){ "", "bindings", "adapters", NULL }; *name;
	     name++) {
		g_autofree char *folder = home_path(*name);
		char *real = realpath(folder, NULL);
		if (real)
			g_ptr_array_add(foreign->runner_folders, real);
	}
	return foreign;
}

void foreign_code_close(struct foreign_code *foreign)
{
	if (!foreign)
		return;
	tree_diff_cleanup(&foreign->trees);
	g_array_unref(foreign->sources);
	g_ptr_array_unref(foreign->runner_folders);
	g_free(foreign);
}

// They end with a zeroed one.
static const struct source *sources_of(const struct foreign_code *foreign)
{
	return (const struct source *)foreign->sources->data;
}

static bool is_of_runner(const struct foreign_code *foreign, const char *path)
{
	for (guint i = 0; i < foreign->runner_folders->len; i++)
		if (path_below(path, foreign->runner_folders->pdata[i]))
			return true;
	return false;
}

// For code in the work tree or in the other side's folder, which has its place in the side's too.
static struct error *check_twin(const struct foreign_code *foreign, enum side side,
				const char *other_top, const char *path)
{
	const char *top = foreign->trees.tops[side];
	const char *inside = other_top ? path_below(path, other_top) : NULL;
	if (!inside || (path_below(path, top) && strlen(top) >= strlen(other_top)))
		return NULL;
	g_autofree char *own = g_build_filename(top, inside, NULL);
	g_autoptr(GBytes) ours = source_file_is_code(own) ? tree_diff_map(own) : NULL;
	g_autoptr(GBytes) theirs = ours ? tree_diff_map(path) : NULL;
	if (!theirs || g_bytes_equal(ours, theirs))
		return NULL;
	return error_hint(error_new(FAULT_MEASURE, "it loads %s, and not its own %s, which differs",
				    path, inside),
			  LOAD_OWN_CODE);
}

static bool is_copy(const struct source *source, const char *path)
{
	return source->name && g_str_has_suffix(path, source->name) &&
	       g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
	       g_str_equal(source_file_name(path, NULL), source->name) &&
	       source_file_has_copy(source->path, path);
}

static bool opened_own(const struct foreign_code *foreign,
		       const struct open_trace *const traces[SIDES], const char *inside)
{
	for (enum side side = BASE; side < SIDES; side++) {
		g_autofree char *own = g_build_filename(foreign->trees.tops[side], inside, NULL);
		if (traces[side] && g_file_test(own, G_FILE_TEST_EXISTS) &&
		    open_trace_has_opened(traces[side], own))
			return true;
	}
	return false;
}

static struct error *check_copy(const struct foreign_code *foreign,
				const struct open_trace *const traces[SIDES], const char *path)
{
	for (const struct source *source = sources_of(foreign); source->inside; source++)
		if (is_copy(source, path) && !opened_own(foreign, traces, source->inside))
			return error_hint(error_new(FAULT_MEASURE,
						    "both sides load %s, and not their own %s, "
						    "which differs",
						    path, source->inside),
					  LOAD_OWN_CODE);
	return NULL;
}

static bool runs_own_change(const struct foreign_code *foreign, const struct open_trace *base)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, base->uses);
	for (void *path; g_hash_table_iter_next(&each, &path, NULL);) {
		const char *inside = path_below(path, foreign->trees.tops[BASE]);
		if (inside && open_trace_has_opened(base, path) && source_file_is_code(path) &&
		    !tree_diff_is_same_file(&foreign->trees, inside))
			return true;
	}
	return false;
}

static const struct source *find_compiled(const struct foreign_code *foreign, GBytes *binary,
					  bool is_built_now)
{
	size_t size;
	const char *data = g_bytes_get_data(binary, &size);
	const char *tops[] = { foreign->trees.tops[BASE], foreign->trees.tops[HEAD],
			       foreign->origin };
	for (size_t i = 0; i < G_N_ELEMENTS(tops) && size; i++) {
		if (!tops[i] || !memmem(data, size, tops[i], strlen(tops[i])))
			continue;
		for (const struct source *source = sources_of(foreign); source->inside; source++)
			if (source_file_is_placed_in(binary, tops[i], source->inside))
				return source;
	}
	for (const struct source *source = sources_of(foreign); source->inside; source++)
		if (is_built_now && source_file_is_named_in(binary, source->inside))
			return source;
	return NULL;
}

static bool is_of_package(const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	return pattern_fits(PACKAGE_STORES, path) || folder_holds(folder, "../pyvenv.cfg");
}

static struct error *check_compiled(const struct foreign_code *foreign,
				    const struct open_trace *base, const char *path)
{
	const struct file_use *use = g_hash_table_lookup(base->uses, path);
	if (!foreign->sources->len || pattern_fits(SYSTEM_FILES, path) ||
	    !source_file_is_code(path) || runtime_of_library(path) != RUNTIME_NATIVE)
		return NULL;
	bool is_built_now = use->changed_us >= foreign->builds_began_us &&
			    use->changed_us <= foreign->builds_ended_us && !is_of_package(path);
	g_autoptr(GBytes) binary = tree_diff_map(path);
	const struct source *source = binary ? find_compiled(foreign, binary, is_built_now) : NULL;
	static const char remedy[] =
		"have `build` write inside the project's folder, and load that by a relative path";
	if (source)
		return error_hint(error_new(FAULT_MEASURE,
					    "both sides load %s, which was built from one version "
					    "of %s",
					    path, source->inside),
				  remedy);
	// A stripped program names no source, and none names a Makefile.
	if (!is_built_now || runs_own_change(foreign, base))
		return NULL;
	return error_hint(error_new(FAULT_MEASURE,
				    "both sides load %s, which a build has just written, so they "
				    "cannot show the change in %s",
				    path, sources_of(foreign)->inside),
			  remedy);
}

static struct error *check_path(const struct foreign_code *foreign,
				const struct open_trace *const traces[SIDES], enum side side,
				const char *path)
{
	char *const *tops = foreign->trees.tops;
	bool is_shared = traces[HEAD] ? open_trace_has_opened(traces[side_other(side)], path)
				      : !path_below(path, tops[BASE]);
	if ((!traces[side] && !is_shared) || is_of_runner(foreign, path))
		return NULL;
	TRY(check_twin(foreign, side, foreign->origin, path));
	TRY(check_twin(foreign, side, tops[side_other(side)], path));
	if (side == BASE || !is_shared)
		return NULL;
	TRY(check_copy(foreign, traces, path));
	return check_compiled(foreign, traces[BASE], path);
}

struct error *foreign_code_check(const struct foreign_code *foreign,
				 const struct open_trace *const traces[SIDES], enum side *at_fault)
{
	for (enum side side = BASE; side < SIDES; side++) {
		*at_fault = side;
		const struct open_trace *trace = traces[HEAD] ? traces[side] : traces[BASE];
		g_autoptr(GList) paths =
			g_list_sort(g_hash_table_get_keys(trace->uses), (GCompareFunc)strcmp);
		for (const GList *path = paths; path; path = path->next)
			if (open_trace_has_opened(trace, path->data))
				TRY(check_path(foreign, traces, side, path->data));
	}
	return NULL;
}

static bool folder_has_copy(const struct foreign_code *foreign, const char *folder,
			    const struct open_trace *trace)
{
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (const struct source *source = sources_of(foreign); source->inside; source++) {
		if (!source->name || !names->len)
			continue;
		g_autofree char *first = g_strndup(source->name, strcspn(source->name, "/"));
		g_autofree char *path = g_build_filename(folder, source->name, NULL);
		if (bsearch(&first, names->pdata, names->len, sizeof first, text_compare) &&
		    !open_trace_has_opened(trace, path) && is_copy(source, path))
			return true;
	}
	return false;
}

bool foreign_code_is_in_reach(const struct foreign_code *foreign, const struct open_trace *trace)
{
	if (foreign->are_all_reached && foreign->sources->len && !runs_own_change(foreign, trace))
		return true;
	bool has_names = false;
	for (const struct source *source = sources_of(foreign); source->inside; source++)
		has_names |= source->name != NULL;
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GHashTableIter each;
	g_hash_table_iter_init(&each, trace->uses);
	for (void *path; has_names && g_hash_table_iter_next(&each, &path, NULL);) {
		if (path_below(path, "/proc") || is_of_runner(foreign, path))
			continue;
		char *folder = g_file_test(path, G_FILE_TEST_IS_DIR) ? g_strdup(path)
								     : g_path_get_dirname(path);
		const char *own = foreign->trees.tops[BASE];
		if (!g_hash_table_add(seen, folder) || g_str_equal(folder, own) ||
		    path_below(folder, own))
			continue;
		if (folder_has_copy(foreign, folder, trace))
			return true;
	}
	return false;
}
