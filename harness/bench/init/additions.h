// Additions to someone's folder that replace nothing, and are made all together or not at all.
#pragma once

#include "base/error.h"

// What has been added so far. Paths are interned.
struct additions {
	GPtrArray *made;      // files, links and folders, oldest first
	const char *extended; // the one file that was made longer, or NULL
	off_t former_size;
};

// Each makes the folders that lead to its path, and fails if anything is there, even a broken link.
struct error *additions_file(struct additions *additions, const char *path, const char *text);
struct error *additions_link(struct additions *additions, const char *path, const char *target);

// Appends to a file that exists. At most once.
struct error *additions_extend(struct additions *additions, const char *path, const char *text);

void additions_keep(struct additions *additions);
// Takes back whatever was not kept. Accepts a zeroed one.
void additions_cleanup(struct additions *additions);
