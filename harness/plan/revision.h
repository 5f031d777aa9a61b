// A project as it was at a git revision, in the user's cache. The user's work tree, index and
// stash are only read.
#pragma once

#include "base/error.h"

// Each takes a folder in the repository. Commits are interned, full hashes.

// The commit that a revision names. The error tells a shallow clone how to deepen.
struct error *revision_resolve(const char *folder, const char *revision, const char **commit);
// Where HEAD and a commit parted.
struct error *revision_merge_base(const char *folder, const char *commit, const char **base);

struct checkout;

// The files of a commit, kept with what was built there for next time. All checkouts' paths are
// equally long. It is safe from other runners until it is closed.
struct error *checkout_open(const char *folder, const char *commit, struct checkout **out);
void checkout_close(struct checkout *checkout); // Accepts NULL.

// What `folder` is in the checkout. It may not exist at that commit.
const char *checkout_folder(const struct checkout *checkout);
