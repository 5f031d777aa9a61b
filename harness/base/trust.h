// In a shared folder such as /tmp, anyone may leave a file under a name that the runner will use.
// An entry there is planted if it is a stranger's: not the user's, root's or the folder's owner's,
// nor that of whoever ran sudo or owns the current folder. Each error is FAULT_INPUT.
#pragma once

#include "base/error.h"

#include <stdbool.h>

bool trust_is_shared(const char *folder); // Sticky, and anyone may write to it.

// Each is an error if something is planted. What does not exist is not.
struct error *trust_check_entry(const char *path); // The last name itself.
struct error *trust_check_links(const char *path); // Any link on the way, or at the end.
struct error *trust_check_way(const char *path);   // Anything on the way, or at the end.
