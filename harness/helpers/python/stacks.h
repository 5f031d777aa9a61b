// What the library that notes Python stacks offers to the rest of its process.
#pragma once

#include <stdbool.h>

#pragma GCC visibility push(default)

// Notes the calling thread's stack. The allocation counter calls it for each of its samples.
void hot_path_python_note(void);

// For the binding. From now on, a thread that gets SIGURG notes its stack, which the runner asks of
// it at each sample. Stacks end below the code object `root`. False if they cannot be read.
bool hot_path_python_start(const void *root);

#pragma GCC visibility pop
