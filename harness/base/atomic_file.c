#include "base/atomic_file.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/trust.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define PREFIX ".hot-path-draft-"
#define ABANDONED_S (24 * 3600)

struct atomic_file {
	char *typed, *target, *parent;
	char *folder, *path;
};

// Only a power cut, or a kill that takes the guardian too, leaves one.
static void sweep(const char *parent)
{
	g_autoptr(GPtrArray) names = folder_list(parent);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *path = g_build_filename(parent, names->pdata[i], NULL);
		struct stat status;
		if (g_str_has_prefix(names->pdata[i], PREFIX) && !lstat(path, &status) &&
		    status.st_uid == geteuid() && status.st_mtime < time(NULL) - ABANDONED_S)
			folder_remove(path);
	}
}

struct error *atomic_file_open(const char *target, struct atomic_file **out)
{
	// Renaming over a link would cut it.
	g_autofree char *real = realpath(target, NULL);
	TRY(trust_check_links(target));
	SCOPED(atomic_file) struct atomic_file *atomic = g_new0(struct atomic_file, 1);
	atomic->typed = g_strdup(target);
	atomic->target = g_strdup(real ? real : target);
	atomic->parent = g_path_get_dirname(atomic->target);
	TRY(folder_make(atomic->parent));
	sweep(atomic->parent);
	atomic->folder = guardian_make_folder(atomic->parent, PREFIX, 0700);
	if (!atomic->folder)
		return error_errno(FAULT_MEASURE, "cannot write %s", target);
	g_autofree char *name = g_path_get_basename(atomic->target);
	atomic->path = g_build_filename(atomic->folder, name, NULL);
	*out = g_steal_pointer(&atomic);
	return NULL;
}

const char *atomic_file_path(const struct atomic_file *atomic)
{
	return atomic->path;
}

static bool flush_one(const char *path)
{
	SCOPED(fd) int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	// EINVAL is from a file system that has no such call.
	return fd >= 0 && (!fsync(fd) || errno == EINVAL);
}

static bool flush_tree(const char *path)
{
	g_autoptr(GPtrArray) names = folder_list(path);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
		if (!flush_tree(inner))
			return false;
	}
	return flush_one(path);
}

struct error *atomic_file_flush(const char *path)
{
	return flush_tree(path) ? NULL : error_errno(FAULT_MEASURE, "cannot write %s", path);
}

void atomic_file_flush_names(const char *folder)
{
	flush_one(folder);
}

struct error *atomic_file_publish(struct atomic_file *atomic)
{
	struct stat old;
	if (!lstat(atomic->target, &old) && S_ISREG(old.st_mode) && old.st_uid == geteuid())
		chmod(atomic->path, (old.st_mode & 0777) | S_IRUSR);
	if (!flush_tree(atomic->path) || rename(atomic->path, atomic->target))
		return error_errno(FAULT_MEASURE, "cannot write %s", atomic->typed);
	atomic_file_flush_names(atomic->parent);
	return NULL;
}

void atomic_file_close(struct atomic_file *atomic)
{
	if (!atomic)
		return;
	guardian_remove_path(atomic->folder);
	g_free(atomic->typed);
	g_free(atomic->target);
	g_free(atomic->parent);
	g_free(atomic->folder);
	g_free(atomic->path);
	g_free(atomic);
}

struct error *atomic_file_replace(const char *path, const GString *text)
{
	// Renaming over /dev/stdout would replace the device.
	struct stat status;
	if (!stat(path, &status) && !S_ISREG(status.st_mode)) {
		TRY(trust_check_way(path));
		return file_write(path, text->str, text->len);
	}
	SCOPED(atomic_file) struct atomic_file *atomic = NULL;
	TRY(atomic_file_open(path, &atomic));
	g_assert(atomic); // the analyser takes error_errno to return NULL at times
	if (!file_try_write(atomic_file_path(atomic), text->str, text->len))
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	return atomic_file_publish(atomic);
}

// The real path of as much as exists, followed by the rest. `existing` gets that first part.
static char *resolve_new(const char *path, char **existing)
{
	*existing = realpath(path, NULL);
	if (*existing)
		return g_strdup(*existing);
	g_autofree char *parent = g_path_get_dirname(path);
	if (!strcmp(parent, path))
		return NULL;
	g_autofree char *real_parent = resolve_new(parent, existing);
	g_autofree char *leaf = g_path_get_basename(path);
	return real_parent ? g_canonicalize_filename(leaf, real_parent) : NULL;
}

struct error *atomic_file_check_replace(const char *path, char **real)
{
	if (!*path)
		return error_new(FAULT_INPUT, "the path is empty");
	TRY(trust_check_links(path));
	struct stat status;
	bool exists = !stat(path, &status);
	bool may_write = exists || errno == ENOENT;
	if (g_str_has_suffix(path, "/") || (exists && S_ISDIR(status.st_mode)))
		return error_hint(error_new(FAULT_INPUT, "cannot write %s: it is a folder", path),
				  "name a file inside it");
	g_autofree char *existing = NULL;
	g_autofree char *found = may_write ? resolve_new(path, &existing) : NULL;
	if (found && exists && !S_ISREG(status.st_mode)) {
		TRY(trust_check_way(path));
		may_write = !access(path, W_OK);
	} else if (found) {
		// The new file is made beside the old one.
		g_autofree char *folder = exists ? g_path_get_dirname(found) : g_strdup(existing);
		may_write = !access(folder, W_OK | X_OK);
	}
	if (!found || !may_write)
		return error_hint(error_errno(FAULT_INPUT, "cannot write %s", path),
				  "name a file in a folder that you may write to");
	*real = g_steal_pointer(&found);
	return NULL;
}
