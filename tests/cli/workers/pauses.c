// Preloaded into a runner and all that it starts. The first process to reach the phase PAUSE_AT,
// after PAUSE_AFTER earlier times, writes its pid to PAUSE_PIPE and waits for SIGWINCH. With
// PAUSE_LOG, flushes and renames are listed there.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static void reach(const char *phase)
{
	static int times;
	const char *wanted = getenv("PAUSE_AT"), *after = getenv("PAUSE_AFTER");
	const char *once = getenv("PAUSE_ONCE"), *to_test = getenv("PAUSE_PIPE");
	if (!wanted || !after || !once || !to_test || strcmp(wanted, phase) != 0 ||
	    times++ < atoi(after) || symlink("taken", once))
		return;
	sigset_t go, usual;
	sigemptyset(&go);
	sigaddset(&go, SIGWINCH);
	sigprocmask(SIG_BLOCK, &go, &usual);
	int pipe = open(to_test, O_WRONLY);
	dprintf(pipe, "%d", getpid());
	close(pipe);
	sigwaitinfo(&go, NULL);
	sigprocmask(SIG_SETMASK, &usual, NULL);
}

static int is_runner(void)
{
	return !strcmp(program_invocation_short_name, "profile-hot-path");
}

static void note(const char *call, const char *path)
{
	if (!is_runner())
		return;
	const char *log_path = getenv("PAUSE_LOG");
	if (log_path) {
		int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND, 0666);
		dprintf(log, "%s %s\n", call, path);
		close(log);
	}
	reach(call);
}

static int has_word(char **words, const char *wanted)
{
	while (*words && strcmp(*words, wanted) != 0)
		words++;
	return *words != NULL;
}

__attribute__((constructor)) static void start(__attribute__((unused)) int count, char **words)
{
	const char *name = program_invocation_short_name;
	if (is_runner())
		reach("start");
	else if (!strcmp(name, "git") && has_word(words, "checkout-index"))
		reach("checkout");
	else if (!strcmp(name, "tail"))
		reach("build");
	else if (!strcmp(name, "sleep"))
		reach("command");
	else
		reach(name);
}

FILE *fopen(const char *path, const char *mode)
{
	FILE *file = REAL(fopen)(path, mode);
	if (*mode == 'w' && strstr(path, "-staging-") &&
	    (strstr(path, "/result.json") || strstr(path, ".svg") || strstr(path, "report.")))
		reach("reports");
	return file;
}

int fsync(int fd)
{
	char link[64], path[PATH_MAX] = "";
	snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
	if (readlink(link, path, sizeof path - 1) > 0)
		note("flush", path);
	return REAL(fsync)(fd);
}

int rename(const char *from, const char *to)
{
	note("rename", to);
	return REAL(rename)(from, to);
}

int renameat2(int from_fd, const char *from, int to_fd, const char *to, unsigned flags)
{
	note("rename", to);
	return REAL(renameat2)(from_fd, from, to_fd, to, flags);
}
