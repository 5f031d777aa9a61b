#include "bench/init/additions.h"

#include "base/text.h"

#include <errno.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>

static void remember(struct additions *additions, const char *path)
{
	if (!additions->made)
		additions->made = g_ptr_array_new();
	g_ptr_array_add(additions->made, (char *)text_intern(path));
}

static struct error *cannot_make(const char *path)
{
	bool is_refused = errno == EACCES || errno == EROFS || errno == EPERM;
	struct error *err =
		error_errno(is_refused ? FAULT_INPUT : FAULT_MEASURE, "cannot write %s", path);
	return is_refused ? error_hint(err, "get permission to write there, or work in a copy")
			  : err;
}

static struct error *make_parents(struct additions *additions, const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	if (g_file_test(folder, G_FILE_TEST_IS_DIR) || !strcmp(folder, path))
		return NULL;
	TRY(make_parents(additions, folder));
	if (!mkdir(folder, 0777)) {
		remember(additions, folder);
		return NULL;
	}
	if (errno != EEXIST)
		return cannot_make(folder);
	return error_hint(
		error_new(FAULT_INPUT, "%s is a file or a broken link, not a folder", folder),
		"move it away");
}

static struct error *write_text(FILE *file, const char *path, const char *text)
{
	return fputs(text, file) < 0 || fflush(file) ? cannot_make(path) : NULL;
}

struct error *additions_file(struct additions *additions, const char *path, const char *text)
{
	TRY(make_parents(additions, path));
	SCOPED(file) FILE *file = fopen(path, "wxe");
	if (!file)
		return cannot_make(path);
	remember(additions, path);
	return write_text(file, path, text);
}

struct error *additions_link(struct additions *additions, const char *path, const char *target)
{
	TRY(make_parents(additions, path));
	if (symlink(target, path))
		return cannot_make(path);
	remember(additions, path);
	return NULL;
}

struct error *additions_extend(struct additions *additions, const char *path, const char *text)
{
	SCOPED(file) FILE *file = fopen(path, "ae");
	struct stat status;
	if (!file || fstat(fileno(file), &status))
		return cannot_make(path);
	additions->extended = text_intern(path);
	additions->former_size = status.st_size;
	return write_text(file, path, text);
}

void additions_keep(struct additions *additions)
{
	g_clear_pointer(&additions->made, g_ptr_array_unref);
	additions->extended = NULL;
}

void additions_cleanup(struct additions *additions)
{
	for (guint i = additions->made ? additions->made->len : 0; i--;)
		remove(additions->made->pdata[i]);
	if (additions->extended)
		(void)!truncate(additions->extended, additions->former_size);
	additions_keep(additions);
}
