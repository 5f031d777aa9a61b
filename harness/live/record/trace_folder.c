#include "live/record/trace_folder.h"

#include "base/file.h"
#include "base/text.h"
#include "report/profile/profile_text.h"
#include "report/reports.h"
#include "store/json.h"
#include "store/result.h"
#include "trace/formats/event_choice.h"
#include "trace/formats/perf_reader.h"
#include "trace/profile_builder.h"
#include "trace/symbols/symbols_file.h"

static json_t *describe(const struct trace_folder *trace, const struct measurement *measurement)
{
	SCOPED(result) struct result *result = result_new();
	result->host = *trace->host;
	g_ptr_array_add(result->cases, measurement_copy(measurement));
	json_t *document = result_to_json(result);
	g_autofree char *title = text_printable(trace->request->title);
	json_t *recording = json_pack("{ss}", "title", title);
	if (trace->facts)
		json_object_update_new(recording, json_deep_copy(trace->facts));
	json_object_set_new(document, "recording", recording);
	return document;
}

// The profile is of the first event. The others are there to be summed.
static struct error *build(const char *path, struct module_set *modules, struct profile **profile,
			   struct sampling *sampling)
{
	SCOPED(perf_reader) struct perf_reader *reader = NULL;
	TRY(perf_reader_open(path, &reader));
	const char *event = perf_header_event(perf_reader_header(reader), 0)->name;
	TRY(profile_build(&(struct build_request){ path, modules, event, true }, profile,
			  sampling));
	struct event_choice choice;
	TRY(event_choose(path, NULL, &choice));
	sampling->other_events = choice.name == event ? choice.others : NULL;
	// So that `report --event` has their names too.
	return sampling->other_events ? profile_name_samples(path, modules) : NULL;
}

struct error *trace_folder_complete(const struct trace_folder *trace, GString *summary,
				    json_t **document)
{
	const char *folder = trace->folder;
	TRY(reports_write_command(folder, trace->request->command_line));
	TRY(reports_write_host(folder, trace->host));

	g_autofree char *path = g_build_filename(folder, "perf.data", NULL);
	SCOPED(profile) struct profile *profile = NULL;
	SCOPED(measurement) struct measurement *measurement = measurement_new(NULL);
	measurement->sampling = trace->sampling;
	TRY(build(path, trace->modules, &profile, &measurement->sampling));
	TRY(symbols_file_write(folder, trace->modules));

	*document = describe(trace, measurement);
	g_autoptr(GString) json = json_document(*document);
	TRY(file_write_in(folder, "result.json", json));
	g_autofree char *title = text_printable(trace->request->title);
	struct subject subject = {
		.title = title, .profile = profile, .measurement = measurement, .host = trace->host
	};
	profile_text_summary(summary, &subject);
	return reports_write(folder, &subject);
}
