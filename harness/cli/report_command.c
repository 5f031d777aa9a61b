#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "model/shortened.h"
#include "report/profile/profile_text.h"
#include "report/report_job.h"

static struct error *show_assembly(const struct arguments *arguments,
				   const struct report_request *request)
{
	if (request->output)
		return error_hint(error_new(FAULT_INPUT, "--assembly prints, and writes no folder"),
				  "leave out --output");
	g_autoptr(GString) text = g_string_new(NULL);
	json_auto_t *document = NULL;
	TRY(report_job_assembly(request, arguments_value(arguments, "assembly"), text, &document));
	return arguments_value(arguments, "json") ? output_json(document) : output_text(text);
}

static struct error *run(const struct arguments *arguments)
{
	g_autofree char *base = project_artifact_base();
	struct report_request request = { .path = arguments->operands[0],
					  .event = arguments_value(arguments, "event"),
					  .output = arguments_value(arguments, "output"),
					  .base = base };
	if (arguments_value(arguments, "assembly"))
		return show_assembly(arguments, &request);
	SCOPED(loaded_profile) struct loaded_profile *loaded = NULL;
	g_autofree char *folder = NULL;
	TRY(report_job_run(&request, &loaded, &folder));
	if (loaded->shortened_share > 0)
		output_warning("stacks.folded, speedscope.json and profile.pb.gz would be too "
			       "large, so %s of "
			       "their weight is in stacks with " FRAME_LEFT_OUT
			       "; the other reports are whole",
			       quantity_percent(loaded->shortened_share).text);
	if (arguments_value(arguments, "json")) {
		const char *partial = loaded->measurement->sampling.partial;
		if (partial)
			output_warning("the profile is partial: %s", partial);
		json_auto_t *document = result_to_json(loaded->result);
		return output_json(document);
	}
	g_autoptr(GString) summary = g_string_new(NULL);
	struct subject subject = loaded_profile_subject(loaded);
	profile_text_summary(summary, &subject);
	g_string_append_printf(summary, "\nArtifacts: %s\n", output_short_path(folder));
	return output_text(summary);
}

const struct command report_command = {
	.name = "report",
	.summary = "Make the reports from an artifact folder, a bundle, or another tool's profile",
	.operands = "PATH",
	.fewest = 1,
	.most = 1,
	.examples = "report .artifacts/profiling/serialize-person-batch-25-120000iters\n"
		    "report perf.data --event page-faults --output faults\n"
		    "report perf.data --assembly parse_string\n"
		    "report stacks.folded",
	.notes = "An artifact folder's reports are made again in place, and need no binaries.\n"
		 "The reports of a file go to .artifacts/profiling/NAME-report.",
	.options =
		(const struct option_spec[]){
			{ "output", 'o', "FOLDER", "Write a new artifact folder here", NULL,
			  false },
			{ "event", 'e', "EVENT", "The event to report (the first with samples)",
			  NULL, false },
			{ "assembly", 0, "FUNCTION",
			  "Only print this function's instructions, with their shares", NULL,
			  false },
			{ 0 },
		},
	.run = run,
};
