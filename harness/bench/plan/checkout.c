#include "bench/plan/checkout.h"

#include "base/child.h"
#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "bench/plan/git.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#define MOST_SLOTS 256
#define KEPT_S (30 * 24 * 3600)

// A slot is a folder, locked while it is in use, that holds `tree`. Only a runner that was not cut
// short leaves the file SOUND: otherwise the tree may hold half a checkout, or half a build.
#define SOUND "sound"

struct checkout {
	int lock;
	char *slot, *folder;
	bool is_kept;
};

// Gives the locked descriptor, or -1.
static int lock_slot(const char *slot)
{
	int fd = open(slot, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;
	// Its last holder may have removed it.
	if (fd >= 0 && !flock(fd, LOCK_EX | LOCK_NB) && !fstat(fd, &status) && status.st_nlink)
		return fd;
	fd_cleanup(&fd);
	return -1;
}

static void remove_unused(const char *cache)
{
	g_autoptr(GPtrArray) names = folder_list(cache);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *slot = g_build_filename(cache, names->pdata[i], NULL);
		struct stat status;
		if (stat(slot, &status) || status.st_mtime > time(NULL) - KEPT_S)
			continue;
		SCOPED(fd) int lock = lock_slot(slot);
		if (lock < 0)
			continue;
		unlinkat(lock, SOUND, 0);
		folder_remove(slot);
	}
}

// Taking the first free one, and never waiting, also lets one commit be both sides.
static struct error *take_slot(struct checkout *checkout, const char *key)
{
	g_autofree char *cache = home_cache_path("checkouts");
	g_autofree char *digest = text_digest(key, strlen(key));
	TRY(home_make_cache());
	remove_unused(cache);
	for (int i = 0; i < MOST_SLOTS; i++) {
		g_autofree char *slot = g_strdup_printf("%s/%s-%02x", cache, digest, i);
		TRY(error_hint(folder_make(slot),
			       "set XDG_CACHE_HOME to a folder that you can write to"));
		checkout->lock = lock_slot(slot);
		if (checkout->lock >= 0) {
			futimens(checkout->lock, NULL);
			checkout->slot = g_steal_pointer(&slot);
			return NULL;
		}
	}
	return error_errno(FAULT_MEASURE, "cannot lock a folder in %s", cache);
}

static struct error *export_commit(const char *top, const char *commit, const char *slot,
				   const char *target);

// Those that the user has not fetched stay empty, as they are in the work tree.
static struct error *export_submodules(const char *top, const char *commit, const char *slot,
				       const char *target)
{
	g_autofree char *listing = NULL;
	TRY(git_run(top, NULL, &listing, "-c", "core.quotePath=false", "ls-tree", "-r", "-d",
		    commit, NULL));
	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		g_auto(GStrv) fields = g_strsplit_set(line, " \t", 4);
		if (g_strv_length(fields) != 4 || strcmp(fields[1], "commit") != 0)
			continue;
		g_autofree char *inner_top = g_build_filename(top, fields[3], NULL);
		g_autofree char *marker = g_build_filename(inner_top, ".git", NULL);
		g_autofree char *inner_target = g_build_filename(target, fields[3], NULL);
		if (g_file_test(marker, G_FILE_TEST_EXISTS))
			TRY(error_wrap(export_commit(inner_top, fields[2], slot, inner_target),
				       "submodule %s", fields[3]));
	}
	return NULL;
}

// Through an index of our own: `git archive` would leave out what is marked export-ignore.
static struct error *export_commit(const char *top, const char *commit, const char *slot,
				   const char *target)
{
	g_autofree char *index = g_build_filename(slot, "index", NULL);
	g_autofree char *prefix = g_strconcat("--prefix=", target, "/", NULL);
	unlink(index);
	TRY(git_run(top, index, NULL, "-c", "core.splitIndex=false", "-c",
		    "core.sparseCheckout=false", "read-tree", commit, NULL));
	TRY(git_run(top, index, NULL, "checkout-index", "--all", "--force", prefix, NULL));
	return export_submodules(top, commit, slot, target);
}

// Times are kept, so that a build tool judges what is stale as it would in the work tree.
static struct error *export_work_tree(const char *top, const char *target)
{
	static const char script[] = "git ls-files -z --cached --others --exclude-standard "
				     "--exclude=.artifacts >\"$1.list\" && "
				     "tar -c --format=posix --ignore-failed-read --null -T "
				     "\"$1.list\" | (cd \"$1\" && tar -x)";
	struct child_spec spec = {
		.argv = (const char *[]){ "sh", "-c", script, "sh", target, NULL }, .folder = top
	};
	return child_run(&spec, NULL);
}

static struct error *fill(const struct checkout *checkout, const char *top, const char *commit,
			  const char *tree)
{
	g_autofree char *stale_lock = g_build_filename(checkout->slot, "index.lock", NULL);
	folder_remove(tree);
	unlink(stale_lock);
	TRY(folder_make(tree));
	return commit ? export_commit(top, commit, checkout->slot, tree)
		      : export_work_tree(top, tree);
}

struct error *checkout_open(const char *folder, const char *commit, struct checkout **out)
{
	g_autofree char *top = NULL, *inside = NULL;
	TRY(git_run(folder, NULL, &top, "rev-parse", "--show-toplevel", NULL));
	TRY(git_run(folder, NULL, &inside, "rev-parse", "--show-prefix", NULL));

	SCOPED(checkout) struct checkout *checkout = g_new0(struct checkout, 1);
	checkout->lock = -1;
	g_autofree char *key = g_strconcat(top, "\n", commit, NULL);
	TRY(take_slot(checkout, key));
	g_autofree char *tree = g_build_filename(checkout->slot, "tree", NULL);
	bool is_sound = !unlinkat(checkout->lock, SOUND, 0);
	if (!is_sound || !g_file_test(tree, G_FILE_TEST_IS_DIR))
		TRY(error_wrap(fill(checkout, top, commit, tree), "checking out %.13s",
			       commit ? commit : "the work tree"));
	checkout->is_kept = commit != NULL;
	checkout->folder = g_canonicalize_filename(inside, tree);
	*out = g_steal_pointer(&checkout);
	return NULL;
}

void checkout_close(struct checkout *checkout)
{
	if (!checkout)
		return;
	if (checkout->slot && !checkout->is_kept)
		folder_remove(checkout->slot);
	else if (checkout->slot && !interrupt_signal())
		close(openat(checkout->lock, SOUND, O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
	fd_cleanup(&checkout->lock);
	g_free(checkout->slot);
	g_free(checkout->folder);
	g_free(checkout);
}

const char *checkout_folder(const struct checkout *checkout)
{
	return checkout->folder;
}
