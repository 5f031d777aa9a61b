#include "live/monitor/thread_stats.h"

#include "base/scoped.h"
#include "probe/process.h"

#include <fcntl.h>

struct thread_stats {
	pid_t pid;
	long most_files;
	GHashTable *files; // tid -> a descriptor for its schedstat
};

static void close_file(void *fd)
{
	close(GPOINTER_TO_INT(fd));
}

struct thread_stats *thread_stats_open(pid_t pid)
{
	struct thread_stats *thread_stats = g_new(struct thread_stats, 1);
	*thread_stats =
		(struct thread_stats){ pid, sysconf(_SC_OPEN_MAX) / 2,
				       g_hash_table_new_full(NULL, NULL, NULL, close_file) };
	return thread_stats;
}

void thread_stats_close(struct thread_stats *thread_stats)
{
	if (!thread_stats)
		return;
	g_hash_table_unref(thread_stats->files);
	g_free(thread_stats);
}

// schedstat is the time on a CPU, the time waiting for one, and the times switched in. Once its
// thread has ended, an open file gives an error, even if another thread has taken the number.
static bool add_thread(GArray *threads, pid_t tid, int fd)
{
	char text[96] = "", *at = text;
	if (pread(fd, text, sizeof text - 1, 0) <= 0)
		return false;
	double fields[3];
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		fields[i] = (double)strtoull(at, &at, 10);
	struct thread_totals thread = { tid, fields[0], fields[2] };
	// A kernel that keeps no such account prints zeros.
	if (thread.switches > 0)
		g_array_append_val(threads, thread);
	return true;
}

static void add_newcomer(struct thread_stats *thread_stats, GArray *threads, pid_t tid)
{
	g_autofree char *path =
		g_strdup_printf("/proc/%d/task/%d/schedstat", thread_stats->pid, tid);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd >= 0 && add_thread(threads, tid, fd) && fd < thread_stats->most_files)
		g_hash_table_insert(thread_stats->files, GINT_TO_POINTER(tid), GINT_TO_POINTER(fd));
	else
		fd_cleanup(&fd);
}

void thread_stats_read(struct thread_stats *thread_stats, int expected, GArray *threads)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, thread_stats->files);
	for (void *tid, *fd; g_hash_table_iter_next(&each, &tid, &fd);)
		if (!add_thread(threads, GPOINTER_TO_INT(tid), GPOINTER_TO_INT(fd)))
			g_hash_table_iter_remove(&each);
	if (g_hash_table_size(thread_stats->files) == (guint)expected)
		return;
	g_autoptr(GArray) tids = process_threads(thread_stats->pid);
	for (guint i = 0; i < tids->len; i++) {
		pid_t tid = g_array_index(tids, pid_t, i);
		if (!g_hash_table_contains(thread_stats->files, GINT_TO_POINTER(tid)))
			add_newcomer(thread_stats, threads, tid);
	}
}
