// With header_other.c, a worker that is both C99 and C++11, and uses all of the header.
#include <hot_path.h>

HP_OPERATION(first, c)
{
	HP_MEASURE(c)
		HP_KEEP(c);
}

HP_MAIN()
