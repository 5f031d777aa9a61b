#include "bench/project/checkout.h"

#include "base/child.h"
#include "base/file.h"
#include "base/home.h"
#include "base/interrupt.h"
#include "bench/project/git.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#define MOST_SLOTS 256

// A slot is a folder, locked while it is in use, that holds `tree`.
struct checkout {
	int lock;
	char *slot, *tree, *folder, *origin;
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

// A runner that was killed leaves its slots behind.
static void remove_unused(const char *cache)
{
	g_autoptr(GPtrArray) names = folder_list(cache);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *slot = g_build_filename(cache, names->pdata[i], NULL);
		SCOPED(fd) int lock = lock_slot(slot);
		if (lock >= 0)
			folder_remove(slot);
	}
}

// The first free one, so that a compiler's cache meets the same paths again.
static struct error *take_slot(struct checkout *checkout)
{
	g_autofree char *cache = home_cache_path("checkouts");
	TRY(home_make_cache());
	remove_unused(cache);
	for (int i = 0; i < MOST_SLOTS; i++) {
		g_autofree char *slot = g_strdup_printf("%s/%02x", cache, i);
		TRY(error_hint(folder_make(slot),
			       "set XDG_CACHE_HOME to a folder that you can write to"));
		checkout->lock = lock_slot(slot);
		if (checkout->lock >= 0) {
			checkout->slot = g_steal_pointer(&slot);
			return NULL;
		}
	}
	return error_errno(FAULT_MEASURE, "cannot lock a folder in %s", cache);
}

// A repository, and where the work tree has its files. That of a former submodule has none there.
struct repository {
	const char *git_dir, *top;
};

static struct error *export_commit(struct repository repository, const char *commit,
				   const char *slot, const char *target);

// Git keeps a submodule's repository under its name, even once it is moved or removed.
static char *find_by_name(const char *git_dir, const char *target, const char *path)
{
	g_autofree char *key = NULL;
	error_free(git_run(target, NULL, &key, "config", "--file", ".gitmodules", "--name-only",
			   "--fixed-value", "--get-regexp", "^submodule\\..*\\.path$", path, NULL));
	if (!key || !*key || strstr(key, "../"))
		return NULL;
	*strrchr(key, '.') = '\0';
	return g_build_filename(git_dir, "modules", key + strlen("submodule."), NULL);
}

// NULL for one that the user has not fetched. It stays empty, as it is in the work tree.
static char *find_submodule(struct repository outer, const char *target, const char *path)
{
	g_autofree char *top = g_build_filename(outer.top, path, NULL), *git_dir = NULL;
	g_autofree char *marker = g_build_filename(top, ".git", NULL);
	g_autoptr(GPtrArray) names = folder_list(top);
	if (g_file_test(marker, G_FILE_TEST_EXISTS))
		error_free(git_run(top, NULL, &git_dir, "--git-dir=.git", "rev-parse",
				   "--absolute-git-dir", NULL));
	else if (names->len || !g_file_test(top, G_FILE_TEST_IS_DIR))
		git_dir = find_by_name(outer.git_dir, target, path);
	return git_dir && folder_holds(git_dir, "HEAD") ? g_steal_pointer(&git_dir) : NULL;
}

static struct error *export_submodule(struct repository outer, const char *path, const char *commit,
				      const char *slot, const char *target)
{
	g_autofree char *git_dir = find_submodule(outer, target, path);
	if (!git_dir)
		return NULL;
	g_autofree char *top = g_build_filename(outer.top, path, NULL);
	g_autofree char *inner_target = g_build_filename(target, path, NULL);
	SCOPED(error)
	struct error *absent = git_run(target, NULL, NULL, "--git-dir", git_dir, "--work-tree=.",
				       "cat-file", "-e", commit, NULL);
	TRY(interrupt_check());
	if (absent)
		return error_hint(
			error_new(FAULT_INPUT, "its clone lacks the commit %.13s", commit),
			"get it with: git --git-dir='%s' --work-tree=. fetch origin %s", git_dir,
			commit);
	return export_commit((struct repository){ git_dir, top }, commit, slot, inner_target);
}

// Through an index of our own: `git archive` would leave out what is marked export-ignore.
static struct error *export_commit(struct repository repository, const char *commit,
				   const char *slot, const char *target)
{
	g_autofree char *index = g_build_filename(slot, "index", NULL), *listing = NULL;
	g_autofree char *git_dir = g_strconcat("--git-dir=", repository.git_dir, NULL);
	g_autofree char *prefix = g_strconcat("--prefix=", target, "/", NULL);
	// A filter's command may be a path in the work tree.
	const char *from =
		g_file_test(repository.top, G_FILE_TEST_IS_DIR) ? repository.top : target;
	unlink(index);
	TRY(git_run(from, index, NULL, git_dir, "--work-tree=.", "-c", "core.splitIndex=false",
		    "-c", "core.sparseCheckout=false", "read-tree", commit, NULL));
	TRY(git_run(from, index, NULL, git_dir, "--work-tree=.", "checkout-index", "--all",
		    "--force", prefix, NULL));
	TRY(git_run(from, NULL, &listing, git_dir, "--work-tree=.", "-c", "core.quotePath=false",
		    "ls-tree", "-r", "-d", commit, NULL));
	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		g_auto(GStrv) fields = g_strsplit_set(line, " \t", 4);
		if (g_strv_length(fields) != 4 || strcmp(fields[1], "commit") != 0)
			continue;
		TRY(error_wrap(export_submodule(repository, fields[3], fields[2], slot, target),
			       "submodule %s", fields[3]));
	}
	return NULL;
}

// Tracked files are made newer than the rest, so that make rebuilds any product that git does not
// ignore.
static const char copy_work_tree[] =
	"set -e\n"
	"copy() { tar -c --format=posix --ignore-failed-read --null -T \"$1.list\" |"
	" (cd \"$1\" && tar -x $2); }\n"
	"others='git ls-files -z --others --exclude-standard --exclude=.artifacts'\n"
	"$others >\"$1.list\"\n"
	"git submodule --quiet foreach --recursive"
	" \"$others\"' | xargs -0 -I {} printf \"%s/%s\\\\0\" \"$displaypath\" {}' >>\"$1.list\" "
	"|| :\n"
	"copy \"$1\"\n"
	"git ls-files -z --cached --recurse-submodules >\"$1.list\"\n"
	"copy \"$1\" --touch\n";

// A repository that borrows the user's objects, for a build that asks git for its version. It is
// written by hand, since `git init` would obey a hook's GIT_DIR. `hot-path-origin` tells an
// adapter where to find what git ignores, such as installed packages.
static const char add_repository[] =
	"set -e\n"
	"commit=$(git rev-parse --quiet --verify \"$2\") || exit 0\n"
	"common=$(cd \"$(git rev-parse --git-common-dir)\" && pwd)\n"
	"mkdir -p \"$1/.git/objects/info\" \"$1/.git/refs\"\n"
	"echo \"$commit\" >\"$1/.git/HEAD\"\n"
	"pwd -P >\"$1/.git/hot-path-origin\"\n"
	"printf '%s/objects\\n' \"$common\" >\"$1/.git/objects/info/alternates\"\n"
	"[ ${#commit} = 40 ] || printf '[core]\\nrepositoryformatversion = 1\\n"
	"[extensions]\\nobjectformat = sha256\\n' >\"$1/.git/config\"\n"
	"[ ! -f \"$common/shallow\" ] || cp \"$common/shallow\" \"$1/.git\"\n"
	"git for-each-ref --format='%(objectname) %(refname)' refs/heads refs/remotes refs/tags"
	" >\"$1/.git/packed-refs\"\n"
	"GIT_INDEX_FILE=$1/.git/index git -c core.splitIndex=false -c core.sparseCheckout=false"
	" read-tree \"$commit\"\n";

// Old files that the pathspecs match go first, or a scenario file that was renamed would be there
// twice.
static const char copy_over[] =
	"set -e\n"
	"tree=$1 && shift\n"
	"git ls-files -z --full-name --cached --others --exclude-standard -- \"$@\" "
	">\"$tree.list\"\n"
	"inside=$tree/$(git rev-parse --show-prefix)\n"
	"mkdir -p \"$inside\"\n"
	"(cd \"$inside\" && git ls-files -z -- \"$@\" | xargs -0 rm -rf --)\n"
	"cd \"./$(git rev-parse --show-cdup)\"\n"
	"tar -c --format=posix --ignore-failed-read --null -T \"$tree.list\" |"
	" (cd \"$tree\" && tar -x --touch)\n";

struct error *checkout_overlay(const struct checkout *checkout, const char *folder,
			       const char *const *pathspecs)
{
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, "sh", "-c", copy_over, "sh", checkout->tree, NULL);
	g_strv_builder_addv(words, (const char **)pathspecs);
	g_auto(GStrv) argv = g_strv_builder_end(words);
	struct child_spec spec = { .argv = (const char *const *)argv, .folder = folder };
	return error_wrap(child_run(&spec, NULL), "copying the work tree's benchmarks");
}

static struct error *run_script(const struct checkout *checkout, const char *script,
				const char *commit)
{
	struct child_spec spec = {
		.argv = (const char *[]){ "sh", "-c", script, "sh", checkout->tree, commit, NULL },
		.folder = checkout->origin,
	};
	return child_run(&spec, NULL);
}

static const char assume_unchanged[] =
	"export GIT_INDEX_FILE=\"$1/.git/index\"\n"
	"git ls-files -z | git -c core.splitIndex=false update-index -z --assume-unchanged "
	"--stdin\n";

struct error *checkout_assume_unchanged(const struct checkout *checkout)
{
	return run_script(checkout, assume_unchanged, NULL);
}

static struct error *fill(const struct checkout *checkout, const char *commit)
{
	// Another runner may have been killed here since the slots were cleared.
	g_autofree char *stale_lock = g_build_filename(checkout->slot, "index.lock", NULL);
	folder_remove(checkout->tree);
	unlink(stale_lock);
	TRY(folder_make(checkout->tree));
	g_autofree char *git_dir = NULL;
	TRY(git_run(checkout->origin, NULL, &git_dir, "rev-parse", "--absolute-git-dir", NULL));
	struct repository repository = { git_dir, checkout->origin };
	TRY(commit ? export_commit(repository, commit, checkout->slot, checkout->tree)
		   : run_script(checkout, copy_work_tree, NULL));
	return run_script(checkout, add_repository, commit ? commit : "HEAD");
}

struct error *checkout_open(const char *folder, const char *commit, struct checkout **out)
{
	SCOPED(checkout) struct checkout *checkout = g_new0(struct checkout, 1);
	checkout->lock = -1;
	g_autofree char *inside = NULL;
	TRY(git_run(folder, NULL, &checkout->origin, "rev-parse", "--show-toplevel", NULL));
	TRY(git_run(folder, NULL, &inside, "rev-parse", "--show-prefix", NULL));
	TRY(take_slot(checkout));
	checkout->tree = g_build_filename(checkout->slot, "tree", NULL);
	TRY(error_wrap(fill(checkout, commit), "checking out %.13s",
		       commit ? commit : "the work tree"));
	checkout->folder = g_canonicalize_filename(inside, checkout->tree);
	*out = g_steal_pointer(&checkout);
	return NULL;
}

void checkout_close(struct checkout *checkout)
{
	if (!checkout)
		return;
	if (checkout->slot)
		folder_remove(checkout->slot);
	fd_cleanup(&checkout->lock);
	g_free(checkout->slot);
	g_free(checkout->tree);
	g_free(checkout->folder);
	g_free(checkout->origin);
	g_free(checkout);
}

const char *checkout_folder(const struct checkout *checkout)
{
	return checkout->folder;
}

const char *checkout_top(const struct checkout *checkout)
{
	return checkout->tree;
}

const char *checkout_origin(const struct checkout *checkout)
{
	return checkout->origin;
}
