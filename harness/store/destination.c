#include "store/destination.h"

#include "base/file.h"
#include "base/trust.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#define LONGEST_SUFFIX DESTINATION_PREVIOUS ".kept-9999"

// Every run leaves at least one of these.
#define OWN_NAMES                                                                                  \
	"perf\\.(stat|report)\\.txt|(host|command|error|crash|trigger)\\.txt|worker\\.log|"        \
	"symbols\\.json"
// Other tools write these too, so alone they do not show that a folder is a run's.
#define COMMON_NAMES                                                                               \
	"trace\\.nettrace|"                                                                        \
	"perf\\.data|stacks\\.folded|flamegraph\\.svg|report\\.html|result\\.json|"                \
	"stacks\\.json|sources\\.json|speedscope\\.json|perf-[0-9]+\\.map|jit-[0-9]+\\.(dump|"     \
	"notes)|"                                                                                  \
	"timeline\\.json|assembly\\.json|profile\\.pb\\.gz"
// These stay with their capture, and are in no bundle or copy: a dump holds a process's secrets.
#define DUMP_NAMES "core\\.[0-9]+|gcgenaware\\.[0-9]+\\.(nettrace|dmp)"

static bool is_named(const char *pattern, const char *name)
{
	return g_regex_match_simple(pattern, name, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

bool destination_is_artifact(const char *name)
{
	return is_named("^(" OWN_NAMES "|" COMMON_NAMES ")$", name);
}

bool destination_is_dump(const char *name)
{
	return is_named("^(" DUMP_NAMES ")$", name);
}

char *destination_foreign_file(const char *path)
{
	struct stat status;
	if (lstat(path, &status))
		return NULL;
	if (!S_ISDIR(status.st_mode) || access(path, R_OK | X_OK))
		return g_strdup("");
	g_autoptr(GPtrArray) names = folder_list(path);
	bool is_from_run = !names->len;
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		g_autofree char *file = g_build_filename(path, name, NULL);
		bool is_own = is_named("^(" OWN_NAMES ")$", name);
		if (!(destination_is_artifact(name) || destination_is_dump(name) ||
		      !strcmp(name, "completed")) ||
		    (!lstat(file, &status) && !S_ISREG(status.st_mode)))
			return g_strdup(name);
		is_from_run |= is_own;
	}
	return is_from_run ? NULL : g_strdup(names->pdata[0]);
}

char *destination_kept_name(const char *path)
{
	for (unsigned number = 1;; number++) {
		g_autofree char *kept = g_strdup_printf("%s.kept-%u", path, number);
		struct stat status;
		if (lstat(kept, &status))
			return g_steal_pointer(&kept);
	}
}

static struct error *check_parent(const char *path)
{
	TRY(trust_check_links(path));
	const char *home = strstr(path, ".artifacts/");
	g_autofree char *top = home ? g_strndup(path, strchr(home, '/') - path) : NULL;
	return top ? trust_check_entry(top) : NULL;
}

struct error *destination_make_parent(const char *path)
{
	TRY(check_parent(path));
	TRY(folder_make(path));
	// Someone may have been quicker.
	return check_parent(path);
}

static struct error *refuse(const char *path, const char *why)
{
	return error_hint(error_new(FAULT_INPUT, "cannot put the results in %s: %s", path, why),
			  "a run replaces its whole folder; give --output a new or empty one");
}

static struct error *check_replaceable(const char *path, const char *real)
{
	struct statx status;
	if (statx(AT_FDCWD, real, AT_SYMLINK_NOFOLLOW, STATX_TYPE, &status))
		return errno == ENOENT ? NULL : refuse(path, g_strerror(errno));
	if (S_ISLNK(status.stx_mode))
		return refuse(path, "it is a link that leads nowhere");
	if (!S_ISDIR(status.stx_mode))
		return refuse(path, "it is not a folder");
	g_autofree char *current = realpath(".", NULL);
	const char *why = NULL;
	if (!g_strcmp0(current, real))
		why = "it is the current folder";
	else if (status.stx_attributes & STATX_ATTR_MOUNT_ROOT)
		why = "it is a mount point";
	if (why)
		return error_hint(
			refuse(path, why),
			"a run replaces its whole folder; name one inside: --output %s/run", path);
	// Moving a folder needs the right to write to it.
	return access(real, W_OK) ? refuse(path, g_strerror(errno)) : NULL;
}

static struct error *check_nothing_foreign(const char *path, const char *real)
{
	const char *const suffixes[] = { "", DESTINATION_PREVIOUS, DESTINATION_FAILED };
	for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
		g_autofree char *folder = g_strconcat(real, suffixes[i], NULL);
		TRY(trust_check_entry(folder));
		g_autofree char *name = destination_foreign_file(folder);
		if (!name)
			continue;
		g_autofree char *file = g_build_filename(folder, name, NULL);
		g_autofree char *why = g_strdup_printf("no run wrote %s", file);
		return error_hint(refuse(path, why),
				  "move that away, or give --output a new or empty folder");
	}
	return NULL;
}

struct error *destination_resolve(const char *typed, char **real)
{
	if (!*typed)
		return refuse("\"\"", "the path is empty");
	g_autofree char *path = g_strdup(typed);
	for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
		path[end - 1] = '\0';
	g_autofree char *parent = g_path_get_dirname(path);
	g_autofree char *leaf = g_path_get_basename(path);
	if (strlen(leaf) + strlen(LONGEST_SUFFIX) > NAME_MAX)
		return refuse(path, "its name is too long");
	TRY(destination_make_parent(parent));
	g_autofree char *real_parent = realpath(parent, NULL);
	if (!real_parent)
		return refuse(path, g_strerror(errno));
	g_autofree char *found = realpath(path, NULL);
	TRY(trust_check_links(path));
	if (!found)
		found = g_build_filename(real_parent, leaf, NULL);
	TRY(check_replaceable(path, found));

	g_autofree char *whole = g_canonicalize_filename(path, NULL);
	g_autofree char *home = g_path_get_dirname(whole);
	if (!g_str_has_suffix(home, "/" ARTIFACT_HOME) || g_file_test(path, G_FILE_TEST_IS_SYMLINK))
		TRY(check_nothing_foreign(path, found));
	*real = g_steal_pointer(&found);
	return NULL;
}
