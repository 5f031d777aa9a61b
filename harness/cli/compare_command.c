#include "base/clock.h"
#include "base/interrupt.h"
#include "bench/plan/fingerprint.h"
#include "cli/common/compare_options.h"
#include "cli/common/output.h"
#include "cli/common/publish.h"

#include <signal.h>
#include <string.h>

// HEAD's own; or, for a HEAD that has none, those of the project around the current folder.
static struct error *find_settings(const struct comparison_side *head, struct settings *settings)
{
	if (head->project) {
		*settings = *project_settings(head->project);
		return NULL;
	}
	g_autofree char *root = project_find_root(".");
	return settings_load(root, settings);
}

// Taken before the builds, since the user may go on editing meanwhile.
static char *fingerprint_of(const struct comparison_side sides[SIDES], const char *const *outputs)
{
	GString *text = g_string_new(NULL);
	for (const struct comparison_side *side = sides; side < sides + SIDES; side++) {
		g_autofree char *digest =
			side->checkout ? fingerprint_checkout(side, outputs) : NULL;
		g_string_append_printf(text, "%s\n", digest ?: side->root ?: "");
	}
	return g_string_free(text, FALSE);
}

// The reports are written whatever has cut the run short. Only the time limit lets it pass.
static struct error *publish(const struct arguments *arguments, struct comparison *comparison)
{
	SCOPED(error) struct error *stopped = interrupt_check();
	if (interrupt_take() == SIGALRM)
		g_clear_pointer(&stopped, error_free);
	if (arguments_value(arguments, "json") && comparison_is_of_new_cases(comparison))
		output_warning(NOTHING_COMPARED);
	struct error *gate = publish_comparison(arguments, comparison);
	if (gate && stopped)
		output_warning("%s", stopped->message);
	return gate ?: g_steal_pointer(&stopped);
}

static struct error *run(const struct arguments *arguments)
{
	uint64_t began_ns = clock_now_ns();
	SCOPED(comparison) struct comparison *comparison = comparison_new();
	comparison->strict = arguments_value(arguments, "strict") != NULL;
	unsigned metrics;
	TRY(matrix_option_metrics(arguments, &comparison->metric, &metrics));
	TRY(matrix_option_shard(arguments, &comparison->shard));
	TRY(publish_check(arguments));

	SCOPED(sides) struct comparison_side sides[SIDES] = { 0 };
	const char *head = arguments->operands[1];
	bool has_head = head && (!strcmp(head, "-") || !sides_is_pattern(head));
	if (!has_head || !strcmp(head, "-"))
		head = NULL;
	g_auto(GStrv) overlay = NULL;
	TRY(compare_options_overlay(arguments, &overlay));
	TRY(sides_open(arguments->operands[0], head, (const char *const *)overlay, sides));
	for (enum side side = BASE; side < SIDES; side++)
		if (!sides[side].project && !sides[side].stored && !sides[side].loaded)
			output_warning("%s has no hot-path.ini and no scenarios/*.lua",
				       sides[side].label);
	struct settings settings;
	TRY(find_settings(&sides[HEAD], &settings));
	TRY(arguments_apply(arguments, &settings));

	g_auto(GStrv) overrides =
		arguments_overrides(arguments, arguments_value(arguments, "records"));
	struct compare_request request = compare_options_request(arguments, &settings, overrides);
	request.sides = sides;
	request.metrics = metrics;
	request.patterns = arguments->operands + (has_head ? SIDES : 1);
	g_auto(GStrv) outputs = publish_paths(arguments);
	request.outputs = (const char *const *)outputs;
	g_autofree char *fingerprint = fingerprint_of(sides, request.outputs);
	request.fingerprint = fingerprint;
	TRY(sides_discover(sides, request.patterns, settings.run.timeout_ns));
	if (settings.compare.time_limit_ns)
		interrupt_at(began_ns + settings.compare.time_limit_ns);
	struct error *err = compare_job_run(&request, comparison);
	interrupt_at(0);
	return err ?: publish(arguments, comparison);
}

const struct command compare_command = {
	.name = "compare",
	.summary = "Tell whether HEAD is slower than BASE, and in which function",
	.operands = "BASE [HEAD] [PATTERN...]",
	.fewest = 1,
	.most = G_MAXUINT,
	.examples = "compare main\n"
		    "compare main HEAD 'serialize/*' --threshold 1% --markdown gate.md\n"
		    "compare results/main.json . --metric allocations,memory",
	.notes =
		"A side is a project's folder, a git revision, a saved result, an artifact "
		"folder or a bundle.\n"
		"Two files that `report` opens can be the sides too, for their shares and --html.\n"
		"With no HEAD, or with -, the work tree is compared with its merge base with "
		"BASE.\n"
		"Exits 3 for a regression or a changed answer, and 2 if a case could not be "
		"measured.",
	.options =
		(const struct option_spec[]){
			OPTIONS_COMPARE,
			{ "accept", 0, "PATTERN", "Let an intended change pass; may be repeated",
			  NULL, true },
			{ "strict", 0, NULL,
			  "Exit 2 if a case is inconclusive, removed or unsteady", NULL, false },
			{ "time-limit", 0, "TIME", "Stop measuring then, and report what is known",
			  "compare.time_limit", false },
			OPTION_WHERE,
			OPTION_SHARD,
			OPTION_ALL,
			OPTIONS_PUBLISH,
			{ 0 },
		},
	.run = run,
};
