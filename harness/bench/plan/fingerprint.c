#include "bench/plan/fingerprint.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "bench/project/git.h"
#include "probe/host.h"

#include <sched.h>
#include <string.h>
#include <sys/stat.h>

// A larger file goes by its time, which a build that writes the same bytes also changes.
#define LARGEST_READ_BYTES (64 << 20)
// A signal may be followed by a kill, and the reports are still to be written.
#define LONGEST_WALK_NS (2 * NS_PER_S)
// The variables that differ from one command or CI job to the next, and that no build reads.
#define PASSING_VARIABLES                                                                          \
	"^(_|OLDPWD|SHLVL|TERM|COLUMNS|LINES|(GITHUB|RUNNER|ACTIONS|CI|SLURM|SSH)_\\w+|"           \
	"HOT_PATH_COMPARE_(JOBS|TIME_LIMIT))="

static bool is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

static bool is_ignored(const struct stat *file, const char *const *ignored)
{
	struct stat other;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &other) && is_same_file(file, &other))
			return true;
	for (; *ignored; ignored++)
		if (!stat(*ignored, &other) && is_same_file(file, &other))
			return true;
	return false;
}

static void add_text(GChecksum *sum, const char *text)
{
	g_checksum_update(sum, (const guchar *)text, (gssize)strlen(text) + 1);
}

struct walk {
	GChecksum *sum;
	const char *const *ignored;
	struct timespec since;
	uint64_t deadline_ns;
	bool has_failed;
};

static bool is_later(struct timespec one, struct timespec other)
{
	return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

static void add_path(struct walk *walk, const char *path)
{
	GChecksum *sum = walk->sum;
	walk->has_failed |= clock_now_ns() > walk->deadline_ns;
	if (walk->has_failed)
		return;
	struct stat status;
	if (lstat(path, &status)) {
		add_text(sum, path);
		return;
	}
	if (g_strv_contains(
		    (const char *[]){ ".git", ".artifacts", "__pycache__", ".pytest_cache", NULL },
		    basename(path)) ||
	    is_ignored(&status, walk->ignored))
		return;
	if (S_ISDIR(status.st_mode)) {
		g_autoptr(GPtrArray) names = folder_list(path);
		for (guint i = 0; i < names->len; i++) {
			g_autofree char *inner = g_build_filename(path, names->pdata[i], NULL);
			add_path(walk, inner);
		}
		return;
	}
	walk->has_failed |= is_later(status.st_ctim, walk->since);
	g_autofree char *data = NULL;
	size_t size = 0;
	if (S_ISREG(status.st_mode) && status.st_size <= LARGEST_READ_BYTES)
		error_free(file_read(path, LARGEST_READ_BYTES, &data, &size));
	g_autofree char *facts = g_strdup_printf("%s %o %ld %ld.%ld", path, status.st_mode,
						 status.st_size, data ? 0 : status.st_mtim.tv_sec,
						 data ? 0 : status.st_mtim.tv_nsec);
	add_text(sum, facts);
	g_checksum_update(sum, (const guchar *)data, (gssize)size);
}

static char *digest_of(GChecksum *sum)
{
	return g_strndup(g_checksum_get_string(sum), TEXT_DIGEST_DIGITS);
}

char **fingerprint_folders_of(const struct comparison_side sides[SIDES])
{
	g_autoptr(GStrvBuilder) folders = g_strv_builder_new();
	for (const struct comparison_side *side = sides; side < sides + SIDES; side++) {
		if (side->checkout || !side->root)
			continue;
		g_autofree char *top = NULL;
		error_free(git_run(side->root, NULL, &top, "rev-parse", "--show-toplevel", NULL));
		g_strv_builder_add(folders, top && *top ? top : side->root);
	}
	return g_strv_builder_end(folders);
}

char *fingerprint_folders(const char *const *folders, const char *const *ignored,
			  struct timespec since)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	struct walk walk = { sum, ignored, since, clock_now_ns() + LONGEST_WALK_NS, false };
	for (; *folders; folders++)
		add_path(&walk, *folders);
	return walk.has_failed ? NULL : digest_of(sum);
}

char *fingerprint_checkout(const struct comparison_side *side, const char *const *ignored)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	struct walk walk = { sum, ignored, { LONG_MAX, 0 }, UINT64_MAX, false };
	const char *top = checkout_origin(side->checkout);
	add_text(sum, side->commit ?: "");
	add_text(sum, top);
	add_text(sum, checkout_folder(side->checkout) + strlen(checkout_top(side->checkout)));
	for (char **copied = side->copied; copied && *copied; copied++) {
		g_autofree char *path = g_build_filename(side->root, *copied, NULL);
		add_path(&walk, path);
	}
	if (!side->has_work_tree_files)
		return digest_of(sum);
	add_text(sum, git_current_commit(top) ?: "");
	g_autofree char *listing = NULL;
	SCOPED(error)
	struct error *err =
		git_run(top, NULL, &listing, "--no-optional-locks", "-c", "core.quotePath=false",
			"status", "--porcelain=v2", "--no-renames", "--untracked-files=all", NULL);
	// "? PATH", or "1", seven fields and the path. Git quotes one with unusual characters.
	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		g_auto(GStrv) fields = g_strsplit(line, " ", *line == '?' ? 2 : 9);
		const char *name = *fields ? fields[g_strv_length(fields) - 1] : "";
		g_autofree char *quoted =
			*name == '"' ? g_strndup(name + 1, strlen(name) - 2) : NULL;
		g_autofree char *plain = quoted ? g_strcompress(quoted) : g_strdup(name);
		g_autofree char *path = g_build_filename(top, *line == 'u' ? "" : plain, NULL);
		if (*name)
			add_path(&walk, path);
	}
	if (err)
		add_path(&walk, top);
	return digest_of(sum);
}

char *fingerprint_surroundings(void)
{
	g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA1);
	struct host host;
	host_read("", &host);
	struct stat runner = { 0 };
	stat("/proc/self/exe", &runner);
	g_autofree char *facts =
		g_strdup_printf("%s\n%s\n%ld %ld.%ld", host.cpu_model ?: "", host.kernel ?: "",
				runner.st_size, runner.st_mtim.tv_sec, runner.st_mtim.tv_nsec);
	add_text(sum, facts);
	cpu_set_t cpus;
	sched_getaffinity(0, sizeof cpus, &cpus);
	g_checksum_update(sum, (const guchar *)&cpus, sizeof cpus);
	g_auto(GStrv) environment = g_get_environ();
	qsort(environment, g_strv_length(environment), sizeof *environment, text_compare);
	g_autoptr(GRegex) passing = g_regex_new(PASSING_VARIABLES, G_REGEX_RAW, 0, NULL);
	for (char **variable = environment; *variable; variable++)
		if (!g_regex_match(passing, *variable, 0, NULL))
			add_text(sum, *variable);
	return digest_of(sum);
}

char *fingerprint_build(const struct comparison_side *side, const char *const *ignored)
{
	g_auto(GStrv) folders = fingerprint_folders_of((struct comparison_side[SIDES]){ *side });
	g_autofree char *files =
		side->checkout ? fingerprint_checkout(side, ignored)
			       : fingerprint_folders((const char *const *)folders, ignored,
						     (struct timespec){ LONG_MAX, 0 });
	g_autofree char *surroundings = fingerprint_surroundings();
	return files ? g_strconcat(files, surroundings, NULL) : NULL;
}
