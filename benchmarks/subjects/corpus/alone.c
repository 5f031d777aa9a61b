// alone NAME ITERATIONS prints the nanoseconds that the loop took.
#include "corpus.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	require(argc == 3);
	const struct change *change = corpus_start(argv[1]);
	uint64_t iterations = strtoul(argv[2], NULL, 10), start_ns = now_ns();
	for (uint64_t i = 0; i < iterations; i++)
		change->step(i);
	printf("%lu\n", now_ns() - start_ns);
	return 0;
}
