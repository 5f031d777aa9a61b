// All processes of one file share its pages in memory, and where those happen to lie decides which
// of them collide in the CPU's caches. Two copies of one large program so differ by several percent
// for as long as they stay cached, however many processes are timed. These draw that luck anew.
#pragma once

#include "bench/worker/worker.h"

// Gives a waiting worker its own copy of the code and constants that it has used so far, but for
// the system's. False if the kernel forbids that. A command's launcher is left alone.
bool fresh_pages_copy(const struct worker *worker);

// The programs in its project that a command's words name, and the libraries there that those link.
// The caller frees the array, which is empty for a worker.
GPtrArray *fresh_pages_files(const struct launch *launch);

// Has the kernel forget those files, and read them into other pages. A file that is in use stays
// where it is. So does one on a tmpfs, which gives false.
bool fresh_pages_reload(const GPtrArray *files);
