#include "corpus.h"

#include <stdio.h>
#include <string.h>

#define SPIN(name, salt)                                                                           \
	__attribute__((noinline)) void name(uint64_t steps)                                        \
	{                                                                                          \
		for (uint64_t state = 1; steps; steps--) {                                         \
			state = state * state + (salt);                                            \
			__asm__ __volatile__("" : "+r"(state));                                    \
		}                                                                                  \
	}

SPIN(serve, 5)
SPIN(tidy, 7)

const struct change *corpus_start(const char *name)
{
	const struct change *const groups[] = { late_changes, surrounding_changes, library_changes,
						NULL };
	for (const struct change *const *group = groups; *group; group++) {
		for (const struct change *change = *group; change->name; change++) {
			if (!strcmp(name, "list"))
				puts(change->name);
			if (strcmp(name, change->name) != 0)
				continue;
			if (change->set_up)
				change->set_up();
			return change;
		}
	}
	exit(strcmp(name, "list") != 0);
}
