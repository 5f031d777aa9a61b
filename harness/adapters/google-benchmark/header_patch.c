// Preloaded into a suite's build. When a compiler opens Google Benchmark's header, it gets a copy
// in memory whose loops call hot_path_benchmark.h. That works wherever the header is and whatever
// drives the compiler, and no file changes.
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_SOURCE_SIZE (4 << 20)

// No replacement is longer than its text. So every line keeps its number, and the file keeps the
// size that the compiler may have seen already.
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

static char *read_text(const char *path, size_t *size)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	FILE *copy = file ? open_memstream(&text, size) : NULL;
	char block[4096];
	while (copy && !feof(file) && !ferror(file))
		fwrite(block, 1, fread(block, 1, sizeof block, file), copy);
	if (copy)
		fclose(copy);
	if (file)
		fclose(file);
	return text;
}

static bool ends_with(const char *text, const char *ending)
{
	return strlen(text) >= strlen(ending) &&
	       !strcmp(text + strlen(text) - strlen(ending), ending);
}

// Tools that copy or install the header must get the real one.
static bool is_compiler(void)
{
	char path[PATH_MAX] = "";
	return readlink("/proc/self/exe", path, sizeof path - 1) > 0 &&
	       (!strcmp(basename(path), "cc1plus") || strstr(basename(path), "clang"));
}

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

static void overwrite(char *place, size_t size, const char *replacement)
{
	memset(place, ' ', size);
	memcpy(place, replacement, strnlen(replacement, size));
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

// A descriptor of the patched copy, or -1 if the file is to be opened as usual.
static int open_patched(const char *path)
{
	// A build may keep LD_PRELOAD and drop the path to the adapter's header.
	const char *includes = getenv("CPATH");
	if (!includes || !strstr(includes, "adapters/google-benchmark") || !is_compiler())
		return -1;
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
		fd = source.is_library ? -1 : memfd_create("benchmark.h", MFD_CLOEXEC);
	}
	if (fd >= 0) {
		if (pwrite(fd, text, size, 0) != (ssize_t)size)
			abort();
		note_reader(path, true);
	}
	free(text);
	return fd;
}

static int open_by(const char *name, const char *path, int flags, va_list rest)
{
	mode_t mode =
		(flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
	int fd = (flags & O_ACCMODE) == O_RDONLY ? open_patched(path) : -1;
	int (*real)(const char *, int, ...) = dlsym(RTLD_NEXT, name);
	return fd >= 0 ? fd : real(path, flags, mode);
}

#define INTERPOSE(function)                                                                        \
	int interposed_##function(const char *path, int flags, ...) __asm__(#function);            \
	int interposed_##function(const char *path, int flags, ...)                                \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, flags);                                                             \
		int fd = open_by(#function, path, flags, rest);                                    \
		va_end(rest);                                                                      \
		return fd;                                                                         \
	}

INTERPOSE(open)
INTERPOSE(open64)
