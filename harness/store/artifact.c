// A runner may be killed between any two calls here. So a folder changes only by a rename, and the
// earlier result never has a name that the guardian or a sweep would remove.
#include "store/artifact.h"

#include "base/atomic_file.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/guardian.h"
#include "base/secret.h"
#include "base/text.h"
#include "store/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

// A folder with such a name is rubbish unless a runner holds its lock.
#define STAGING_PREFIX ".hot-path-staging-"
#define STAGING_PATTERN STAGING_PREFIX "XXXXXX"
#define LOCK_PATIENCE_NS (10 * NS_PER_S)
#define LOCK_NAP_US 1000

struct artifact {
	char *path, *parent, *previous, *failed; // absolute, with no links
	char *staging;
	// With the inode of the earlier result, the name that it has on its way to `previous`.
	char *transit_prefix;
	int staging_lock;
};

// Where the file system has no locks, the renames alone still keep each folder whole. So they do
// when someone else keeps the lock, as any user could that of /tmp.
static int lock_folder(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	uint64_t end_ns = clock_now_ns() + LOCK_PATIENCE_NS;
	while (flock(fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK && clock_now_ns() < end_ns)
		g_usleep(LOCK_NAP_US);
	return fd;
}

static int exchange(const char *one, const char *other)
{
	return renameat2(AT_FDCWD, one, AT_FDCWD, other, RENAME_EXCHANGE);
}

static char *make_staging(const struct artifact *artifact)
{
	return guardian_make_folder(artifact->parent, STAGING_PREFIX, 0777);
}

// Renames a folder that holds someone's files. Like the three below, true unless errno says why.
static bool keep_if_foreign(const char *path)
{
	g_autofree char *foreign = destination_foreign_file(path);
	g_autofree char *kept = foreign ? destination_kept_name(path) : NULL;
	return !kept || !rename(path, kept);
}

// Hides a folder before removing it, so that nobody sees it half removed.
static bool discard(const struct artifact *artifact, const char *path)
{
	if (access(path, F_OK))
		return true;
	g_autofree char *rubbish = make_staging(artifact);
	if (!rubbish)
		return false;
	bool is_hidden = !rename(path, rubbish);
	int cause = errno;
	guardian_remove_path(rubbish);
	errno = cause;
	return is_hidden;
}

// Moves `from` to `to`, in place of what is there.
static bool displace(const struct artifact *artifact, const char *from, const char *to)
{
	if (!keep_if_foreign(to))
		return false;
	if (exchange(from, to))
		return discard(artifact, to) && !rename(from, to);
	discard(artifact, from);
	return true;
}

static char *transit_path(const struct artifact *artifact, const char *earlier)
{
	struct stat status;
	if (lstat(earlier, &status))
		return NULL;
	return g_strdup_printf("%s%ju", artifact->transit_prefix, (uintmax_t)status.st_ino);
}

static bool put_in_place(const struct artifact *artifact)
{
	// This succeeds if the path is free or an empty folder.
	if (!rename(artifact->staging, artifact->path))
		return true;
	if (errno != ENOTEMPTY && errno != EEXIST)
		return false;
	g_autofree char *transit = transit_path(artifact, artifact->path);
	if (!transit || rename(artifact->staging, transit))
		return false;
	if (!exchange(transit, artifact->path)) {
		if (displace(artifact, transit, artifact->previous))
			return true;
		int cause = errno;
		if (!exchange(transit, artifact->path))
			(void)!rename(transit, artifact->staging);
		errno = cause;
		return false;
	}
	// With no exchange, as on NFS, the path is free for a moment.
	return !rename(transit, artifact->staging) &&
	       displace(artifact, artifact->path, artifact->previous) &&
	       !rename(artifact->staging, artifact->path);
}

static void sweep_if_abandoned(const char *path)
{
	SCOPED(fd) int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB))
		folder_remove(path);
}

// A folder left in transit is the earlier result if it has the inode that its name says.
// Otherwise it is the killed run's own, or the one that was leaving `previous`.
static void complete_transit(const struct artifact *artifact, const char *path)
{
	g_autofree char *if_earlier = transit_path(artifact, path);
	if (!g_strcmp0(if_earlier, path))
		displace(artifact, path, artifact->previous);
	else
		discard(artifact, path);
}

// Clears up after dead runners. The caller holds the parent's lock.
static void recover(const struct artifact *artifact)
{
	g_autoptr(GPtrArray) names = folder_list(artifact->parent);
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *path = g_build_filename(artifact->parent, name, NULL);
		struct stat status;
		// In a shared folder, another user could have planted either kind.
		if (*name != '.' || lstat(path, &status) || status.st_uid != geteuid())
			continue;
		if (g_str_has_prefix(path, artifact->transit_prefix))
			complete_transit(artifact, path);
		else if (g_str_has_prefix(name, STAGING_PREFIX) &&
			 strlen(name) == strlen(STAGING_PATTERN) &&
			 g_strcmp0(path, artifact->staging) != 0)
			sweep_if_abandoned(path);
	}
}

struct error *artifact_begin(const char *path, struct artifact **out)
{
	SCOPED(artifact) struct artifact *artifact = g_new0(struct artifact, 1);
	artifact->staging_lock = -1;
	TRY(destination_resolve(path, &artifact->path));
	artifact->parent = g_path_get_dirname(artifact->path);
	artifact->previous = g_strconcat(artifact->path, DESTINATION_PREVIOUS, NULL);
	artifact->failed = g_strconcat(artifact->path, DESTINATION_FAILED, NULL);
	g_autofree char *leaf = g_path_get_basename(artifact->path);
	g_autofree char *digest = text_digest(leaf, strlen(leaf));
	g_autofree char *transit = g_strdup_printf(".hot-path-transit-%s-", digest);
	artifact->transit_prefix = g_build_filename(artifact->parent, transit, NULL);

	SCOPED(fd) int lock = lock_folder(artifact->parent);
	recover(artifact);
	artifact->staging = make_staging(artifact);
	if (!artifact->staging) {
		struct error *err = error_errno(FAULT_MEASURE, "cannot make the folder %s", path);
		return err->hint ? err
				 : error_hint(err, "give --output a place that you can write to");
	}
	artifact->staging_lock = lock_folder(artifact->staging);
	*out = g_steal_pointer(&artifact);
	return NULL;
}

const char *artifact_folder(const struct artifact *artifact)
{
	return artifact->staging;
}

struct error *artifact_reword(const struct artifact *artifact, struct error *err)
{
	return err ? error_replace(err, artifact->staging, artifact->path) : NULL;
}

// These hold what another program said. One that cannot be masked is not kept.
static struct error *mask_secrets(const struct artifact *artifact)
{
	static const char *const names[] = { "worker.log", "trace.nettrace" };
	struct error *last = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *path = g_build_filename(artifact->staging, names[i], NULL);
		struct error *err = secret_mask_file(path);
		if (err) {
			unlink(path);
			error_free(last);
			last = err;
		}
	}
	return last;
}

struct error *artifact_finish(struct artifact *artifact)
{
	TRY(artifact_reword(artifact, mask_secrets(artifact)));
	TRY(artifact_reword(artifact, atomic_file_flush(artifact->staging)));
	SCOPED(fd) int lock = lock_folder(artifact->parent);
	recover(artifact);
	if (!put_in_place(artifact))
		return error_errno(FAULT_MEASURE, "cannot put the results in %s", artifact->path);
	// The run has finished even if the stale folder cannot be moved.
	if (keep_if_foreign(artifact->failed))
		discard(artifact, artifact->failed);
	atomic_file_flush_names(artifact->parent);
	return NULL;
}

char *artifact_fail(struct artifact *artifact)
{
	g_autofree char *report = g_build_filename(artifact->staging, "perf.report.txt", NULL);
	unlink(report);
	error_free(mask_secrets(artifact));
	g_autoptr(GPtrArray) names = folder_list(artifact->staging);
	SCOPED(fd) int lock = lock_folder(artifact->parent);
	if (!names->len || !displace(artifact, artifact->staging, artifact->failed))
		return NULL;
	return g_strdup(artifact->failed);
}

void artifact_close(struct artifact *artifact)
{
	if (!artifact)
		return;
	guardian_remove_path(artifact->staging);
	fd_cleanup(&artifact->staging_lock);
	g_free(artifact->path);
	g_free(artifact->parent);
	g_free(artifact->previous);
	g_free(artifact->failed);
	g_free(artifact->staging);
	g_free(artifact->transit_prefix);
	g_free(artifact);
}
