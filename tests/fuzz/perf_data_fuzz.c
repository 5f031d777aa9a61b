// Any recorder's perf.data, as `report` and `summary` read it.
#include "program.h"

#include "base/file.h"
#include "report/text/usage_text.h"
#include "trace/formats/perf_file.h"
#include "trace/formats/perf_reader.h"
#include "trace/usage_builder.h"

static uint64_t count_samples(const char *path)
{
	SCOPED(perf_reader) struct perf_reader *reader = NULL;
	fuzz_require(!perf_reader_open(path, &reader));
	uint64_t samples = 0;
	struct record record;
	do {
		fuzz_require(!perf_reader_next(reader, &record));
		samples += record.type == PERF_RECORD_SAMPLE;
	} while (record.type);
	return samples;
}

static void summarise(const char *path)
{
	SCOPED(usage) struct usage *usage = NULL;
	if (!fuzz_passes(usage_build(path, &usage)))
		return;
	g_autoptr(GString) text = g_string_new(NULL);
	usage_sort_busiest_first(usage);
	usage_text_write(text, usage);
	usage_group_by_name(usage);
	if (usage->cycles >= 0 && usage->instructions >= 0)
		usage_text_write_cpi(text, usage);
}

static void report(const char *path)
{
	const char *folder = fuzz_path("imported");
	folder_remove(folder);
	fuzz_require(!folder_make(folder));
	SCOPED(loaded_profile) struct loaded_profile *loaded = NULL, *again = NULL;
	if (!fuzz_passes(profile_loader_open(path, (struct load_options){ NULL, folder }, &loaded)))
		return;
	fuzz_report(loaded);

	// The import loses no sample, and the folder alone gives the same profile.
	fuzz_require(count_samples(path) == count_samples(fuzz_path("imported/perf.data")));
	fuzz_require(!profile_loader_open(folder, (struct load_options){ 0 }, &again));
	fuzz_require(again->profile->weight == loaded->profile->weight);
	fuzz_require(again->profile->nodes->len == loaded->profile->nodes->len);
	for (guint i = 0; i < loaded->profile->tallies->len; i++)
		fuzz_require(g_array_index(loaded->profile->tallies, struct tally, i).weight <=
			     loaded->profile->weight);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char map[] = "7f0000001000 100 JS:*run /src/a.js:1:2\n"
				  "7f0000001100 100 py::step:/src/a.py\n";
	program_provide();
	fuzz_write("perf-100.map", map, strlen(map));
	const char *path = fuzz_write("trace", data, size);
	summarise(path);
	if (perf_file_is_one(path))
		report(path);
	return 0;
}
