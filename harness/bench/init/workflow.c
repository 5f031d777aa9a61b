#include "bench/init/workflow.h"

#include "base/file.h"
#include "base/home.h"
#include "bench/init/starter.h"

#include <string.h>

#define FETCHED ".artifacts/profile-hot-path"
#define ORIGIN                                                                                     \
	"^(https://(?:github\\.com/([\\w.-]+/[\\w.-]+?)(?:\\.git)?/?|[\\w.:~/-]+)) ([0-9a-f]+)$"

static void fill_in_folder(GString *workflow, const char *folder)
{
	g_autoptr(GString) quoted = g_string_new(folder);
	g_string_replace(quoted, "\\", "\\\\", 0);
	g_string_replace(quoted, "\"", "\\\"", 0);
	g_string_replace(quoted, "\n", "\\n", 0);
	// GitHub would evaluate it.
	g_string_replace(quoted, "${{", "${{ '$' }}{{", 0);
	g_string_replace(workflow, "@FOLDER@", quoted->str, 1);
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

char *workflow_text(const char *folder, bool has_submodule, bool *lacks_runner)
{
	GString *workflow = g_string_new(starter_template("workflow.yml"));
	*lacks_runner = !has_submodule && !use_origin(workflow);
	fill_in_folder(workflow, folder);
	return g_string_free(workflow, FALSE);
}
