// Notes each program that is started and each library that is opened, in case it misses the
// counter. glibc's versions call one another directly, so every one needs its own stand-in.
#include "helpers/allocations/shared_counts.h"

#include <dlfcn.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

// `failed` is a condition on `result`. An exec that succeeds never gets that far.
#define STARTS_PROGRAM(type, name, parameters, arguments, failed)                                  \
	__attribute__((visibility("default"))) type name parameters                                \
	{                                                                                          \
		__typeof__(&(name)) next = dlsym(RTLD_NEXT, #name);                                \
		own_counts->awaited++;                                                             \
		type result = next arguments; /* NOLINT(bugprone-macro-parentheses) */             \
		if (failed)                                                                        \
			own_counts->awaited--;                                                     \
		return result;                                                                     \
	}

typedef char *const words[];

STARTS_PROGRAM(int, execv, (const char *path, words argv), (path, argv), result)
STARTS_PROGRAM(int, execvp, (const char *file, words argv), (file, argv), result)
STARTS_PROGRAM(int, execve, (const char *path, words argv, words envp), (path, argv, envp), result)
STARTS_PROGRAM(int, execvpe, (const char *file, words argv, words envp), (file, argv, envp), result)
STARTS_PROGRAM(int, fexecve, (int fd, words argv, words envp), (fd, argv, envp), result)
#if __GLIBC_PREREQ(2, 34)
STARTS_PROGRAM(int, execveat, (int fd, const char *path, words argv, words envp, int flags),
	       (fd, path, argv, envp, flags), result)
#endif
STARTS_PROGRAM(int, system, (const char *command), (command), result == -1)
STARTS_PROGRAM(FILE *, popen, (const char *command, const char *modes), (command, modes), !result)

#define SPAWNS(name)                                                                               \
	STARTS_PROGRAM(int, name,                                                                  \
		       (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,  \
			const posix_spawnattr_t *attributes, words argv, words envp),              \
		       (pid, path, actions, attributes, argv, envp), result)

SPAWNS(posix_spawn)
SPAWNS(posix_spawnp)

// On the stack, since this may be the child of a vfork.
#define EXECS_LIST(name, exec, envp)                                                               \
	__attribute__((visibility("default"))) int name(const char *path, const char *arg, ...)    \
	{                                                                                          \
		va_list rest;                                                                      \
		size_t count = 1;                                                                  \
		va_start(rest, arg);                                                               \
		for (const char *word = arg; word; word = va_arg(rest, char *))                    \
			count++;                                                                   \
		va_end(rest);                                                                      \
		char *argv[count];                                                                 \
		argv[0] = (char *)arg;                                                             \
		va_start(rest, arg);                                                               \
		for (size_t i = 1; i < count; i++)                                                 \
			argv[i] = va_arg(rest, char *);                                            \
		char **environment = envp;                                                         \
		va_end(rest);                                                                      \
		return exec(path, argv, environment);                                              \
	}

EXECS_LIST(execl, execve, environ)
EXECS_LIST(execlp, execvpe, environ)
EXECS_LIST(execle, execve, va_arg(rest, char **))

// This must end in a tail call: the real one searches the paths of whichever library called it.
__attribute__((visibility("default"))) void *dlopen(const char *path, int flags)
{
	__typeof__(&dlopen) next = dlsym(RTLD_NEXT, "dlopen");
	if (flags & RTLD_DEEPBIND)
		own_counts->bypass = BYPASS_DEEP_BINDING;
	return next(path, flags);
}
