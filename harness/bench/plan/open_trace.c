#include "bench/plan/open_trace.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/guardian.h"
#include "bench/plan/path_calls.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

// Two context switches, and reading the path.
#define CALL_NS 25e3
#define PATIENCE_NS (50 * NS_PER_MS) // for processes that were killed to be gone

struct session {
	struct open_trace *trace;
	struct error *(*job)(void *context);
	void *context;
	sigset_t usual_signals;
	int news[2]; // the job's thread writes its struct greeting, and closes it at the end
	const GRegex *bytecode;
	GHashTable *real_paths; // from each absolute path that was asked for
	GHashTable *starting;	// the threads whose last call was an exec
};

struct greeting {
	int listener;
	pid_t tid;
};

void open_trace_cleanup(struct open_trace *trace)
{
	g_clear_pointer(&trace->uses, g_hash_table_unref);
	g_clear_pointer(&trace->calls_ns, g_array_unref);
}

// As far as it exists.
static char *resolve(const char *path)
{
	char real[PATH_MAX];
	if (realpath(path, real))
		return g_strdup(real);
	g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
	g_autofree char *real_folder = strcmp(folder, path) ? resolve(folder) : g_strdup("/");
	return g_canonicalize_filename(name, real_folder);
}

// Bytecode is in __pycache__, or under PYTHONPYCACHEPREFIX and then the source's whole path.
static char *source_of(const GRegex *bytecode, const char *path)
{
	g_autofree char *source =
		g_str_has_suffix(path, ".pyc")
			? g_regex_replace(bytecode, path, -1, 0, "\\1.py", 0, NULL)
			: NULL;
	for (const char *rest = source; rest; rest = strchr(rest + 1, '/'))
		if (!access(rest, F_OK))
			return resolve(rest);
	return resolve(path);
}

static void note(struct session *session, const char *path, bool opens, int flags)
{
	char *real = g_hash_table_lookup(session->real_paths, path);
	if (!real)
		g_hash_table_insert(session->real_paths, g_strdup(path),
				    real = source_of(session->bytecode, path));
	struct file_use *use = g_hash_table_lookup(session->trace->uses, real);
	if (!use)
		g_hash_table_insert(session->trace->uses, g_strdup(real),
				    use = g_new0(struct file_use, 1));
	struct stat status;
	if (opens && !use->is_opened && !(flags & O_TRUNC) && !stat(real, &status) &&
	    S_ISREG(status.st_mode))
		use->changed_us =
			status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000;
	use->is_opened |= opens;
	use->is_written |= (flags & O_ACCMODE) != O_RDONLY;
}

// The kernel opens a script's interpreter and a program's loader by itself.
static void note_mapped(struct session *session, pid_t tid)
{
	g_autofree char *maps = file_peek("/proc/%d/maps", tid);
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));)
		if (strchr(line, '/'))
			note(session, strchr(line, '/'), true, O_RDONLY);
}

// False if the process may not be looked into. An empty path stands for a descriptor.
static bool read_path(pid_t tid, uint64_t address, char path[PATH_MAX])
{
	char name[32];
	g_snprintf(name, sizeof name, "/proc/%d/mem", tid);
	SCOPED(fd) int memory = open(name, O_RDONLY | O_CLOEXEC);
	if (memory < 0)
		return errno == ENOENT || errno == ESRCH;
	ssize_t size = pread(memory, path, PATH_MAX - 1, (off_t)address);
	path[MAX(size, 0)] = '\0';
	return true;
}

static char *absolute(pid_t tid, int folder_fd, const char *path)
{
	const char *own = path_below(path, "/proc/self");
	if (own)
		return g_strdup_printf("/proc/%d/%s", tid, own);
	if (*path == '/')
		return g_strdup(path);
	g_autofree char *link = folder_fd == AT_FDCWD
					? g_strdup_printf("/proc/%d/cwd", tid)
					: g_strdup_printf("/proc/%d/fd/%d", tid, folder_fd);
	g_autofree char *folder = g_file_read_link(link, NULL);
	return folder && *folder == '/' ? g_build_filename(folder, path, NULL) : NULL;
}

static void take(struct session *session, const struct seccomp_notif *held)
{
	pid_t tid = (pid_t)held->pid;
	uint64_t now_ns = clock_now_ns();
	g_array_append_val(session->trace->calls_ns, now_ns);
	struct path_call call;
	char path[PATH_MAX];
	*path = '\0';
	if (!path_calls_decode(&held->data, &call) ||
	    (call.action != PATH_NONE && !read_path(tid, call.address, path))) {
		session->trace->has_missed = true;
		return;
	}
	if (call.action == PATH_RUNS)
		g_hash_table_add(session->starting, GINT_TO_POINTER(tid));
	else if (g_hash_table_remove(session->starting, GINT_TO_POINTER(tid)))
		note_mapped(session, tid);
	g_autofree char *whole = *path ? absolute(tid, call.folder_fd, path) : NULL;
	if (whole)
		note(session, whole, call.action != PATH_LOOKS_UP, call.flags);
}

// Lets one call go on. With no session, it is not noted.
static void answer(struct session *session, struct greeting from)
{
	struct seccomp_notif held = { 0 };
	if (ioctl(from.listener, SECCOMP_IOCTL_NOTIF_RECV, &held))
		return;
	if (session && (pid_t)held.pid != from.tid)
		take(session, &held);
	struct seccomp_notif_resp reply = { held.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE };
	// A kernel before 5.5 can only make it fail.
	if (ioctl(from.listener, SECCOMP_IOCTL_NOTIF_SEND, &reply) && errno == EINVAL)
		ioctl(from.listener, SECCOMP_IOCTL_NOTIF_SEND,
		      &(struct seccomp_notif_resp){ held.id, .error = -ENOSYS });
}

// Until `end_fd` is readable, or the deadline. True if no process has the filter any more.
static bool serve(struct session *session, struct greeting from, int end_fd, uint64_t deadline_ns)
{
	while (clock_now_ns() < deadline_ns) {
		struct pollfd fds[] = { { from.listener, POLLIN, 0 }, { end_fd, POLLIN, 0 } };
		poll(fds, 2, deadline_ns == UINT64_MAX ? -1 : 1);
		if (fds[0].revents & POLLIN)
			answer(session, from);
		else if (fds[0].revents)
			return true;
		if (fds[1].revents)
			break;
	}
	return false;
}

// A server that the job left running could open nothing once the listener was closed.
static void serve_survivors(struct greeting from)
{
	if (serve(NULL, from, -1, clock_now_ns() + PATIENCE_NS) || fork())
		return;
	guardian_mark_self();
	from.listener = dup2(from.listener, 0);
	closefrom(1);
	serve(NULL, from, -1, UINT64_MAX);
	_exit(0);
}

// A filter cannot be taken off again, so it goes on a thread that then ends.
static void *run_job(void *data)
{
	struct session *session = data;
	pthread_sigmask(SIG_SETMASK, &session->usual_signals, NULL);
	struct greeting greeting = { path_calls_hold(session->trace->wants_lookups), gettid() };
	struct error *err = write(session->news[1], &greeting, sizeof greeting) < 0
				    ? error_errno(FAULT_MEASURE, "cannot write to a pipe")
				    : session->job(session->context);
	close(g_steal_fd(&session->news[1]));
	return err;
}

struct error *open_trace_run(struct open_trace *trace, struct error *(*job)(void *context),
			     void *context)
{
	if (!trace->uses) {
		trace->uses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
		trace->calls_ns = g_array_new(FALSE, FALSE, sizeof(uint64_t));
	}
	g_autoptr(GHashTable) starting = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) real_paths =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autoptr(GRegex) bytecode =
		g_regex_new("(?:__pycache__/)?([^./]+)\\.[^/]+\\.pyc$", G_REGEX_RAW, 0, NULL);
	struct session session = { trace,
				   job,
				   context,
				   .bytecode = bytecode,
				   .real_paths = real_paths,
				   .starting = starting };
	if (pipe2(session.news, O_CLOEXEC))
		return error_errno(FAULT_MEASURE, "cannot make a pipe");
	SCOPED(fd) int news = session.news[0];
	// Signals are for the job, whose waits they end.
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &session.usual_signals);
	GThread *thread = g_thread_new("traced job", run_job, &session);
	struct greeting from = { .listener = -1 };
	if (read(news, &from, sizeof from) == sizeof from && from.listener >= 0)
		serve(&session, from, news, UINT64_MAX);
	// As a thread ends, malloc may read a setting of the kernel.
	while (from.listener >= 0 && !tgkill(getpid(), from.tid, 0))
		serve(NULL, from, -1, clock_now_ns() + NS_PER_MS);
	struct error *err = g_thread_join(thread);
	pthread_sigmask(SIG_SETMASK, &session.usual_signals, NULL);
	trace->has_missed |= from.listener < 0;
	if (from.listener >= 0 && trace->calls_ns->len)
		serve_survivors(from);
	fd_cleanup(&from.listener);
	return err;
}

static struct error *try_to_open(void *is_opened)
{
	SCOPED(fd) int fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	*(bool *)is_opened = fd >= 0;
	return NULL;
}

bool open_trace_is_possible(void)
{
	static bool is_known, is_possible;
	if (!is_known) {
		SCOPED(open_trace) struct open_trace trace = { 0 };
		error_free(open_trace_run(&trace, try_to_open, &is_possible));
		is_possible &= !trace.has_missed;
	}
	is_known = true;
	return is_possible;
}

bool open_trace_has_opened(const struct open_trace *trace, const char *path)
{
	const struct file_use *use = g_hash_table_lookup(trace->uses, path);
	return use && use->is_opened;
}

double open_trace_cost_ns(const struct open_trace *trace, uint64_t since_ns)
{
	guint first = trace->calls_ns->len;
	while (first && g_array_index(trace->calls_ns, uint64_t, first - 1) >= since_ns)
		first--;
	return CALL_NS * (trace->calls_ns->len - first);
}
