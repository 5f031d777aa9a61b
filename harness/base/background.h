// Threads beside the runner's own.
#pragma once

#include <glib.h>

// It takes no signals: those are for the main thread, whose waits they interrupt. NULL if there
// can be no more threads.
GThread *background_start(const char *name, GThreadFunc run, void *data);
