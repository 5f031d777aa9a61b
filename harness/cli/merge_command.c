#include "cli/common/publish.h"
#include "store/merge.h"

static struct error *run(const struct arguments *arguments)
{
	TRY(publish_check(arguments));
	SCOPED(result) struct result *result = NULL;
	SCOPED(comparison) struct comparison *comparison = NULL;
	TRY(merge_files(arguments->operands, &result, &comparison));
	if (result)
		return publish_result(arguments, result);
	comparison->strict |= arguments_value(arguments, "strict") != NULL;
	return publish_comparison(arguments, comparison);
}

const struct command merge_command = {
	.name = "merge",
	.summary = "Join the shards of a bench or a compare, and give the gate's exit code",
	.operands = "FILE...",
	.fewest = 1,
	.most = G_MAXUINT,
	.examples = "merge shards/*.json --markdown report.md --junit report.xml\n"
		    "merge shards/*.json --save results/main.json",
	.notes =
		"Each FILE was saved with --shard I/N --save FILE. Every shard must be there once.",
	.options =
		(const struct option_spec[]){
			{ "strict", 0, NULL,
			  "Exit 2 if a case is inconclusive, removed or unsteady", NULL, false },
			OPTION_ALL,
			OPTIONS_PUBLISH,
			{ 0 },
		},
	.run = run,
};
