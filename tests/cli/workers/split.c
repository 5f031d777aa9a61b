// A loop that is split 60/30/10 between three functions.
#include "spin.h"

#ifdef INLINED
#define PART __attribute__((always_inline)) static inline
#else
#define PART NOT_INLINED static
#endif

PART void sixty(void)
{
	SPIN(12000);
}

PART void thirty(void)
{
	SPIN(6000);
}

PART void ten(void)
{
	SPIN(2000);
}

HP_OPERATION(split, c)
{
#ifdef DELETES_ITSELF
	hp_check(c, !unlink("worker"), "cannot delete the program");
#endif
	HP_MEASURE(c) {
		sixty();
		thirty();
		ten();
	}
}

HP_MAIN()
