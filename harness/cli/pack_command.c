#include "base/file.h"
#include "base/quantity.h"
#include "cli/common/arguments.h"
#include "cli/common/output.h"
#include "report/profile_loader.h"
#include "store/bundle.h"
#include "store/destination.h"
#include "store/json.h"

#include <sys/stat.h>

static bool has_nettrace(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, "trace.nettrace", NULL);
	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static void tell_of_dumps(const char *folder)
{
	g_autoptr(GPtrArray) names = folder_list(folder);
	for (guint i = 0; i < names->len; i++)
		if (destination_is_dump(names->pdata[i]))
			output_warning("%s is left out, since a dump holds a process's secrets",
				       (const char *)names->pdata[i]);
}

static struct error *check(const char *folder, const char *path)
{
	if (access(folder, R_OK))
		return error_errno(FAULT_INPUT, "cannot open %s", folder);
	if (!profile_loader_is_artifact_folder(folder) && !has_nettrace(folder))
		return error_hint(error_new(FAULT_INPUT,
					    "%s is not the artifact folder of a finished run",
					    folder),
				  "make one from a perf.data with: profile-hot-path report FILE");
	if (g_file_test(path, G_FILE_TEST_EXISTS) && !bundle_is_one(path))
		return error_hint(error_new(FAULT_INPUT, "%s exists, and is not a bundle", path),
				  "give --output the name of a new file");
	return NULL;
}

static struct error *run(const struct arguments *arguments)
{
	const char *folder = arguments->operands[0];
	g_autofree char *whole = g_canonicalize_filename(folder, NULL);
	g_autofree char *name = g_path_get_basename(whole),
			*usual = g_strconcat(name, ".zip", NULL);
	const char *path =
		arguments_value(arguments, "output") ? arguments_value(arguments, "output") : usual;
	TRY(check(folder, path));
	TRY(bundle_pack(folder, path));
	tell_of_dumps(folder);
	struct stat status;
	if (stat(path, &status))
		return error_errno(FAULT_MEASURE, "cannot find %s", path);

	if (arguments_value(arguments, "json")) {
		json_auto_t *document =
			json_pack("{si so sI}", "format", RESULT_FORMAT, "bundle", json_text(path),
				  "bytes", (json_int_t)status.st_size);
		return output_json(document);
	}
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "Bundle: %s (%s)\nOn any machine, %s.\n", path,
			quantity_size((double)status.st_size).text,
			profile_loader_is_artifact_folder(folder)
				? "profile-hot-path report and summary read it"
				: "unzip it and open trace.nettrace in PerfView");
	return output_text(text);
}

const struct command pack_command = {
	.name = "pack",
	.summary = "Put an artifact folder in one zip file, for another machine",
	.operands = "FOLDER",
	.fewest = 1,
	.most = 1,
	.examples = "pack .artifacts/profiling/serialize-person-batch-25-120000iters -o slow.zip",
	.notes = "It holds the trace, names, maps and host facts; also the program's output, and "
		 "the\n"
		 "source lines that the report shows.",
	.options =
		(const struct option_spec[]){
			{ "output", 'o', "FILE", "The bundle (FOLDER's name and .zip)", NULL,
			  false },
			{ 0 },
		},
	.run = run,
};
