#include "bench/init/workflow.h"

#include "base/file.h"
#include "base/home.h"
#include "bench/init/starter.h"
#include "bench/project/git.h"

#include <glob.h>
#include <string.h>

#define LARGEST_FILE (64 << 20)
#define REMOTE_BRANCHES "refs/remotes/origin/"
#define FETCHED ".artifacts/profile-hot-path"
#define ORIGIN                                                                                     \
	"^(https://(?:github\\.com/([\\w.-]+/[\\w.-]+?)(?:\\.git)?/?|[\\w.:~/-]+)) ([0-9a-f]+)$"

// The template has the place in double quotes.
static void fill_in(GString *workflow, const char *place, const char *text)
{
	g_autoptr(GString) quoted = g_string_new(text);
	g_string_replace(quoted, "\\", "\\\\", 0);
	g_string_replace(quoted, "\"", "\\\"", 0);
	g_string_replace(quoted, "\n", "\\n", 0);
	// GitHub would evaluate it.
	g_string_replace(quoted, "${{", "${{ '$' }}{{", 0);
	g_string_replace(workflow, place, quoted->str, 1);
}

// From the start of one text of the template to the start of a later one.
static void replace_part(GString *workflow, const char *from, const char *to, const char *text)
{
	const char *start = strstr(workflow->str, from);
	gssize at = start - workflow->str;
	g_string_insert(g_string_erase(workflow, at, strstr(start, to) - start), at, text);
}

static bool use_origin(GString *workflow)
{
	g_autofree char *path = home_path("origin");
	g_autofree char *origin = file_peek("%s", path);
	g_autoptr(GRegex) regex = g_regex_new(ORIGIN, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (!origin || !g_regex_match(regex, origin, 0, &match))
		return false;
	g_auto(GStrv) parts = g_match_info_fetch_all(match);
	const char *url = parts[1], *on_github = parts[2], *commit = parts[3];
	g_autofree char *action =
		*on_github ? g_strconcat(on_github, "@", commit, NULL) : g_strdup("./" FETCHED);
	g_autofree char *fetch =
		g_strdup_printf("      - name: Fetch the runner's source\n"
				"        run: |\n"
				"          git init -q " FETCHED " && cd " FETCHED "\n"
				"          git fetch -q --depth 1 %s %s\n"
				"          git checkout -q FETCH_HEAD\n",
				url, commit);
	replace_part(workflow, "# It builds profile-hot-path", "name: Performance",
		     "# To upgrade profile-hot-path, change its commit below.\n");
	replace_part(workflow, "      - name: Look for", "      # Naming", *on_github ? "" : fetch);
	g_string_replace(workflow, "./" INIT_SUBMODULE, action, 1);
	return true;
}

static void use_default_branch(GString *workflow)
{
	g_autofree char *remote = NULL;
	error_free(git_run(".", NULL, &remote, "symbolic-ref", "refs/remotes/origin/HEAD", NULL));
	if (!remote || !g_str_has_prefix(remote, REMOTE_BRANCHES))
		return;
	g_string_replace(workflow, "[main, master]", "[\"@BRANCH@\"]", 1);
	fill_in(workflow, "@BRANCH@", remote + strlen(REMOTE_BRANCHES));
}

// The first file that a glob matches in the project's folder, or else in the nearest one above it.
// Its path is from the repository's top, as `folder` is.
static char *find_file(const char *folder, const char *pattern, const char *content)
{
	g_autofree char *place = g_strdup(folder);
	g_autoptr(GString) up = g_string_new(NULL);
	for (;; g_string_append(up, "../")) {
		g_autofree char *whole = g_strconcat(up->str, pattern, NULL), *found = NULL;
		glob_t matches = { 0 };
		glob(whole, 0, NULL, &matches);
		for (size_t i = 0; i < matches.gl_pathc && !found; i++) {
			g_autofree char *text = NULL;
			error_free(file_read_text(matches.gl_pathv[i], LARGEST_FILE, &text));
			if (text &&
			    g_regex_match_simple(content, text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
				found = g_build_filename(strcmp(place, ".") ? place : "",
							 matches.gl_pathv[i] + up->len, NULL);
		}
		globfree(&matches);
		if (found || !strcmp(place, ".") || strchr(pattern, '/'))
			return g_steal_pointer(&found);
		g_autofree char *below = place;
		place = g_path_get_dirname(below);
	}
}

// "GLOB... [~ REGEX]"
static char *test_condition(const char *folder, const char *condition)
{
	g_auto(GStrv) parts = g_strsplit(condition, " ~ ", 2);
	g_auto(GStrv) patterns = g_strsplit(parts[0], " ", 0);
	char *found = NULL;
	for (char **pattern = patterns; *pattern && !found; pattern++)
		found = find_file(folder, *pattern, parts[1] ?: "");
	return found;
}

// docs/architecture.md describes an adapter's workflow.yml. A framework may have none.
static void append_steps(GString *steps, const char *folder, const char *framework)
{
	g_autofree char *adapters = home_path("adapters"), *file = NULL;
	g_autofree char *text = file_peek("%s/%s/workflow.yml", adapters, framework);
	bool is_kept = true, has_chosen = false;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (g_str_has_prefix(line, "#if ") || g_str_has_prefix(line, "#elif ")) {
			has_chosen &= line[1] != 'i';
			g_free(file);
			file = has_chosen ? NULL : test_condition(folder, strchr(line, ' ') + 1);
			has_chosen |= is_kept = file != NULL;
		} else if (!strcmp(line, "#else") || !strcmp(line, "#endif")) {
			is_kept = !has_chosen || !strcmp(line, "#endif");
		} else if (is_kept) {
			g_autoptr(GString) filled = g_string_new(line);
			g_autofree char *holder = g_path_get_dirname(file ?: ".");
			if (strstr(line, "@FILE@"))
				fill_in(filled, "@FILE@", file ?: "");
			else
				fill_in(filled, "@ITS_FOLDER@", holder);
			g_string_append_printf(steps, "      %s\n", filled->str);
		}
	}
}

char *workflow_text(const char *folder, const char *const *frameworks, bool has_submodule,
		    bool *lacks_runner)
{
	GString *workflow = g_string_new(starter_template("workflow.yml"));
	*lacks_runner = !has_submodule && !use_origin(workflow);
	g_autoptr(GString) steps = g_string_new(NULL);
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	for (; frameworks && *frameworks; frameworks++)
		if (g_hash_table_add(seen, (char *)*frameworks))
			append_steps(steps, folder, *frameworks);
	use_default_branch(workflow);
	fill_in(workflow, "@FOLDER@", folder);
	replace_part(workflow, "      # Install here", "      # Install here", steps->str);
	return g_string_free(workflow, FALSE);
}
