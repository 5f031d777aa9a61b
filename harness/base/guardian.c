#include "base/guardian.h"

#include "base/file.h"
#include "base/group.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

// A message is '+' or '-', then an absolute path, a group's number, or that after INTERRUPT.
#define INTERRUPT '!'
static int channel = -1;
static pid_t guardian;

// A mark is a random value of a limit that Linux has ignored since 2.4.25. Unlike a group, a parent
// or a variable, it stays with a process that makes a daemon of itself.
#define MARKED_LIMIT RLIMIT_LOCKS
// A killed process may have forked first, or take a moment to die and write a file meanwhile.
#define MOST_SWEEPS 3
static rlim_t mark;

static bool kill_marked(void)
{
	bool found = false;
	g_autoptr(GPtrArray) names = folder_list("/proc");
	for (guint i = 0; i < names->len; i++) {
		pid_t pid = (pid_t)strtol(names->pdata[i], NULL, 10);
		struct rlimit limit;
		if (pid > 0 && !prlimit(pid, MARKED_LIMIT, NULL, &limit) && limit.rlim_cur == mark)
			found |= !kill(pid, SIGKILL);
	}
	return found;
}

static void end_group(const char *subject)
{
	pid_t group = (pid_t)strtol(subject + (*subject == INTERRUPT), NULL, 10);
	if (*subject != INTERRUPT || !group_interrupt(group))
		kill(-group, SIGKILL);
}

static void G_GNUC_NORETURN guard(int from_runner)
{
	setsid();
	prctl(PR_SET_NAME, "hot-path-guard");
	// What is sent to the runner by its name, as SIGUSR1 to `watch`, may come here too.
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	send(from_runner, "", 1, MSG_NOSIGNAL);
	// Whoever reads the runner's output must not have to wait for this process too.
	dup2(from_runner, STDIN_FILENO);
	closefrom(STDOUT_FILENO);

	GHashTable *watched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	char message[PATH_MAX + 2];
	for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(0, message, sizeof message))) > 0;) {
		g_autofree char *subject = g_strndup(message + 1, size - 1);
		if (message[0] == '+')
			g_hash_table_add(watched, g_steal_pointer(&subject));
		else
			g_hash_table_remove(watched, subject);
	}

	const char **subjects = (const char **)g_hash_table_get_keys_as_array(watched, NULL);
	for (const char **subject = subjects; *subject; subject++)
		if (**subject != '/')
			end_group(*subject);
	for (int sweep = 0; sweep < MOST_SWEEPS && kill_marked(); sweep++)
		continue;
	for (const char **subject = subjects; *subject; subject++)
		for (int sweep = 0; **subject == '/' && sweep < MOST_SWEEPS; sweep++)
			folder_remove(*subject);
	_exit(0);
}

struct error *guardian_start(void)
{
	mark = 1ULL << 62 | (rlim_t)g_random_int() << 30 | g_random_int();
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) || (guardian = fork()) < 0)
		return error_errno(FAULT_MEASURE, "cannot start a process");
	if (!guardian) {
		close(ends[0]);
		guard(ends[1]);
	}
	close(ends[1]);
	channel = ends[0];
	// Until it has left the runner's group, a kill of that group would end it too.
	char is_ready;
	TEMP_FAILURE_RETRY(read(channel, &is_ready, 1));
	return NULL;
}

void guardian_finish(void)
{
	if (channel < 0)
		return;
	close(channel);
	channel = -1;
	TEMP_FAILURE_RETRY(waitpid(guardian, NULL, 0));
}

static void G_GNUC_PRINTF(1, 2) tell(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *message = g_strdup_vprintf(format, args);
	va_end(args);
	if (channel >= 0 && strlen(message) <= PATH_MAX)
		TEMP_FAILURE_RETRY(send(channel, message, strlen(message), MSG_NOSIGNAL));
}

static void tell_of_group(char sign, pid_t group, bool interrupts)
{
	if (interrupts)
		tell("%c%c%d", sign, INTERRUPT, group);
	else
		tell("%c%d", sign, group);
}

void guardian_watch_group(pid_t group, bool interrupts)
{
	tell_of_group('+', group, interrupts);
}

void guardian_forget_group(pid_t group, bool interrupts)
{
	tell_of_group('-', group, interrupts);
}

void guardian_mark_self(void)
{
	struct rlimit limit;
	if (channel >= 0 && !getrlimit(MARKED_LIMIT, &limit))
		setrlimit(MARKED_LIMIT, &(struct rlimit){ mark, limit.rlim_max });
}

static void watch_path(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	tell("+%s", absolute);
}

static void forget_path(const char *path)
{
	g_autofree char *absolute = g_canonicalize_filename(path, NULL);
	tell("-%s", absolute);
}

void guardian_remove_path(const char *path)
{
	if (!path)
		return;
	folder_remove(path);
	forget_path(path);
}

char *guardian_make_folder(const char *parent, const char *prefix, mode_t mode)
{
	int cause = EEXIST;
	while (cause == EEXIST) {
		g_autofree char *name = g_strdup_printf("%s%06x", prefix, g_random_int() >> 8);
		g_autofree char *path = g_build_filename(parent, name, NULL);
		if (!access(path, F_OK))
			continue;
		// Unlike mkdtemp, this leaves no moment at which it exists unwatched.
		watch_path(path);
		if (!mkdir(path, mode))
			return g_steal_pointer(&path);
		cause = errno;
		forget_path(path);
	}
	errno = cause;
	return NULL;
}

struct error *guardian_scratch_folder(char **path)
{
	g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
	*path = guardian_make_folder(parent, "hot-path-", 0700);
	if (*path)
		return NULL;
	return error_hint(error_errno(FAULT_MEASURE, "cannot make a folder in %s", g_get_tmp_dir()),
			  "set TMPDIR to a folder that you can write to");
}
