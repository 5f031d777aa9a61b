// A copy of a repository's files in the user's cache, to build in. The user's work tree, index and
// stash are only read. The paths of all checkouts are equally long, since a path that is compiled
// in moves what follows it.
#pragma once

#include "base/error.h"

struct checkout;

// `folder` is in the repository. A NULL commit means the work tree as it is now, less the files
// that git ignores. Nothing is kept from one run to the next, since an old object or data file
// could decide a verdict.
struct error *checkout_open(const char *folder, const char *commit, struct checkout **out);
void checkout_close(struct checkout *checkout); // Accepts NULL.
DEFINE_SCOPED(checkout, checkout_close)

// Replaces the files that git's pathspecs match, from `folder`, with those of the work tree.
struct error *checkout_overlay(const struct checkout *checkout, const char *folder,
			       const char *const *pathspecs);

// Keeps git from opening every file when a program asks it whether the tree is dirty.
struct error *checkout_assume_unchanged(const struct checkout *checkout);

// What `folder` is in the checkout. It may not exist at that commit.
const char *checkout_folder(const struct checkout *checkout);
// The top of the checkout, and that of the work tree which it came from.
const char *checkout_top(const struct checkout *checkout);
const char *checkout_origin(const struct checkout *checkout);
