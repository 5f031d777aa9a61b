#include "bench/plan/side.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/text.h"
#include "bench/project/git.h"
#include "bench/project/revision.h"
#include "bench/worker/discovery.h"
#include "config/source.h"
#include "report/text/progress.h"
#include "store/bundle.h"

#include <string.h>
#include <sys/stat.h>

static struct error *open_project(struct comparison_side *side, const char *root)
{
	if (!project_is_root(root))
		return NULL;
	side->root = realpath(root, NULL);
	side->opened_us = g_get_real_time();
	return error_wrap(project_open(root, &side->project), "%s", side->label);
}

static struct error *open_stored(struct comparison_side *side, const char *path)
{
	TRY(result_load(path, &side->stored));
	side->commit = side->stored->commit;
	return NULL;
}

// What is no saved result may be a profile. If it is neither, its name says which was meant.
static struct error *or_profile(struct comparison_side *side, const char *path,
				struct error *no_result)
{
	struct stat status;
	bool is_json = g_str_has_suffix(path, ".json");
	if (!no_result || stat(path, &status) || S_ISFIFO(status.st_mode) ||
	    (is_json && status.st_size > RESULT_MOST_BYTES))
		return no_result;
	struct error *no_profile =
		profile_loader_open(path, (struct load_options){ 0 }, &side->loaded);
	bool was_result = no_profile && (side->artifact_folder || is_json);
	error_free(was_result ? no_profile : no_result);
	return was_result ? no_result : no_profile;
}

static struct error *open_artifacts(struct comparison_side *side)
{
	g_autofree char *result = g_build_filename(side->artifact_folder, "result.json", NULL);
	return open_stored(side, result);
}

static struct error *open_path(struct comparison_side *side, const char *path)
{
	if (bundle_is_one(path)) {
		TRY(guardian_scratch_folder(&side->artifact_folder));
		TRY(bundle_unpack(path, side->artifact_folder));
		return or_profile(side, path, error_wrap(open_artifacts(side), "%s", path));
	}
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return or_profile(side, path, open_stored(side, path));
	if (!project_is_root(path) && folder_holds(path, "result.json")) {
		side->artifact_folder = g_strdup(path);
		return or_profile(side, path, open_artifacts(side));
	}
	if (!project_is_root(path) &&
	    (folder_holds(path, "error.txt") || folder_holds(path, "perf.data")))
		return error_hint(error_new(FAULT_INPUT, "%s has no result.json", path),
				  "compare the folders of runs of a case that finished");
	side->commit = git_current_commit(path);
	// From a subfolder, "." is the project that every other command would use.
	g_autofree char *real = realpath(path, NULL), *here = realpath(".", NULL);
	g_autofree char *root = g_strcmp0(real, here) ? NULL : project_find_root(".");
	return open_project(side, root ? root : path);
}

struct error *side_current_benchmarks(char ***overlay)
{
	g_autofree char *root = project_find_root(".");
	if (!root)
		return error_hint(error_new(FAULT_INPUT, "there are no benchmarks here"),
				  "run it in a project, or start one with: profile-hot-path init");
	struct settings settings;
	TRY(settings_load(root, &settings));
	g_autoptr(GStrvBuilder) pathspecs = g_strv_builder_new();
	g_strv_builder_add_many(pathspecs, "scenarios", ":(icase)" SOURCE_SETTINGS, NULL);
	g_auto(GStrv) listed = g_strsplit(settings.project.benchmark_files ?: "", ",", -1);
	for (char **pathspec = listed; *pathspec; pathspec++) {
		if (!*g_strstrip(*pathspec))
			continue;
		g_autofree char *files = NULL;
		TRY(git_list_files(root, *pathspec, &files));
		if (!*files)
			return error_hint(
				error_new(FAULT_INPUT,
					  "benchmark_files has \"%s\", which "
					  "matches no file",
					  *pathspec),
				"put commas between paths from %s; git must not ignore them", root);
		g_strv_builder_add(pathspecs, *pathspec);
	}
	*overlay = g_strv_builder_end(pathspecs);
	return NULL;
}

char *side_describe_overlay(const char *folder, const char *const *overlay)
{
	GString *text = g_string_new(NULL);
	for (; *overlay; overlay++) {
		g_autofree char *files = NULL;
		error_free(git_list_files(folder, *overlay, &files));
		for (char *rest = files, *name; (name = strsep(&rest, "\n"));) {
			g_autofree char *path = g_build_filename(folder, name, NULL);
			struct stat status;
			if (*name && !lstat(path, &status))
				g_string_append_printf(text, "\n%s %ld.%ld", name,
						       status.st_mtim.tv_sec,
						       status.st_mtim.tv_nsec);
		}
	}
	return g_string_free(text, FALSE);
}

struct error *side_open_commit(struct comparison_side *side, const char *here, const char *commit,
			       const char *const *overlay)
{
	progress_show("Checking out %s", side->label);
	side->commit = commit ? commit : git_current_commit(here);
	side->has_work_tree_files = !commit || overlay;
	side->overlay = overlay;
	TRY(checkout_open(here, commit, &side->checkout));
	if (overlay)
		TRY(checkout_overlay(side->checkout, here, overlay));
	return open_project(side, checkout_folder(side->checkout));
}

struct error *side_open_again(struct comparison_side *side,
			      const struct comparison_side sides[SIDES], const char *const *paths)
{
	const struct comparison_side *base = &sides[BASE];
	*side = (struct comparison_side){ base->label, base->commit, .has_work_tree_files = true };
	g_autofree char *here = g_strconcat(
		checkout_origin(base->checkout),
		checkout_folder(base->checkout) + strlen(checkout_top(base->checkout)), NULL);
	side->copied = g_strdupv((char **)paths);
	TRY(checkout_open(here, base->commit, &side->checkout));
	if (base->overlay)
		TRY(checkout_overlay(side->checkout, here, base->overlay));
	g_auto(GStrv) pathspecs = g_new0(char *, g_strv_length((char **)paths) + 1);
	for (size_t i = 0; paths[i]; i++)
		pathspecs[i] = g_strconcat(":(literal)", paths[i], NULL);
	TRY(checkout_overlay(side->checkout, sides[HEAD].root, (const char *const *)pathspecs));
	TRY(open_project(side, checkout_folder(side->checkout)));
	return side->project ? NULL : error_new(FAULT_INPUT, "%s has no scenarios", side->label);
}

static struct error *open_typed(struct comparison_side *side, const char *typed, const char *here,
				bool to_merge_base, const char *const *overlay)
{
	side->label = text_intern(typed);
	if (g_file_test(typed, G_FILE_TEST_EXISTS))
		return open_path(side, typed);
	const char *commit;
	TRY(revision_resolve(here, typed, &commit));
	if (to_merge_base)
		TRY(revision_merge_base(here, commit, &commit));
	return side_open_commit(side, here, commit, overlay);
}

bool sides_is_pattern(const char *typed)
{
	if (g_file_test(typed, G_FILE_TEST_EXISTS))
		return false;
	g_autofree char *root = project_find_root(".");
	const char *commit;
	SCOPED(error) struct error *err = revision_resolve(root ? root : ".", typed, &commit);
	if (!err)
		return false;
	g_clear_pointer(&err, error_free);
	SCOPED(project) struct project *project = NULL;
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	err = project_open(root, &project);
	if (!err)
		err = project_select(project, (const char *[]){ typed, NULL }, NULL, cases);
	// Only a build would tell whether a suite has such a case.
	return !err || (project && project_suite(project, 0));
}

struct error *sides_open(const char *base, const char *head, const char *const *overlay,
			 struct comparison_side sides[SIDES])
{
	g_autofree char *root = project_find_root(".");
	const char *here = root ? root : ".";
	TRY(open_typed(&sides[BASE], base, here, !head, overlay));
	if (head)
		TRY(open_typed(&sides[HEAD], head, here, false, overlay));
	if (overlay && !sides[BASE].checkout && !sides[HEAD].checkout)
		return error_new(FAULT_INPUT,
				 "--current-benchmarks is for a git revision, and neither "
				 "side is one");
	if (head)
		return NULL;

	sides[HEAD].label = text_intern("the work tree");
	if (sides[BASE].checkout)
		return side_open_commit(&sides[HEAD], here, NULL, NULL);
	sides[HEAD].commit = git_current_commit(here);
	sides[HEAD].opened_us = g_get_real_time();
	sides[HEAD].root = root ? realpath(root, NULL) : NULL;
	return project_open(root, &sides[HEAD].project);
}

struct error *sides_discover(struct comparison_side sides[SIDES], const char *const *patterns,
			     uint64_t timeout_ns)
{
	enum side at_fault = BASE;
	struct error *err = discovery_run_sides(
		(struct project *[]){ sides[BASE].project, sides[HEAD].project }, patterns,
		timeout_ns, &at_fault);
	return error_wrap(err, "%s", sides[at_fault].label);
}

void side_cleanup(struct comparison_side *side)
{
	g_clear_pointer(&side->project, project_close);
	g_clear_pointer(&side->root, free);
	g_clear_pointer(&side->copied, g_strfreev);
	g_clear_pointer(&side->loaded, loaded_profile_free);
	g_clear_pointer(&side->stored, result_free);
	g_clear_pointer(&side->artifact_folder, g_free);
	g_clear_pointer(&side->checkout, checkout_close);
}

void sides_cleanup(struct comparison_side (*sides)[SIDES])
{
	for (enum side side = BASE; side < SIDES; side++)
		side_cleanup(&(*sides)[side]);
}
