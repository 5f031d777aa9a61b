#include "work.h"

int main(int argc, char **argv)
{
	work_set_up();
	volatile uint64_t state = 1;
	for (long left = argc > 1 ? strtol(argv[1], NULL, 10) : 1; left > 0; left--)
		state = work(state);
	return 0;
}
