// Folded stacks, on through their reports.
#include "support.h"

#include "report/export/folded.h"
#include "trace/formats/perf_file.h"

static GString *fold(const void *data, size_t size, bool with_reports)
{
	const char *path = fuzz_write("stacks", data, size);
	SCOPED(loaded_profile) struct loaded_profile *loaded = NULL;
	if (perf_file_is_one(path) ||
	    !fuzz_passes(profile_loader_open(path, (struct load_options){ NULL, fuzz_folder() },
					     &loaded)))
		return NULL;
	if (with_reports)
		fuzz_report(loaded);
	GString *folded = g_string_new(NULL);
	folded_write(folded, loaded->profile);
	return folded;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	g_autoptr(GString) plain = fold(data, size, true);
	if (!plain || !g_utf8_validate_len((const char *)data, size, NULL))
		return 0;
	// As an editor on Windows might save it.
	g_autoptr(GString) saved = g_string_new_len((const char *)data, (gssize)size);
	g_string_replace(saved, "\n", " \r\n", 0);
	g_string_append(g_string_prepend(saved, "\uFEFF"), "\r\n");
	g_autoptr(GString) resaved = fold(saved->str, saved->len, false);
	fuzz_require(resaved && g_string_equal(plain, resaved));
	return 0;
}
