#include <hot_path.h>

HP_OPERATION(empty, c)
{
	HP_MEASURE(c) {
		HP_KEEP(0);
	}
}

HP_MAIN()
