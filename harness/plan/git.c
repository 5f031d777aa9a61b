#include "plan/git.h"

#include "base/child.h"
#include "base/text.h"

const char *git_current_commit(const char *folder)
{
	struct child_spec spec = {
		.argv = (const char *[]){ "git", "rev-parse", "--verify", "HEAD", NULL },
		.folder = folder,
	};
	g_autofree char *output = NULL;
	SCOPED(error) struct error *err = child_run(&spec, &output);
	return err ? NULL : text_intern(g_strchomp(output));
}
