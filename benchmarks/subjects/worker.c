#include "work.h"

#include <hot_path.h>

HP_OPERATION(work, c)
{
	work_set_up();
	uint64_t state = 1;
	HP_MEASURE(c) {
		state = work(state);
	}
	HP_KEEP(state);
}

HP_MAIN()
