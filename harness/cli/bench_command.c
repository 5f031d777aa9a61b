#include "bench/matrix/bench_job.h"
#include "bench/matrix/case_selection.h"
#include "bench/project/filter.h"
#include "bench/project/git.h"
#include "bench/worker/discovery.h"
#include "cli/common/matrix_options.h"
#include "cli/common/output.h"
#include "cli/common/publish.h"

static struct error *check_reference(struct project *project, const char *operation)
{
	const struct bench_case *any;
	if (!operation || project_program(project, operation))
		return NULL;
	return error_wrap(project_find_case(project, operation, NULL, NULL, &any), "--relative-to");
}

static struct error *discover(const struct arguments *arguments,
			      const struct bench_request *request)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_addv(builder, (const char **)arguments->operands);
	if (arguments->operand_count && request->relative_to)
		g_strv_builder_add(builder, request->relative_to);
	g_auto(GStrv) patterns = g_strv_builder_end(builder);
	return discovery_run(request->project, (const char *const *)patterns);
}

// Conditions see the declared values, and an override need only suit the cases that they leave.
static struct error *select_cases(const struct arguments *arguments, struct project *project,
				  const char *const *overrides, GPtrArray *cases)
{
	static const char *const everything[] = { "*", NULL };
	TRY(project_select(project, arguments->operand_count ? arguments->operands : everything,
			   NULL, cases));
	TRY(filter_cases(arguments_values(arguments, "where"), cases));
	for (guint i = 0; *overrides && i < cases->len; i++) {
		const struct bench_case *one = cases->pdata[i];
		TRY(project_find_case(project, one->operation, one->scenario, overrides, &one));
		cases->pdata[i] = (void *)one;
	}
	return NULL;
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
		.is_horizon_typed = arguments_value(arguments, "horizon") != NULL,
	};
	SCOPED(result) struct result *result = result_new();
	enum metric first;
	TRY(matrix_option_metrics(arguments, &first, &request.metrics));
	TRY(matrix_option_shard(arguments, &result->shard));
	TRY(discover(arguments, &request));
	TRY(check_reference(project, request.relative_to));
	TRY(select_cases(arguments, project, request.overrides, cases));
	TRY(publish_check(arguments));
	g_auto(GStrv) skipped = NULL;
	case_selection_choose(cases, &result->shard, arguments->operand_count ? NULL : &skipped);
	output_warnings(skipped);

	request.adds_unlisted = !result->shard.count;
	result->commit = git_current_commit(root);
	TRY(bench_job_run(&request, result));
	return publish_result(arguments, result);
}

const struct command bench_command = {
	.name = "bench",
	.summary = "Time many cases, and print a table",
	.operands = "[PATTERN...]",
	.most = G_MAXUINT,
	.examples = "bench '*/person-batch-25' --relative-to serialize\n"
		    "bench --save results/main.json\n"
		    "bench --shard 2/8 --save shard-2.json",
	.notes = "A PATTERN is a shell glob on operation/scenario.",
	.options =
		(const struct option_spec[]){
			{ "relative-to", 0, "OPERATION",
			  "Show each time as a ratio to this operation's", NULL, false },
			{ "budget", 0, "TIME", "How long to time a case (about 2s)", "bench.budget",
			  false },
			OPTION_HORIZON("bench"),
			{ "metric", 0, "METRICS", "Also require instructions, allocations or bytes",
			  NULL, false },
			OPTION_WHERE,
			OPTION_SHARD,
			OPTION_SET,
			OPTION_RECORDS,
			OPTION_TIMEOUT,
			OPTIONS_PUBLISH,
			{ 0 },
		},
	.run = run,
};
