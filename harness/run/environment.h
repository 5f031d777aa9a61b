// The variables that a worker gets on top of the runner's own.
#pragma once

#include "model/case.h"

// "NAME=value" for each, ending with NULL. Where the user has set one, it has the user's value.
char **environment_for(const struct program *program);

// What the user should know about a setting of theirs that spoils profiles, or NULL.
const char *environment_warning(void);
