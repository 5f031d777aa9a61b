// The cases that a whole matrix leaves out because their runtime is not installed.
#pragma once

#include "model/case.h"

// Zero it to start.
struct absentees {
	unsigned cases[RUNTIME_COUNT];
};

bool absentees_is_absent(const struct program *program);

// A sentence for each runtime that has any, with its install command. The caller frees them.
char **absentees_describe(const struct absentees *absentees);
