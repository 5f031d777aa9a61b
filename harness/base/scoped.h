// Cleanup at the end of a scope. GLib's types use g_autofree and g_autoptr.
#pragma once

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

#define SCOPED(name) __attribute__((cleanup(name##_cleanup)))

// Lets a `struct name *` be declared SCOPED(name).
#define DEFINE_SCOPED(name, release)                                                               \
	static inline void name##_cleanup(struct name **pointer)                                   \
	{                                                                                          \
		if (*pointer)                                                                      \
			release(*pointer);                                                         \
	}

static inline void fd_cleanup(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void file_cleanup(FILE **file)
{
	if (*file)
		fclose(*file);
}
