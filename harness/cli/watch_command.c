#include "cli/common/arguments.h"
#include "cli/common/live_options.h"
#include "cli/common/output.h"
#include "live/watch/watch_job.h"

static struct error *check_triggers(const struct watch_settings *settings, bool has_command)
{
	const struct triggers *triggers = &settings->when;
	unsigned figures = 0, endings = 0;
	for (unsigned i = 0; i < triggers->count; i++) {
		enum trigger_kind kind = triggers->items[i].kind;
		figures += kind < TRIGGER_FIGURES;
		endings += kind == TRIGGER_EXIT || kind == TRIGGER_CRASH;
	}
	if (!triggers->count && (settings->for_ns || settings->skip || settings->match))
		return error_hint(
			error_new(FAULT_INPUT,
				  "the trigger is incomplete: nothing says when to capture"),
			"give --when 'cpu>80%%' or set HOT_PATH_WATCH_WHEN; --when signal waits "
			"for SIGUSR1 alone");
	if (settings->for_ns && !figures)
		return error_hint(error_new(FAULT_INPUT, "--for needs a trigger that can last"),
				  "use it with cpu, rss, faults, steal or throttled");
	if (settings->capture == CAPTURE_DUMP && endings && endings == triggers->count)
		return error_hint(
			error_new(FAULT_INPUT, "a process that has ended cannot be dumped"),
			"use --capture trace, or have the kernel dump it: ulimit -c unlimited");
	const struct trigger *generation = triggers_find(triggers, TRIGGER_GENERATION);
	if (generation && !has_command)
		return error_hint(error_new(FAULT_INPUT, "%s cannot be armed in a running process",
					    generation->text),
				  ".NET reads it as it starts: watch --when '%s' -- COMMAND",
				  generation->text);
	return NULL;
}

// A typed command beats a pid from the settings.
static struct error *read_target(const struct arguments *arguments, struct watch_request *request)
{
	const struct watch_settings *settings = &request->settings;
	if (arguments->operand_count ? arguments_value(arguments, "pid") != NULL : !settings->pid)
		return error_hint(error_new(FAULT_INPUT, "watch takes one target"),
				  "give -p PID, or -- COMMAND");
	struct session_request *common = &request->common;
	bool has_runtime = arguments->operand_count || arguments_value(arguments, "runtime");
	TRY(live_option_target(arguments, settings->pid, has_runtime ? settings->runtime : NULL,
			       common));
	common->folder = settings->output ? settings->output : output_short_path(common->folder);
	if (triggers_find(&settings->when, TRIGGER_GENERATION))
		common->target.runtime = RUNTIME_DOTNET;
	return NULL;
}

static struct error *run(const struct arguments *arguments)
{
	bool as_json = arguments_value(arguments, "json");
	struct watch_request request = { .common.target.output = as_json ? STDERR_FILENO : 0,
					 .tell = as_json ? NULL : output_text };
	g_autofree char *root = project_find_root(".");
	struct settings settings;
	TRY(settings_load(root, &settings));
	TRY(arguments_apply(arguments, &settings));
	request.settings = settings.watch;
	TRY(read_target(arguments, &request));
	TRY(check_triggers(&request.settings, request.common.target.argv));

	json_auto_t *document = NULL;
	g_autoptr(GString) closing = g_string_new(NULL);
	int code = 0;
	request.common.command_code = &code;
	TRY(watch_job_run(&request, &document, closing));
	TRY(as_json ? output_json(document) : output_text(closing));
	return live_option_exit_code(arguments, code);
}

static const struct option_spec options[] = {
	{ "pid", 'p', "PID", "This process, with its threads and children", "watch.pid", false },
	{ "when", 0, "TRIGGER", "What to wait for; several mean any of them", "watch.when", true },
	{ "for", 0, "TIME", "A limit must stay crossed for this long", "watch.for", false },
	{ "skip", 0, "N", "Ignore the first N events", "watch.skip", false },
	{ "count", 0, "N", "Take N captures, in numbered subfolders (1)", "watch.count", false },
	{ "before", 0, "TIME", "Keep this much from before the event (30s)", "watch.before",
	  false },
	{ "after", 0, "TIME", "Keep recording for this long after the event (1s)", "watch.after",
	  false },
	{ "buffer", 0, "SIZE", "The most memory for stacks (64M)", "watch.buffer", false },
	{ "capture", 0, "CAPTURES", "trace, dump or trace,dump (trace)", "watch.capture", false },
	{ "match", 0, "PREFIX", "Only processes whose command line starts with this", "watch.match",
	  false },
	{ "output", 'o', "FOLDER", "Write here, not under .artifacts/profiling", "watch.output",
	  false },
	{ "frequency", 'F', "HZ", "Samples per second (99)", "watch.frequency", false },
	{ "stack-size", 0, "SIZE", "Stack copied with each sample (32K; at most 64K)",
	  "watch.stack_size", false },
	{ "runtime", 0, "RUNTIME", "The command's runtime: native, dotnet, node, jvm or python",
	  "watch.runtime", false },
	OPTION_EXIT_CODE,
	{ 0 },
};

const struct command watch_command = {
	.name = "watch",
	.summary = "Keep a circular trace, and save it when a trigger fires",
	.operands = "-p PID | -- COMMAND...",
	.most = G_MAXUINT,
	.examples = "watch -p 4242 --when 'cpu>80%' --skip 2\n"
		    "watch --when crash --when 'rss>2G' --match ./server -- make test\n"
		    "watch --when 'gen2>100M' -- dotnet Service.dll",
	.notes = "Triggers: cpu>80%, rss>2G, faults>5000/s, steal>10%, throttled>20% (or with <), "
		 "exit,\n"
		 "crash, signal (SIGUSR1, always armed), and for .NET gen0, gen1 or gen2>100M.\n"
		 "Each option also comes from [watch] in hot-path.ini, and from HOT_PATH_WATCH_*.",
	.options = options,
	.run = run,
};
