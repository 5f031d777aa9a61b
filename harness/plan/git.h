// What git knows of a project.
#pragma once

// The interned commit that a folder has checked out, or NULL if it is in no repository.
const char *git_current_commit(const char *folder);
