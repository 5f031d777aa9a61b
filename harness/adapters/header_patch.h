// The common part of the libraries that are preloaded into a suite's build. When a compiler opens
// the framework's header, it gets a patched copy in memory. That works wherever the header is and
// whatever drives the compiler, and no file changes.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// Each adapter's header_patch.c defines it: a descriptor of the patched copy, or -1 if the file is
// to be opened as usual.
static int open_patched(const char *path);

static char *read_text(const char *path, size_t *size)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	FILE *copy = file ? open_memstream(&text, size) : NULL;
	char block[4096];
	while (copy && !feof(file) && !ferror(file))
		fwrite(block, 1, fread(block, 1, sizeof block, file), copy);
	if (copy)
		fclose(copy);
	if (file)
		fclose(file);
	return text;
}

static bool ends_with(const char *text, const char *ending)
{
	return strlen(text) >= strlen(ending) &&
	       !strcmp(text + strlen(text) - strlen(ending), ending);
}

// Tools that copy or install the header must get the real one.
static bool is_compiler(void)
{
	char path[PATH_MAX] = "";
	return readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
	       (!strcmp(basename(path), "cc1plus") || strstr(basename(path), "clang"));
}

// No replacement may be longer than its place. So every line keeps its number, and the file keeps
// the size that the compiler may have seen already.
static void overwrite(char *place, size_t size, const char *replacement)
{
	memset(place, ' ', size);
	memcpy(place, replacement, strnlen(replacement, size));
}

static int open_copy(const char *text, size_t size)
{
	int fd = memfd_create("patched.h", MFD_CLOEXEC);
	if (fd >= 0 && pwrite(fd, text, size, 0) != (ssize_t)size)
		abort();
	return fd;
}

static int open_by(const char *name, const char *path, int flags, va_list rest)
{
	mode_t mode =
		(flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
	// A build may keep LD_PRELOAD and drop the path to the adapter's header.
	bool is_ours =
		(flags & O_ACCMODE) == O_RDONLY && strstr(getenv("CPATH") ?: "", "/adapters/");
	int fd = is_ours && is_compiler() ? open_patched(path) : -1;
	int (*real)(const char *, int, ...) = dlsym(RTLD_NEXT, name);
	return fd >= 0 ? fd : real(path, flags, mode);
}

#define INTERPOSE(function)                                                                        \
	int interposed_##function(const char *path, int flags, ...) __asm__(#function);            \
	int interposed_##function(const char *path, int flags, ...)                                \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, flags);                                                             \
		int fd = open_by(#function, path, flags, rest);                                    \
		va_end(rest);                                                                      \
		return fd;                                                                         \
	}

INTERPOSE(open)
INTERPOSE(open64)
