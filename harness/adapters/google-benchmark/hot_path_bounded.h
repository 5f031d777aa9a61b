// What a source file gets that reads State::max_iterations. It may size its data by that, so its
// program's loops must end there.
#ifndef HOT_PATH_BOUNDED_H
#define HOT_PATH_BOUNDED_H

#include "hot_path_benchmark.h"

__attribute__((constructor)) static void hot_path_note_bound_()
{
	hot_path::note("max_iterations");
}

#endif
