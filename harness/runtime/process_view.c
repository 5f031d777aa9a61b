#include "runtime/process_view.h"

#include "base/clock.h"
#include "base/file.h"
#include "probe/process.h"
#include "runtime/runtime.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

static bool find_runtime(pid_t pid, enum runtime *runtime)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	SCOPED(file) FILE *maps = fopen(path, "re");
	if (!maps)
		return false;
	g_autofree char *line = NULL;
	size_t room = 0;
	*runtime = RUNTIME_NATIVE;
	while (*runtime == RUNTIME_NATIVE && getline(&line, &room, maps) > 0) {
		char *file = strrchr(line, '/');
		if (!file || !strstr(line, " r-x"))
			continue;
		file[strcspn(file, " \n")] = '\0';
		*runtime = runtime_of_library(file);
	}
	return true;
}

// The last number on a line of /proc/PID/status.
static uint64_t last_number(const char *status, const char *key, int base)
{
	const char *line = strstr(status, key);
	if (!line)
		return 0;
	const char *last = strchrnul(line + 1, '\n');
	while (last > line && g_ascii_isxdigit(last[-1]))
		last--;
	return strtoull(last, NULL, base);
}

bool process_view_read(pid_t pid, struct process_view *view)
{
	struct process_stat stat;
	enum runtime runtime;
	g_autofree char *status = file_peek("/proc/%d/status", pid);
	if (!status || !process_stat_read(pid, &stat) || !find_runtime(pid, &runtime))
		return false;
	struct timespec uptime;
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	time_t since_boot = (time_t)(stat.start_ticks * process_tick_ns() / NS_PER_S);
	pid_t inner_pid = (pid_t)last_number(status, "\nNSpid:", 10);
	*view = (struct process_view){
		.pid = pid,
		.inner_pid = inner_pid ? inner_pid : pid,
		.user = (uid_t)last_number(status, "\nUid:", 10),
		.start_ticks = stat.start_ticks,
		.started = time(NULL) - uptime.tv_sec + since_boot - 1,
		.runtime = runtime,
	};
	return true;
}

bool process_view_is_alive(const struct process_view *view)
{
	struct process_stat stat;
	return process_stat_read(view->pid, &stat) && stat.state != 'Z' &&
	       stat.start_ticks == view->start_ticks;
}

bool process_view_catches(const struct process_view *view, int signal)
{
	g_autofree char *status = file_peek("/proc/%d/status", view->pid);
	return status && (last_number(status, "\nSigCgt:", 16) >> (signal - 1) & 1);
}

static char *read_words(const struct process_view *view, const char *file, size_t *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/%s", view->pid, file);
	char *words = NULL;
	*size = 0;
	return g_file_get_contents(path, &words, size, NULL) ? words : g_strdup("");
}

static char *find_variable(const struct process_view *view, const char *name)
{
	size_t size;
	g_autofree char *words = read_words(view, "environ", &size);
	g_autofree char *prefix = g_strconcat(name, "=", NULL);
	for (size_t at = 0; at < size; at += strlen(words + at) + 1)
		if (g_str_has_prefix(words + at, prefix) && words[at + strlen(prefix)])
			return g_strdup(words + at + strlen(prefix));
	return NULL;
}

char *process_view_variable(const struct process_view *view, const char *name)
{
	return find_variable(view, name) ?: find_variable(view, runtime_older_name(name));
}

static bool file_mentions(const struct process_view *view, const char *file, const char *text)
{
	size_t size;
	g_autofree char *words = read_words(view, file, &size);
	return memmem(words, size, text, strlen(text)) != NULL;
}

bool process_view_mentions(const struct process_view *view, const char *text)
{
	return file_mentions(view, "cmdline", text) || file_mentions(view, "environ", text);
}

int process_view_open_folder(const struct process_view *view, const char *path)
{
	g_autofree char *base =
		g_strdup_printf("/proc/%d/%s", view->pid, path[0] == '/' ? "root" : "cwd");
	SCOPED(fd) int root = open(base, O_PATH | O_CLOEXEC);
	struct open_how how = { .flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
				.resolve = RESOLVE_IN_ROOT };
	return root < 0 ? -1 : (int)syscall(SYS_openat2, root, path, &how, sizeof(how));
}
