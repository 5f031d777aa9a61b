#include "base/quantity.h"
#include "base/text.h"
#include "bench/profile/profile_job.h"
#include "bench/worker/discovery.h"
#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "runtime/environment.h"
#include "store/artifact.h"

#include <string.h>

// What the operands and options pick.
struct choice {
	const char *operation;
	const char *scenario; // NULL for the default one
	const char *records;  // or NULL
	uint64_t iterations;
	char *storage;
};

static void choice_cleanup(struct choice *choice)
{
	g_free(choice->storage);
}

static bool looks_like_a_number(const char *text)
{
	return g_ascii_isdigit(text[strspn(text, "+-. ")]);
}

static bool is_plain_integer(const char *text)
{
	return *text && !text[strspn(text, G_CSET_DIGITS)];
}

static struct error *read_choice(const struct arguments *arguments, struct choice *choice)
{
	const char *const *operand = arguments->operands;
	// The name that `list` prints is welcome too.
	char *rest = choice->storage = g_strdup(*operand++);
	choice->operation = strsep(&rest, "/");
	choice->scenario = rest;
	choice->records = arguments_value(arguments, "records");

	if (*operand && operand[1] && !looks_like_a_number(*operand) &&
	    looks_like_a_number(operand[1]))
		return error_hint(error_new(FAULT_INPUT, "ITERATIONS comes before the scenario"),
				  "did you mean: %s %s %s", choice->operation, operand[1],
				  *operand);
	if (*operand && (operand[1] || looks_like_a_number(*operand)))
		TRY(error_wrap(quantity_parse_count(*operand++, &choice->iterations),
			       "ITERATIONS"));
	if (!*operand)
		return NULL;
	const char **slot = is_plain_integer(*operand) ? &choice->records : &choice->scenario;
	if (*slot)
		return error_new(FAULT_INPUT,
				 "both \"%s\" and \"%s\" are given as the %s; keep one", *slot,
				 *operand, slot == &choice->records ? "records" : "scenario");
	*slot = *operand;
	return NULL;
}

// Whether another way of splitting "<operation>-<scenario>" is a case too.
static bool is_ambiguous(struct project *project, const char *operation, const char *scenario)
{
	g_autofree char *joined = g_strconcat(operation, "-", scenario, NULL);
	for (char *dash = joined; (dash = strchr(dash, '-')); *dash++ = '-') {
		*dash = '\0';
		if (!strcmp(joined, operation) || !project_program(project, joined))
			continue;
		const struct bench_case *other;
		SCOPED(error)
		struct error *err = project_find_case(project, joined, dash + 1, NULL, &other);
		if (!err)
			return true;
	}
	return false;
}

static char *default_folder(const struct arguments *arguments, const struct choice *choice,
			    const struct profile_request *request, const char *const *overrides)
{
	bool by_records = choice->records && !choice->scenario;
	const char *scenario = by_records ? case_param(request->bench_case, "records")->text
					  : request->bench_case->scenario;
	struct artifact_name name = {
		.operation = choice->operation,
		.scenario = scenario,
		.is_records = by_records,
		.iterations = request->iterations,
		.overrides = by_records ? arguments_values(arguments, "set") : overrides,
		.is_ambiguous = is_ambiguous(request->project, choice->operation, scenario),
		.kind = request->kind,
	};
	g_autofree char *base = project_artifact_base();
	return artifact_default_path(base, &name);
}

// With no command typed, an operation that does not exist may be a mistyped command.
static struct error *suggest_command(const struct arguments *arguments, struct project *project,
				     const char *operation, struct error *err)
{
	if (!err || arguments->names_command || project_program(project, operation) ||
	    (err->hint && g_str_has_prefix(err->hint, "did you mean")))
		return err;
	for (size_t i = 0; commands[i]; i++)
		if (text_nearest(operation, &commands[i]->name, 1))
			return error_hint(err, "did you mean the command \"%s\"?",
					  commands[i]->name);
	return err;
}

static struct error *run(const struct arguments *arguments)
{
	SCOPED(choice) struct choice choice = { 0 };
	TRY(read_choice(arguments, &choice));
	g_autofree char *root = NULL;
	SCOPED(project) struct project *project = NULL;
	TRY(arguments_open_project(arguments, &root, &project));

	TRY(discovery_run(project, (const char *[]){ choice.operation, NULL }));
	// A suite's scenario may be a plain number.
	const struct program *program = project_program(project, choice.operation);
	if (program && program->is_of_suite && !choice.scenario &&
	    !arguments_value(arguments, "records"))
		choice.scenario = g_steal_pointer(&choice.records);

	struct profile_request request = { .project = project,
					   .root = root,
					   .typed_operation = choice.operation,
					   .command_line = arguments->argv };
	TRY(arguments_sample_kind(arguments, &request.kind));
	g_auto(GStrv) overrides = arguments_overrides(arguments, choice.records);
	TRY(suggest_command(arguments, project, choice.operation,
			    project_find_case(project, choice.operation, choice.scenario,
					      (const char *const *)overrides,
					      &request.bench_case)));
	request.iterations = choice.iterations;
	if (!choice.iterations && !program_is_framework(request.bench_case->program))
		request.iterations = request.bench_case->iterations;
	g_autofree char *folder = g_strdup(arguments_value(arguments, "output"));
	if (!folder)
		folder = default_folder(arguments, &choice, &request,
					(const char *const *)overrides);
	request.folder = folder;
	if (environment_warning())
		output_warning("%s", environment_warning());

	SCOPED(result) struct result *result = NULL;
	g_autoptr(GString) summary = g_string_new(NULL);
	TRY(profile_job_run(&request, &result, summary));
	json_auto_t *document = result_to_json(result);
	g_string_append_printf(summary, "\nArtifacts: %s\n", output_short_path(folder));
	return arguments_value(arguments, "json") ? output_json(document) : output_text(summary);
}

const struct command profile_command = {
	.name = "profile",
	.summary = "Profile one case: its time, counters and hottest functions",
	.operands = "OPERATION [ITERATIONS] [SCENARIO | RECORDS]",
	.fewest = 1,
	.most = 3,
	.examples = "serialize 120000 person-batch-25\n"
		    "deserialize-bytes 20k 250\n"
		    "jansson-serialize person-batch-25 --sample allocations\n"
		    "jansson-deserialize telemetry-500 --events cycles,instructions",
	.notes = "With no ITERATIONS, typed or declared, the loop is sized to about a second.\n"
		 "RECORDS is a plain integer: the default scenario, with records = RECORDS.",
	.options =
		(const struct option_spec[]){
			{ "output", 'o', "FOLDER", "Write here, not under .artifacts/profiling",
			  NULL, false },
			OPTION_SAMPLE,
			OPTION_RECORDS,
			OPTION_SET,
			{ "events", 'e', "EVENTS", "Count these events, by perf's names",
			  "profile.events", false },
			OPTION_CLOCK,
			{ "frequency", 'F', "HZ", "Samples per second (auto)", "profile.frequency",
			  false },
			{ "stack-size", 0, "SIZE",
			  "Stack copied with each sample (32K; at most 64K)", "profile.stack_size",
			  false },
			OPTION_TIMEOUT,
			{ 0 },
		},
	.run = run,
};
