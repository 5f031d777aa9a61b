// The JSON files of an artifact folder, on through its reports. An input is an object of them all.
#include "support.h"

#include "base/file.h"

static void copy_recording(void)
{
	g_autofree char *data = NULL;
	size_t size;
	fuzz_require(!file_read("tests/fuzz/seeds/perf_data/own", G_MAXSSIZE, &data, &size));
	fuzz_write("perf.data", data, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = { "result.json", "symbols.json", "timeline.json",
					     "sources.json" };
	json_auto_t *files = json_loadb((const char *)data, size, 0, NULL);
	// Without these two, files of this machine would be read in their place.
	if (!json_object_get(files, "symbols.json") || !json_object_get(files, "sources.json"))
		return 0;
	if (access(fuzz_path("perf.data"), F_OK))
		copy_recording();
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		g_autofree char *text =
			json_dumps(json_object_get(files, names[i]), JSON_ENCODE_ANY);
		fuzz_write(names[i], text, text ? strlen(text) : 0);
	}
	SCOPED(loaded_profile) struct loaded_profile *loaded = NULL;
	if (fuzz_passes(profile_loader_open(fuzz_folder(), (struct load_options){ 0 }, &loaded)))
		fuzz_report(loaded);
	return 0;
}
