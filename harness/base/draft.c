#include "base/draft.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/trust.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define PREFIX ".hot-path-draft-"
#define ABANDONED_S (24 * 3600)

struct draft {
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

struct error *draft_open(const char *target, struct draft **out)
{
	// Renaming over a link would cut it.
	g_autofree char *real = realpath(target, NULL);
	TRY(trust_check_links(target));
	SCOPED(draft) struct draft *draft = g_new0(struct draft, 1);
	draft->typed = g_strdup(target);
	draft->target = g_strdup(real ? real : target);
	draft->parent = g_path_get_dirname(draft->target);
	TRY(folder_make(draft->parent));
	sweep(draft->parent);
	draft->folder = guardian_make_folder(draft->parent, PREFIX, 0700);
	if (!draft->folder)
		return error_errno(FAULT_MEASURE, "cannot write %s", target);
	g_autofree char *name = g_path_get_basename(draft->target);
	draft->path = g_build_filename(draft->folder, name, NULL);
	*out = g_steal_pointer(&draft);
	return NULL;
}

const char *draft_path(const struct draft *draft)
{
	return draft->path;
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

struct error *draft_flush(const char *path)
{
	return flush_tree(path) ? NULL : error_errno(FAULT_MEASURE, "cannot write %s", path);
}

void draft_flush_names(const char *folder)
{
	flush_one(folder);
}

struct error *draft_publish(struct draft *draft)
{
	struct stat old;
	if (!lstat(draft->target, &old) && S_ISREG(old.st_mode) && old.st_uid == geteuid())
		chmod(draft->path, (old.st_mode & 0777) | S_IRUSR);
	if (!flush_tree(draft->path) || rename(draft->path, draft->target))
		return error_errno(FAULT_MEASURE, "cannot write %s", draft->typed);
	draft_flush_names(draft->parent);
	return NULL;
}

void draft_close(struct draft *draft)
{
	if (!draft)
		return;
	guardian_remove_path(draft->folder);
	g_free(draft->typed);
	g_free(draft->target);
	g_free(draft->parent);
	g_free(draft->folder);
	g_free(draft->path);
	g_free(draft);
}
