// Stages of known weight, and names that a page must keep as text.
#include "spin.h"

#include <pthread.h>

NOT_INLINED static void heavy(void)
{
	SPIN(6000000); // </script><!-- <b>&amp;"';
}

NOT_INLINED static void light(void)
{
	SPIN(2000000);
}

// The test renames it, with objcopy.
NOT_INLINED static void odd(void)
{
	SPIN(1000000);
}

static void *helper(void *unused)
{
	pthread_setname_np(pthread_self(), "</script>&;\"'");
	odd();
	HP_KEEP(unused);
	return NULL;
}

HP_OPERATION(work, c)
{
	HP_MEASURE(c) {
		heavy();
		light();
		pthread_t thread;
		pthread_create(&thread, NULL, helper, NULL);
		pthread_join(thread, NULL);
	}
}

HP_MAIN()
