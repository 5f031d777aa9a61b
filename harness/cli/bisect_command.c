#include "bench/bisect/bisect_job.h"
#include "bench/project/revision.h"
#include "cli/common/compare_options.h"
#include "cli/common/publish.h"
#include "store/json.h"

static json_t *commits_to_json(const GPtrArray *commits)
{
	json_t *list = json_array();
	for (guint i = 0; i < commits->len; i++)
		json_array_append_new(list, json_text(commits->pdata[i]));
	return list;
}

// All but the commits and the case that an interrupted search's steps depend on.
static char *describe_options(const struct prober *prober)
{
	const struct settings *settings = prober->request->settings;
	GString *text = g_string_new(NULL);
	g_string_printf(text, "%u %u %a %lu %lu %d", prober->metric, prober->request->metrics,
			settings->compare.threshold, settings->compare.horizon.iterations,
			settings->compare.horizon.duration_ns, settings->compare.schedule);
	for (const char *const *override = prober->request->overrides; *override; override++)
		g_string_append_printf(text, "\n%s", *override);
	g_autofree char *files = NULL;
	if (prober->overlay)
		files = side_describe_overlay(prober->folder, prober->overlay);
	return g_string_free(g_string_append(text, files ? files : ""), FALSE);
}

static struct error *search(const struct arguments *arguments, struct prober *prober)
{
	const char *ends[SIDES];
	for (enum side side = BASE; side < SIDES; side++)
		TRY(revision_resolve(prober->folder, arguments->operands[side], &ends[side]));
	TRY(prober_choose_case(prober, ends[HEAD], arguments->operands[SIDES]));
	g_autofree char *options = describe_options(prober);
	SCOPED(bisection) struct bisection found = { 0 };
	TRY(bisect_job_run(prober, ends, options, &found));
	json_auto_t *keys = json_pack("{so so so sb}", "first_bad", json_text(found.first_bad),
				      "candidates", commits_to_json(found.candidates), "skipped",
				      commits_to_json(found.skipped), "is_spread", found.is_spread);
	return publish_finding(arguments, found.comparison, keys, found.conclusion->str,
			       g_steal_pointer(&found.doubt));
}

static struct error *run(const struct arguments *arguments)
{
	g_autofree char *root = project_find_root(".");
	struct settings settings;
	TRY(settings_load(root, &settings));
	TRY(arguments_apply(arguments, &settings));
	g_auto(GStrv) overrides =
		arguments_overrides(arguments, arguments_value(arguments, "records"));
	struct compare_request request = compare_options_request(arguments, &settings, overrides);
	g_auto(GStrv) overlay = NULL;
	TRY(compare_options_overlay(arguments, &overlay));
	g_autofree char *folder = project_artifact_base();
	SCOPED(prober)
	struct prober prober = { folder, &request, .overlay = (const char *const *)overlay };
	TRY(matrix_option_metrics(arguments, &prober.metric, &request.metrics));
	TRY(publish_check(arguments));
	return search(arguments, &prober);
}

bool bisect_is_an_operation(const char *const *argv)
{
	if (!argv[1] || !g_str_equal(argv[1], bisect_command.name))
		return false;
	g_autofree char *root = project_find_root(".");
	const char *commit;
	SCOPED(project) struct project *project = NULL;
	SCOPED(error) struct error *no_revision = revision_resolve(".", argv[2] ?: "", &commit);
	SCOPED(error)
	struct error *unread = root && no_revision ? project_open(root, &project) : NULL;
	return project && project_program(project, argv[1]);
}

const struct command bisect_command = {
	.name = "bisect",
	.summary = "Find the commit that made a case slower or faster",
	.operands = "GOOD BAD CASE",
	.fewest = 3,
	.most = 3,
	.examples = "bisect v1.4 main serialize/person-batch-25\n"
		    "bisect HEAD~200 HEAD serialize --current-benchmarks --metric allocations",
	.notes = "It builds in a cache, and leaves your work tree alone. After Ctrl-C, the same "
		 "command goes on.\n"
		 "Exits 0 with an answer or if the ends do not differ, and 2 if it cannot tell.",
	.options =
		(const struct option_spec[]){
			OPTIONS_COMPARE,
			OPTIONS_PUBLISH,
			{ 0 },
		},
	.run = run,
};
