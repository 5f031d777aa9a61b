#include "bench/project/revision.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "bench/project/git.h"

#include <string.h>

static struct error *explain_if_shallow(const char *folder, struct error *err)
{
	g_autofree char *shallow = NULL;
	error_free(git_run(folder, NULL, &shallow, "rev-parse", "--is-shallow-repository", NULL));
	if (g_strcmp0(shallow, "true") != 0)
		return err;
	return error_hint(err,
			  "this clone is shallow; deepen it with: git fetch --unshallow origin "
			  "'+refs/heads/*:refs/remotes/origin/*' (fetch-depth: 0 in GitHub "
			  "Actions, GIT_DEPTH: 0 in GitLab CI)");
}

static const char *commit_named(const char *folder, const char *prefix, const char *revision)
{
	g_autofree char *name = g_strconcat(prefix, revision, "^{commit}", NULL);
	g_autofree char *commit = NULL;
	error_free(git_run(folder, NULL, &commit, "rev-parse", "--verify", "--end-of-options", name,
			   NULL));
	return commit && g_ascii_isxdigit(*commit) ? text_intern(commit) : NULL;
}

struct error *revision_resolve(const char *folder, const char *revision, const char **commit)
{
	*commit = commit_named(folder, "", revision);
	if (*commit)
		return NULL;
	TRY(interrupt_check());
	struct error *err = error_new(FAULT_INPUT,
				      "\"%s\" is not a file, a folder or a git revision", revision);
	SCOPED(error) struct error *no_repository = git_run(folder, NULL, NULL, "rev-parse", NULL);
	if (no_repository)
		return error_hint(err, "%s", no_repository->message);
	if (commit_named(folder, "origin/", revision))
		return error_hint(err, "did you mean \"origin/%s\"?", revision);
	if (strstr(revision, ".."))
		error_hint(err, "give the two sides apart: compare BASE HEAD");
	else
		error_hint(err, "see the branches with: git branch --all");
	return explain_if_shallow(folder, err);
}

struct error *revision_merge_base(const char *folder, const char *commit, const char **base)
{
	*base = git_merge_base(folder, commit, "HEAD");
	if (*base)
		return NULL;
	TRY(interrupt_check());
	return explain_if_shallow(
		folder, error_hint(error_new(FAULT_INPUT, "HEAD and %.12s have no commit in common",
					     commit),
				   "name both sides: compare BASE HEAD"));
}
