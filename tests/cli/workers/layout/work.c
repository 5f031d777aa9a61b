// Code that is as sensitive to its layout as can be: it takes twice as long in one of two orders.
#include <hot_path.h>

#ifndef STEPS
#define STEPS 1000
#endif

void first(void);
void second(void);

HP_OPERATION(work, context)
{
	void (*one)(void) = first, (*other)(void) = second;
	HP_HIDE(one);
	HP_HIDE(other);
	long steps = (uintptr_t)one < (uintptr_t)other ? STEPS : 2 * STEPS;
	HP_MEASURE(context) {
		for (long i = 0, sum = 1; i < steps; i++) {
			sum = sum * 31 + i;
			HP_HIDE(sum);
		}
	}
}

HP_MAIN()
