// hot-path-launcher MARK PROGRAM [ARGUMENT...]: the worker that stands in for a `command`.
//
// It runs the program once an iteration; or, if an argument holds MARK, once a batch with the
// batch's size in MARK's place. It is a small program of its own because a child's peak memory
// starts from its parent's.
#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	FROM_RUNNER = 3,
	TO_RUNNER = 4,
};

static void __attribute__((noreturn))
fail(const char *program, const char *what, const char *detail)
{
	dprintf(TO_RUNNER, "fail %.*s %s%s\n", (int)strcspn(program, "\n"), program, what, detail);
	exit(1);
}

static char *with_size(const char *argument, const char *mark, unsigned long iterations)
{
	char *filled;
	size_t size;
	FILE *out = open_memstream(&filled, &size);
	for (const char *found; (found = strstr(argument, mark)); argument = found + strlen(mark))
		fprintf(out, "%.*s%lu", (int)(found - argument), argument, iterations);
	fputs(argument, out);
	fclose(out);
	return filled;
}

// Gives the program's peak memory, in KiB.
static long run_once(char **argv, const posix_spawn_file_actions_t *actions)
{
	pid_t pid;
	int cause = posix_spawnp(&pid, argv[0], actions, NULL, argv, environ), status;
	if (cause)
		fail(argv[0], "cannot be run: ", strerror(cause));
	struct rusage usage;
	if (TEMP_FAILURE_RETRY(wait4(pid, &status, 0, &usage)) < 0)
		fail(argv[0], "cannot be waited for: ", strerror(errno));
	if (WIFSIGNALED(status))
		fail(argv[0], "was killed by SIG", sigabbrev_np(WTERMSIG(status)) ?: "RT");
	if (status) {
		char code[16];
		snprintf(code, sizeof code, "%d", WEXITSTATUS(status));
		fail(argv[0], "exited with code ", code);
	}
	return usage.ru_maxrss;
}

static void run_batch(const char *mark, char **words, int count, unsigned long iterations,
		      const posix_spawn_file_actions_t *actions)
{
	char **argv = calloc(count + 1, sizeof *argv);
	unsigned long runs = iterations;
	for (int i = 0; i < count; i++) {
		argv[i] = with_size(words[i], mark, iterations);
		if (iterations && strstr(words[i], mark))
			runs = 1;
	}

	long peak_kib = 0;
	uint64_t start_ns = clock_now_ns();
	for (unsigned long run = 0; run < runs; run++) {
		long kib = run_once(argv, actions);
		peak_kib = kib > peak_kib ? kib : peak_kib;
	}
	dprintf(TO_RUNNER, "done %lu peak-rss=%ld\n", clock_now_ns() - start_ns, peak_kib * 1024);

	for (int i = 0; i < count; i++)
		free(argv[i]);
	free(argv);
}

int main(int argc, char **argv)
{
	FILE *orders = fdopen(FROM_RUNNER, "r");
	if (argc < 3 || !orders) {
		fputs("This program is a part of profile-hot-path, which runs it.\n", stderr);
		return 1;
	}
	unsetenv("HOT_PATH_PIPES");
	fcntl(FROM_RUNNER, F_SETFD, FD_CLOEXEC);
	fcntl(TO_RUNNER, F_SETFD, FD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, open("/dev/null", O_WRONLY | O_CLOEXEC),
					 STDOUT_FILENO);

	dprintf(TO_RUNNER, "hot-path 1\n");
	char *line = NULL;
	for (size_t room = 0; getline(&line, &room, orders) > 0 && strcmp(line, "stop\n") != 0;) {
		if (!strcmp(line, "start\n"))
			dprintf(TO_RUNNER, "ready\n");
		else if (!strncmp(line, "run ", 4))
			run_batch(argv[1], argv + 2, argc - 2, strtoul(line + 4, NULL, 10),
				  &actions);
	}
	dprintf(TO_RUNNER, "end\n");
	return 0;
}
