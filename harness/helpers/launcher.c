// hot-path-launcher MARK STDIN STDOUT PROGRAM [ARGUMENT...]: the worker that stands in for a
// `command`. An empty STDOUT is a pipe, which it drains.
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

// Summed over the runs of a batch.
struct account {
	unsigned long elapsed_ns, cpu_ns, thread_cpu_ns, waited_ns;
	long peak_kib;
};

// The kernel keeps these for a program that has ended until it is reaped.
static void add_schedstat(pid_t pid, struct account *account)
{
	char path[64], text[96] = "", *rest;
	snprintf(path, sizeof path, "/proc/%d/schedstat", pid);
	int fd = open(path, O_RDONLY);
	if (read(fd, text, sizeof text - 1) > 0) {
		account->thread_cpu_ns += strtoul(text, &rest, 10);
		account->waited_ns += strtoul(rest, NULL, 10);
	}
	close(fd);
}

static unsigned long ns_of(struct timeval time)
{
	return time.tv_sec * NS_PER_S + time.tv_usec * 1000;
}

static int open_stream(const char *path, int flags)
{
	int fd = open(path, flags | O_CLOEXEC, 0666);
	if (fd < 0)
		fail(path, flags ? "cannot be written, as stdout: " : "cannot be read, as stdin: ",
		     strerror(errno));
	return fd;
}

// Each run gets its streams afresh, before the clock starts.
static void run_once(char **argv, char *const streams[2], struct account *account)
{
	int input = open_stream(streams[0], O_RDONLY), output[2] = { -1, -1 };
	if (*streams[1])
		output[1] = open_stream(streams[1], O_WRONLY | O_CREAT | O_TRUNC);
	else if (pipe2(output, O_CLOEXEC))
		fail(argv[0], "cannot be given a pipe: ", strerror(errno));
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
	pid_t pid;
	uint64_t start_ns = clock_now_ns();
	int cause = posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ), status;
	if (cause)
		fail(argv[0], "cannot be run: ", strerror(cause));
	close(output[1]);
	static char drained[1 << 16];
	while (output[0] >= 0 && TEMP_FAILURE_RETRY(read(output[0], drained, sizeof drained)) > 0)
		continue;
	siginfo_t ended;
	TEMP_FAILURE_RETRY(waitid(P_PID, pid, &ended, WEXITED | WNOWAIT));
	account->elapsed_ns += clock_now_ns() - start_ns;
	posix_spawn_file_actions_destroy(&actions);
	close(input);
	if (output[0] >= 0)
		close(output[0]);
	add_schedstat(pid, account);
	struct rusage usage;
	if (wait4(pid, &status, 0, &usage) < 0)
		fail(argv[0], "cannot be waited for: ", strerror(errno));
	if (WIFSIGNALED(status))
		fail(argv[0], "was killed by SIG", sigabbrev_np(WTERMSIG(status)) ?: "RT");
	if (status) {
		char code[16];
		snprintf(code, sizeof code, "%d", WEXITSTATUS(status));
		fail(argv[0], "exited with code ", code);
	}
	account->cpu_ns += ns_of(usage.ru_utime) + ns_of(usage.ru_stime);
	if (usage.ru_maxrss > account->peak_kib)
		account->peak_kib = usage.ru_maxrss;
}

static void run_batch(const char *mark, char **words, int count, unsigned long iterations,
		      char *const streams[2])
{
	char **argv = calloc(count + 1, sizeof *argv);
	unsigned long runs = iterations;
	for (int i = 0; i < count; i++) {
		argv[i] = with_size(words[i], mark, iterations);
		if (iterations && strstr(words[i], mark))
			runs = 1;
	}

	struct account sum = { 0 };
	for (unsigned long run = 0; run < runs; run++)
		run_once(argv, streams, &sum);
	dprintf(TO_RUNNER, "done %lu cpu=%lu thread-cpu=%lu waited=%lu peak-rss=%ld\n",
		sum.elapsed_ns, sum.cpu_ns, sum.thread_cpu_ns, sum.waited_ns, sum.peak_kib * 1024);

	for (int i = 0; i < count; i++)
		free(argv[i]);
	free(argv);
}

int main(int argc, char **argv)
{
	FILE *orders = fdopen(FROM_RUNNER, "r");
	if (argc < 5 || !orders) {
		fputs("This program is a part of profile-hot-path, which runs it.\n", stderr);
		return 1;
	}
	unsetenv("HOT_PATH_PIPES");
	fcntl(FROM_RUNNER, F_SETFD, FD_CLOEXEC);
	fcntl(TO_RUNNER, F_SETFD, FD_CLOEXEC);

	dprintf(TO_RUNNER, "hot-path 1\n");
	char *line = NULL;
	for (size_t room = 0; getline(&line, &room, orders) > 0 && strcmp(line, "stop\n") != 0;) {
		if (!strcmp(line, "start\n"))
			dprintf(TO_RUNNER, "ready\n");
		else if (!strncmp(line, "run ", 4))
			run_batch(argv[1], argv + 4, argc - 4, strtoul(line + 4, NULL, 10),
				  argv + 2);
	}
	dprintf(TO_RUNNER, "end\n");
	return 0;
}
