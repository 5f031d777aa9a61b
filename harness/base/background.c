#include "base/background.h"

#include <signal.h>

GThread *background_start(const char *name, GThreadFunc run, void *data)
{
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	GThread *thread = g_thread_try_new(name, run, data, NULL);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return thread;
}
