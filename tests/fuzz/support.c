#include "support.h"

#include "base/file.h"
#include "base/text.h"
#include "report/export/flamegraph.h"
#include "report/export/folded.h"
#include "report/export/pprof.h"
#include "report/export/speedscope.h"
#include "report/html/html.h"
#include "report/profile/profile_text.h"
#include "report/text/host_text.h"
#include "report/text/stat_text.h"
#include "store/json.h"
#include "store/sources.h"
#include "store/timeline_file.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
// Takes the place of glibc's, for the libraries too.
int guarded_open(const char *path, int flags, ...) __asm__("open");
int guarded_open64(const char *path, int flags, ...) __asm__("open64")
	__attribute__((alias("open")));
FILE *__real_fopen(const char *path, const char *mode);
FILE *__wrap_fopen(const char *path, const char *mode);
GDir *__real_g_dir_open(const char *path, guint flags, GError **cause);
GDir *__wrap_g_dir_open(const char *path, guint flags, GError **cause);

static char *folder;
static bool is_proc_replaced;

static void remove_folder(void)
{
	folder_remove(folder);
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
	g_unsetenv("DEBUGINFOD_URLS");
	g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
	// So that a seed gives the same run each time.
	json_object_seed(1);
	g_random_set_seed(1);
	folder = g_dir_make_tmp("hot-path-fuzz-XXXXXX", NULL);
	fuzz_require(folder && !atexit(remove_folder));
	return 0;
}

void fuzz_fail(const char *what, const char *file, int line)
{
	fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, what);
	abort();
}

bool fuzz_passes(struct error *err)
{
	if (!err)
		return true;
	fuzz_require(*err->message);
	error_free(err);
	return false;
}

char *fuzz_text(const uint8_t *data, size_t size)
{
	return g_strndup((const char *)data, strnlen((const char *)data, size));
}

const char *fuzz_folder(void)
{
	return folder;
}

const char *fuzz_path(const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	return text_intern(path);
}

const char *fuzz_write(const char *name, const void *data, size_t size)
{
	const char *path = fuzz_path(name);
	g_autofree char *parent = g_path_get_dirname(path);
	// A file that is cut short and written again is sent to the disk at once.
	unlink(path);
	fuzz_require(!data || (!folder_make(parent) && !file_write(path, data, size)));
	return path;
}

void fuzz_replace_proc(void)
{
	is_proc_replaced = true;
}

static const char *redirect(const char *path, char room[PATH_MAX])
{
	if (!is_proc_replaced || strncmp(path, "/proc", strlen("/proc")) != 0)
		return path;
	g_snprintf(room, PATH_MAX, "%s%s", folder, path);
	return room;
}

// No input may get a pipe or a device opened. That is a finding, and the open never happens.
int guarded_open(const char *path, int flags, ...)
{
	va_list args;
	va_start(args, flags);
	mode_t mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;
	va_end(args);
	char room[PATH_MAX];
	path = redirect(path, room);
	struct stat status;
	fuzz_require(stat(path, &status) || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	char room[PATH_MAX];
	return __real_fopen(redirect(path, room), mode);
}

GDir *__wrap_g_dir_open(const char *path, guint flags, GError **cause)
{
	char room[PATH_MAX];
	return __real_g_dir_open(redirect(path, room), flags, cause);
}

void fuzz_report(const struct loaded_profile *loaded)
{
	struct subject subject = loaded_profile_subject(loaded);
	json_auto_t *timeline = NULL, *sources = NULL;
	if ((loaded->folder && !fuzz_passes(timeline_file_read(loaded->folder, &timeline))) ||
	    !fuzz_passes(sources_gather(subject.profile, subject.origin, NULL, &sources)))
		return;
	subject.timeline = timeline;
	json_auto_t *document = result_to_json(loaded->result);
	g_autoptr(GString) text = json_document(document);
	if (loaded->measurement->operation)
		stat_text_write(text, loaded->measurement);
	if (subject.host)
		host_text_write(text, subject.host);
	profile_text_summary(text, &subject);
	profile_text_write(text, &subject);
	folded_write(text, subject.profile);
	flamegraph_write(text, &subject);
	speedscope_write(text, &subject);
	html_write_profile(text, &subject, sources);
	fuzz_require(g_utf8_validate_len(text->str, text->len, NULL));
	pprof_write(text, &subject);
}

void fuzz_report_file(const uint8_t *data, size_t size)
{
	const char *path = fuzz_write("profile", data, size);
	SCOPED(loaded_profile) struct loaded_profile *loaded = NULL;
	if (fuzz_passes(profile_loader_open(path, (struct load_options){ NULL, fuzz_folder() },
					    &loaded)))
		fuzz_report(loaded);
}
