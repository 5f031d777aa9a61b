#include "bench/timing/shared_files.h"

#include "base/file.h"
#include "base/text.h"
#include "probe/process.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

// Up to here, descriptors are the runner's own: the log and the pipes.
#define FIRST_OWN_DESCRIPTOR 5

// The table maps each interned path to whether it may be written.
static void add_file(GHashTable *files, const char *path, bool is_written)
{
	struct stat status;
	if (!path || *path != '/' || g_str_has_prefix(path, "/proc/") ||
	    g_str_has_prefix(path, "/sys/") || stat(path, &status) || !S_ISREG(status.st_mode))
		return;
	const char *key = text_intern(path);
	if (is_written || !g_hash_table_contains(files, key))
		g_hash_table_insert(files, (void *)key, GINT_TO_POINTER(is_written));
}

static void add_descriptors(GHashTable *files, pid_t pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/fd", pid);
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *link = g_build_filename(folder, name, NULL);
		g_autofree char *path = g_file_read_link(link, NULL);
		g_autofree char *info = file_peek("/proc/%d/fdinfo/%s", pid, name);
		const char *line = info ? strstr(info, "flags:") : NULL;
		long flags = line ? strtol(line + strlen("flags:"), NULL, 8) : 0;
		bool is_log = (flags & O_ACCMODE) == O_WRONLY && (flags & O_APPEND);
		if (strtol(name, NULL, 10) >= FIRST_OWN_DESCRIPTOR && !is_log)
			add_file(files, path, (flags & O_ACCMODE) != O_RDONLY);
	}
}

static void add_mappings(GHashTable *files, pid_t pid)
{
	g_autofree char *maps = file_peek("/proc/%d/maps", pid);
	// "7f00-7f10 rw-s 00000000 fe:00 42   /tmp/table"
	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		const char *rights = strchr(line, ' ');
		if (rights && strlen(rights) > 4 && rights[4] == 's')
			add_file(files, strchr(line, '/'), rights[2] == 'w');
	}
}

static GHashTable *files_of(const struct worker *worker)
{
	GHashTable *files = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) tree = process_with_descendants(worker_target(worker).pid);
	for (guint i = 0; i < tree->len; i++) {
		add_descriptors(files, g_array_index(tree, pid_t, i));
		add_mappings(files, g_array_index(tree, pid_t, i));
	}
	g_hash_table_remove(files, text_intern(worker_launch(worker)->log_path));
	return files;
}

const char *shared_file(const struct worker *base, const struct worker *head)
{
	g_autoptr(GHashTable) ours = files_of(base), theirs = files_of(head);
	GHashTableIter at;
	g_hash_table_iter_init(&at, ours);
	for (void *path, *we_write, *they_write; g_hash_table_iter_next(&at, &path, &we_write);)
		if (g_hash_table_lookup_extended(theirs, path, NULL, &they_write) &&
		    (we_write || they_write))
			return path;
	return NULL;
}

bool shared_files_are_written(const struct worker *worker)
{
	// Runtimes put the process's number in the names of their perf maps and the like.
	g_autofree char *number = g_strdup_printf("%d", worker_target(worker).pid);
	g_autoptr(GHashTable) files = files_of(worker);
	GHashTableIter at;
	g_hash_table_iter_init(&at, files);
	for (void *path, *is_written; g_hash_table_iter_next(&at, &path, &is_written);)
		if (is_written && !strstr(basename(path), number))
			return true;
	return false;
}
