#include "bench/compare/side.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/text.h"
#include "bench/plan/git.h"
#include "bench/plan/revision.h"
#include "bench/worker/discovery.h"
#include "report/text/progress.h"
#include "store/bundle.h"

static struct error *open_project(struct comparison_side *side, const char *root)
{
	if (!project_is_root(root))
		return NULL;
	side->root = realpath(root, NULL);
	return error_wrap(project_open(root, &side->project), "%s", side->label);
}

static struct error *open_stored(struct comparison_side *side, const char *path)
{
	TRY(result_load(path, &side->stored));
	side->commit = side->stored->commit;
	return NULL;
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
		return error_wrap(open_artifacts(side), "%s", path);
	}
	if (!g_file_test(path, G_FILE_TEST_IS_DIR))
		return open_stored(side, path);
	if (!project_is_root(path) && folder_holds(path, "result.json")) {
		side->artifact_folder = g_strdup(path);
		return open_artifacts(side);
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

// A NULL commit is the work tree.
static struct error *open_checkout(struct comparison_side *side, const char *here,
				   const char *commit)
{
	progress_show("Checking out %s", side->label);
	side->commit = commit ? commit : git_current_commit(here);
	TRY(checkout_open(here, commit, &side->checkout));
	return open_project(side, checkout_folder(side->checkout));
}

static struct error *open_typed(struct comparison_side *side, const char *typed, const char *here,
				bool to_merge_base)
{
	side->label = text_intern(typed);
	if (g_file_test(typed, G_FILE_TEST_EXISTS))
		return open_path(side, typed);
	const char *commit;
	TRY(revision_resolve(here, typed, &commit));
	if (to_merge_base)
		TRY(revision_merge_base(here, commit, &commit));
	return open_checkout(side, here, commit);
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

struct error *sides_open(const char *base, const char *head, struct comparison_side sides[SIDES])
{
	g_autofree char *root = project_find_root(".");
	const char *here = root ? root : ".";
	TRY(open_typed(&sides[BASE], base, here, !head));
	if (head)
		return open_typed(&sides[HEAD], head, here, false);

	sides[HEAD].label = text_intern("the work tree");
	if (sides[BASE].checkout)
		return open_checkout(&sides[HEAD], here, NULL);
	sides[HEAD].commit = git_current_commit(here);
	sides[HEAD].root = root ? realpath(root, NULL) : NULL;
	return project_open(root, &sides[HEAD].project);
}

struct error *sides_discover(struct comparison_side sides[SIDES], const char *const *patterns)
{
	for (const struct comparison_side *side = sides; side < sides + SIDES; side++)
		if (side->project)
			TRY(error_wrap(discovery_run(side->project, patterns), "%s", side->label));
	return NULL;
}

void sides_cleanup(struct comparison_side (*sides)[SIDES])
{
	for (struct comparison_side *side = *sides; side < *sides + SIDES; side++) {
		g_clear_pointer(&side->project, project_close);
		g_clear_pointer(&side->root, free);
		g_clear_pointer(&side->stored, result_free);
		g_clear_pointer(&side->artifact_folder, g_free);
		g_clear_pointer(&side->checkout, checkout_close);
	}
}
