// Gives Google Benchmark's header loops that call hot_path_benchmark.h.
#include "../header_patch.h"

#define MOST_SOURCE_SIZE (4 << 20)

static const struct edit {
	const char *text, *replacement;
	bool is_optional;
} edits[] = {
	{ "void PauseTiming();", "HP_GB_PAUSE_", false },
	{ "void ResumeTiming();", "HP_GB_RESUME_", false },
	{ "void SkipWithError(const char* msg);", "HP_GB_OLD_ERROR_", true },
	{ "void SkipWithError(const std::string& msg);", "HP_GB_ERROR_", true },
	{ "void SkipWithMessage(const std::string& msg);", "HP_GB_MESSAGE_", true },
	{ "void SetBytesProcessed(int64_t bytes) {", "HP_GB_BYTES_", false },
	{ "void SetItemsProcessed(int64_t items) {", "HP_GB_ITEMS_", false },
	{ "const int thread_index_;", "HP_GB_FRIEND_", false },
	{ "return KeepRunningInternal(1, /*is_batch=*/false);", "HP_GB_KEEP_(1, false)", false },
	{ "return KeepRunningInternal(n, /*is_batch=*/true);", "HP_GB_KEEP_(n, true)", false },
	{ "st->max_iterations", "HP_GB_FIRST_(st)", false },
	{ "parent_->FinishKeepRunning();", "HP_GB_REFILL_", false },
	{ 0 },
};

struct source {
	bool is_library; // Google Benchmark's own, which is compiled as it is
	bool reads_max_iterations;
};

static bool reads_max_iterations(const char *path)
{
	size_t size;
	char *text = read_text(path, &size);
	bool reads = text && (strstr(text, ".max_iterations") || strstr(text, "->max_iterations"));
	free(text);
	return reads;
}

static void inspect_source(const char *path, struct source *source)
{
	char sibling[PATH_MAX];
	snprintf(sibling, sizeof sibling, "%.*sbenchmark_api_internal.h",
		 (int)(basename(path) - path), path);
	source->is_library |= !access(sibling, F_OK);
	source->reads_max_iterations |= reads_max_iterations(path);
}

static struct source inspect_arguments(void)
{
	struct source source = { 0 };
	size_t size = 0;
	char *words = read_text("/proc/self/cmdline", &size);
	for (const char *word = words; words && word < words + size; word += strlen(word) + 1)
		if (ends_with(word, ".cc") || ends_with(word, ".cpp") || ends_with(word, ".cxx"))
			inspect_source(word, &source);
	free(words);
	return source;
}

static bool is_known(const char *text)
{
	for (const struct edit *edit = edits; edit->text; edit++)
		if (!edit->is_optional && !strstr(text, edit->text))
			return false;
	return true;
}

// The first line is a comment, which gives way to the #include.
static void patch(char *text, struct source source)
{
	size_t first_line = strcspn(text, "\r\n");
	for (const struct edit *edit = edits; edit->text; edit++) {
		char *place = strstr(text, edit->text);
		if (place)
			overwrite(place, strlen(edit->text), edit->replacement);
	}
	overwrite(text, first_line,
		  source.reads_max_iterations ? "#include <hot_path_bounded.h>"
					      : "#include <hot_path_benchmark.h>");
}

// A header may be opened after Google Benchmark's has been patched, so one that reads
// max_iterations is written to $HOT_PATH_READERS, for discover.sh. Only benchmarks' sources count.
static void note_reader(const char *path, bool uses_framework)
{
	static char reader[PATH_MAX];
	static bool is_benchmark;
	is_benchmark |= uses_framework || ends_with(path, ".gch") || ends_with(path, ".pch");
	struct stat status;
	// Reading a pipe would use it up.
	if (!uses_framework && strncmp(basename(path), "hot_path", strlen("hot_path")) != 0 &&
	    !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size < MOST_SOURCE_SIZE &&
	    reads_max_iterations(path) && !realpath(path, reader))
		*reader = '\0';
	const char *readers = getenv("HOT_PATH_READERS");
	FILE *file = is_benchmark && *reader && readers ? fopen(readers, "ae") : NULL;
	if (file) {
		fprintf(file, "%s\n", reader);
		fclose(file);
		*reader = '\0';
	}
}

static int open_patched(const char *path)
{
	size_t size;
	char *text = ends_with(path, "/benchmark.h") || ends_with(path, "benchmark/state.h")
			     ? read_text(path, &size)
			     : NULL;
	int fd = -1;
	if (!text || !strstr(text, "struct State::StateIterator")) {
		note_reader(path, false);
	} else if (is_known(text)) {
		struct source source = inspect_arguments();
		patch(text, source);
		fd = source.is_library ? -1 : open_copy(text, size);
	}
	if (fd >= 0)
		note_reader(path, true);
	free(text);
	return fd;
}
