#include "base/quantity.h"
#include "base/text.h"
#include "cli/common/arguments.h"
#include "cli/common/live_options.h"
#include "cli/common/output.h"
#include "live/record/nettrace_job.h"
#include "live/record/record_job.h"
#include "probe/event.h"

static struct error *read_target(const struct arguments *arguments, struct session_request *request)
{
	const char *pid = arguments_value(arguments, "pid");
	bool all = arguments_value(arguments, "all");
	if ((pid != NULL) + all + (arguments->operand_count > 0) != 1)
		return error_hint(error_new(FAULT_INPUT, "record takes one target"),
				  "give -p PID, -a for the whole machine, or -- COMMAND");
	TRY(live_option_target(arguments, pid, arguments_value(arguments, "runtime"), request));
	request->folder = arguments_value(arguments, "output") ?: request->folder;
	return NULL;
}

static struct error *read_spec(const struct arguments *arguments, const char *root,
			       struct sampler_spec *spec, GArray **events)
{
	struct settings settings;
	TRY(settings_load(root, &settings));
	TRY(arguments_apply(arguments, &settings));
	if (arguments_value(arguments, "events"))
		TRY(event_parse_list(arguments_value(arguments, "events"), events));
	*spec = (struct sampler_spec){
		.frequency_hz = settings.profile.frequency_hz
					?: sampler_safe_frequency("", RECORD_FREQUENCY_HZ),
		.stack_size = settings.profile.stack_size,
		.clock = settings.profile.clock,
		.with_switches = !arguments_value(arguments, "no-switches"),
		.with_instructions = true,
		.further = *events,
	};
	TRY(arguments_sample_kind(arguments, &spec->kind));
	static const char *const for_cpu[] = { "events", "nettrace" };
	for (size_t i = 0; i < G_N_ELEMENTS(for_cpu) && spec->kind != PROFILE_CPU; i++)
		if (arguments_value(arguments, for_cpu[i]))
			return error_hint(error_new(FAULT_INPUT,
						    "--%s does not go with --sample %s", for_cpu[i],
						    profile_kind_names[spec->kind]),
					  "leave out one of them");
	return NULL;
}

static struct error *run(const struct arguments *arguments)
{
	bool as_json = arguments_value(arguments, "json");
	struct record_request request = { .common.target.output =
						  as_json ? STDERR_FILENO : STDOUT_FILENO };
	TRY(read_target(arguments, &request.common));
	const char *duration = arguments_value(arguments, "duration");
	if (duration)
		TRY(error_wrap(quantity_parse_duration(duration, &request.duration_ns),
			       "--duration"));
	g_autofree char *root = project_find_root(".");
	g_autoptr(GArray) events = NULL;
	TRY(read_spec(arguments, root, &request.spec, &events));
	g_autofree char *marked =
		g_strjoin("-", request.common.folder, profile_kind_names[request.spec.kind], NULL);
	if (request.spec.kind != PROFILE_CPU && !arguments_value(arguments, "output"))
		request.common.folder = marked;

	json_auto_t *document = NULL;
	g_autoptr(GString) summary = g_string_new(NULL);
	int code = 0;
	request.common.command_code = &code;
	if (arguments_value(arguments, "nettrace"))
		TRY(nettrace_job_run(&request, &document, summary));
	else
		TRY(record_job_run(&request, &document, summary));
	g_autofree char *shown = text_printable(output_short_path(request.common.folder));
	json_object_set_new(document, "folder", json_string(shown));
	g_string_append_printf(summary, "\nArtifacts: %s\n", shown);
	TRY(as_json ? output_json(document) : output_text(summary));
	return live_option_exit_code(arguments, code);
}

const struct command record_command = {
	.name = "record",
	.summary = "Sample a running process, the whole machine or a command",
	.operands = "-p PID | -a | -- COMMAND...",
	.most = G_MAXUINT,
	.examples = "record -p 4242 --duration 20s\n"
		    "record -p 4242 --duration 20s --sample wall\n"
		    "record -a --duration 5s --output busy\n"
		    "record -- gzip -k big.log",
	.notes = "It stops after --duration, at Enter or Ctrl-C, or when the target ends.\n"
		 "A process is left running. A command that is still running gets SIGTERM.",
	.options =
		(const struct option_spec[]){
			{ "pid", 'p', "PID", "This process, with its threads and children", NULL,
			  false },
			{ "all", 'a', NULL, "The whole machine", NULL, false },
			{ "duration", 'd', "TIME", "Stop after this long", NULL, false },
			{ "output", 'o', "FOLDER", "Write here, not under .artifacts/profiling",
			  NULL, false },
			OPTION_SAMPLE,
			OPTION_CLOCK,
			{ "frequency", 'F', "HZ", "Samples per second (499)", "profile.frequency",
			  false },
			{ "stack-size", 0, "SIZE",
			  "Stack copied with each sample (32K; at most 64K)", "profile.stack_size",
			  false },
			{ "events", 'e', "EVENTS", "Also record these events, for summary", NULL,
			  false },
			{ "no-switches", 0, NULL, "Leave context switches out of the trace", NULL,
			  false },
			{ "nettrace", 0, NULL, "Use .NET's own sampler instead, for PerfView", NULL,
			  false },
			OPTION_EXIT_CODE,
			{ "runtime", 0, "RUNTIME",
			  "The command's runtime: native, dotnet, node, jvm or python", NULL,
			  false },
			{ 0 },
		},
	.run = run,
};
