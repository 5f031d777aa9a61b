// The GitHub workflow that `init` writes.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define INIT_SUBMODULE "tools/profile-hot-path"

// For the project in the current folder, which is `folder` from the repository's top. It sets up
// the tools of each of `frameworks`, a list that ends with NULL and may repeat a name.
//
// Unless the repository has INIT_SUBMODULE, it fetches the runner from where this one's source was
// cloned. If that is unknown, it still needs the submodule, and `lacks_runner` is set. The caller
// frees it.
char *workflow_text(const char *folder, const char *const *frameworks, bool has_submodule,
		    bool *lacks_runner);
