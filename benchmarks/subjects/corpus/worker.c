#include "corpus.h"

#include <hot_path.h>

HP_OPERATION(run, c)
{
	const struct change *change = corpus_start(hp_string(c, "change"));
	uint64_t i = 0;
	HP_MEASURE(c) {
		change->step(i++);
	}
}

HP_MAIN()
