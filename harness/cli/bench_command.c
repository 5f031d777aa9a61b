#include "cli/matrix_options.h"
#include "cli/output.h"
#include "cli/publish.h"
#include "job/bench_job.h"
#include "plan/git.h"

static void keep_shard(struct shard *shard, GPtrArray *cases)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		g_ptr_array_add(names, case_name(one->operation, one->scenario));
	}
	g_autoptr(GHashTable) ours = shard_take(shard, names);
	guint kept = 0;
	for (guint i = 0; i < cases->len; i++)
		if (g_hash_table_contains(ours, names->pdata[i]))
			cases->pdata[kept++] = cases->pdata[i];
	g_ptr_array_set_size(cases, (int)kept);
}

// If that leaves none, they stay and fail: a run that measured nothing must not pass.
static void skip_absent(GPtrArray *cases)
{
	struct absentees absentees = { 0 };
	guint kept = 0;
	for (guint i = 0; i < cases->len; i++) {
		const struct program *program =
			((const struct bench_case *)cases->pdata[i])->program;
		if (absentees_is_absent(program))
			absentees.cases[program->runtime]++;
		else
			cases->pdata[kept++] = cases->pdata[i];
	}
	if (!kept)
		return;
	g_ptr_array_set_size(cases, (int)kept);
	output_absentees(&absentees);
}

static struct error *check_reference(struct project *project, const char *operation)
{
	const struct bench_case *any;
	if (!operation || project_program(project, operation))
		return NULL;
	return error_wrap(project_find_case(project, operation, NULL, NULL, &any), "--relative-to");
}

static struct error *run(const struct arguments *arguments)
{
	g_autofree char *root = NULL;
	SCOPED(project) struct project *project = NULL;
	TRY(arguments_open_project(arguments, &root, &project));
	g_autoptr(GPtrArray) cases = g_ptr_array_new();
	g_auto(GStrv) overrides =
		arguments_overrides(arguments, arguments_value(arguments, "records"));
	struct bench_request request = {
		.project = project,
		.cases = cases,
		.overrides = (const char *const *)overrides,
		.relative_to = arguments_value(arguments, "relative-to"),
	};
	SCOPED(result) struct result *result = result_new();
	TRY(matrix_option_metric(arguments, &request.metric));
	TRY(matrix_option_shard(arguments, &result->shard));
	TRY(check_reference(project, request.relative_to));
	static const char *const everything[] = { "*", NULL };
	TRY(project_select(project, arguments->operand_count ? arguments->operands : everything,
			   request.overrides, cases));
	TRY(publish_check(arguments));
	if (!arguments->operand_count)
		skip_absent(cases);
	keep_shard(&result->shard, cases);

	result->commit = git_current_commit(root);
	TRY(bench_job_run(&request, result));
	return publish_result(arguments, result);
}

const struct command bench_command = {
	.name = "bench",
	.summary = "Measure a matrix of cases",
	.operands = "[PATTERN...]",
	.most = G_MAXUINT,
	.examples = "bench '*/person-batch-25' --relative-to serialize\n"
		    "bench --save results/main.json\n"
		    "bench --shard 2/8 --save shard-2.json",
	.notes = "A PATTERN is a shell glob on operation/scenario.",
	.options =
		(const struct option_spec[]){
			{ "relative-to", 0, "OPERATION",
			  "Add each one's ratio to this, measured in turns", NULL, false },
			{ "budget", 0, "TIME", "How long to time a case (1s)", "bench.budget",
			  false },
			{ "metric", 0, "METRIC", "Insist on instructions, allocations or bytes too",
			  NULL, false },
			OPTION_SHARD,
			OPTION_SET,
			OPTION_RECORDS,
			OPTION_TIMEOUT,
			OPTIONS_PUBLISH,
			{ 0 },
		},
	.run = run,
};
