#include "bench/plan/open_watch.h"

#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

struct open_watch {
	int fd;
	char *top;
	GHashTable *folders; // from a watch descriptor to its path from the top
	GRegex *bytecode;
	bool has_missed;
};

struct open_watch *open_watch_new(const char *top)
{
	int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (fd < 0)
		return NULL;
	struct open_watch *watch = g_new(struct open_watch, 1);
	*watch = (struct open_watch){
		.fd = fd,
		.top = g_strdup(top),
		.folders = g_hash_table_new_full(NULL, NULL, NULL, g_free),
		.bytecode = g_regex_new("__pycache__/([^./]+)\\.[^/]*pyc$", G_REGEX_RAW, 0, NULL),
	};
	return watch;
}

void open_watch_close(struct open_watch *watch)
{
	if (!watch)
		return;
	close(watch->fd);
	g_free(watch->top);
	g_hash_table_unref(watch->folders);
	g_regex_unref(watch->bytecode);
	g_free(watch);
}

void open_watch_add(struct open_watch *watch, const char *inside)
{
	g_autofree char *path = g_build_filename(watch->top, inside, NULL);
	int descriptor = inotify_add_watch(watch->fd, path,
					   IN_OPEN | IN_CREATE | IN_ONLYDIR | IN_DONT_FOLLOW);
	if (descriptor >= 0)
		g_hash_table_insert(watch->folders, GINT_TO_POINTER(descriptor), g_strdup(inside));
	else if (errno != ENOENT && errno != ENOTDIR)
		watch->has_missed = true;
}

static void take(struct open_watch *watch, const struct inotify_event *event, GHashTable *opened)
{
	const char *folder = g_hash_table_lookup(watch->folders, GINT_TO_POINTER(event->wd));
	watch->has_missed |= (event->mask & IN_Q_OVERFLOW) != 0;
	if (!folder)
		return;
	g_autofree char *inside = g_build_filename(folder, event->len ? event->name : "", NULL);
	bool is_folder = event->mask & IN_ISDIR;
	if (is_folder && (event->mask & IN_CREATE))
		open_watch_add(watch, inside);
	else if (is_folder)
		g_hash_table_add(opened, g_strconcat(inside, "/", NULL));
	else if (event->mask & IN_OPEN)
		g_hash_table_add(
			opened, g_regex_replace(watch->bytecode, inside, -1, 0, "\\1.py", 0, NULL));
}

GHashTable *open_watch_read(struct open_watch *watch)
{
	GHashTable *opened = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	_Alignas(struct inotify_event) char events[1 << 14];
	for (ssize_t size; (size = read(watch->fd, events, sizeof events)) > 0;) {
		for (const char *at = events; at < events + size;) {
			const struct inotify_event *event = (const struct inotify_event *)at;
			at += sizeof *event + event->len;
			take(watch, event, opened);
		}
	}
	return opened;
}

bool open_watch_is_complete(const struct open_watch *watch)
{
	return !watch->has_missed;
}
