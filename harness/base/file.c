#include "base/file.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/quantity.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#define PEEK_LIMIT (64 << 20)
// A named pipe's writer may have been started at the same moment as the runner.
#define WRITER_WAIT_NS (2 * NS_PER_S)
#define UTF8_MARK "\xef\xbb\xbf"

// A size of 0 is not known.
static struct error *too_large(const char *path, size_t limit, off_t size)
{
	g_autofree char *seen =
		g_strdup_printf(": it has %s bytes", quantity_count((double)size).text);
	return error_new(FAULT_INPUT, "%s is larger than the limit of %s%s", path,
			 quantity_size((double)limit).text, size ? seen : "");
}

static struct error *read_to_end(int fd, bool is_pipe, const char *path, size_t limit,
				 GString *text)
{
	for (;;) {
		struct pollfd readable = { .fd = fd, .events = POLLIN };
		if (is_pipe)
			TRY(interrupt_poll(&readable, 1, clock_now_ns() + WRITER_WAIT_NS));
		char chunk[1 << 16];
		ssize_t got = read(fd, chunk, sizeof chunk);
		if (got == 0 && is_pipe && !readable.revents && !text->len)
			return error_new(FAULT_INPUT, "%s is a named pipe that nothing writes to",
					 path);
		if (got == 0)
			return NULL;
		if (got < 0 && is_pipe && errno == EAGAIN)
			continue;
		if (got < 0)
			return error_errno(FAULT_INPUT, "cannot read %s", path);
		if (text->len + got > limit)
			return too_large(path, limit, 0);
		g_string_append_len(text, chunk, got);
	}
}

static struct error *read_whole(const char *path, size_t limit, GString *text)
{
	SCOPED(fd) int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat status;
	if (fd < 0 || fstat(fd, &status))
		return error_errno(FAULT_INPUT, "cannot open %s", path);
	if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode))
		return error_new(FAULT_INPUT, "%s is a %s, not a file", path,
				 S_ISDIR(status.st_mode) ? "folder" : "device");
	if ((size_t)status.st_size > limit)
		return too_large(path, limit, status.st_size);

	// Takes the room at once.
	g_string_truncate(g_string_set_size(text, status.st_size), 0);
	return read_to_end(fd, S_ISFIFO(status.st_mode), path, limit, text);
}

struct error *file_read(const char *path, size_t limit, char **data, size_t *size)
{
	g_autoptr(GString) text = g_string_new(NULL);
	TRY(read_whole(path, limit, text));
	if (size)
		*size = text->len;
	*data = g_string_free(g_steal_pointer(&text), FALSE);
	return NULL;
}

struct error *file_read_text(const char *path, size_t limit, char **text)
{
	g_autoptr(GString) data = g_string_new(NULL);
	TRY(read_whole(path, limit, data));
	if (g_str_has_prefix(data->str, "\xff\xfe") || g_str_has_prefix(data->str, "\xfe\xff"))
		return error_hint(error_new(FAULT_INPUT, "%s is UTF-16 text", path),
				  "save it as UTF-8");
	if (strlen(data->str) != data->len)
		return error_hint(
			error_new(FAULT_INPUT, "%s has NUL bytes: it is UTF-16, or not text", path),
			"save it as UTF-8");
	if (g_str_has_prefix(data->str, UTF8_MARK))
		g_string_erase(data, 0, strlen(UTF8_MARK));
	*text = g_string_free(g_steal_pointer(&data), FALSE);
	return NULL;
}

char *file_peek(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *path = g_strdup_vprintf(format, args);
	va_end(args);
	char *text = NULL;
	SCOPED(error) struct error *err = file_read(path, PEEK_LIMIT, &text, NULL);
	return err ? NULL : g_strchomp(text);
}

bool file_try_write(const char *path, const void *data, size_t size)
{
	SCOPED(file) FILE *file = fopen(path, "we");
	return file && (!size || fwrite(data, size, 1, file) == 1) && !fflush(file);
}

struct error *file_write(const char *path, const void *data, size_t size)
{
	if (!file_try_write(path, data, size))
		return error_errno(FAULT_MEASURE, "cannot write %s", path);
	return NULL;
}

struct error *file_write_in(const char *folder, const char *name, const GString *text)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	return file_write(path, text->str, text->len);
}

void file_allow_many(void)
{
	struct rlimit limit;
	if (!getrlimit(RLIMIT_NOFILE, &limit))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max });
}

const char *path_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);
	return g_str_has_prefix(path, folder) && path[length] == '/' ? path + length + 1 : NULL;
}

bool folder_holds(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

struct error *folder_make(const char *path)
{
	if (g_mkdir_with_parents(path, 0777))
		return error_errno(FAULT_MEASURE, "cannot make the folder %s", path);
	return NULL;
}

struct error *folder_copy(const char *from, const char *to)
{
	TRY(folder_make(to));
	g_autoptr(GPtrArray) names = folder_list(from);
	for (guint i = 0; i < names->len; i++) {
		g_autofree char *source = g_build_filename(from, names->pdata[i], NULL);
		g_autofree char *target = g_build_filename(to, names->pdata[i], NULL);
		if (g_file_test(source, G_FILE_TEST_IS_DIR)) {
			TRY(folder_copy(source, target));
			continue;
		}
		g_autofree char *data = NULL;
		size_t size = 0;
		TRY(file_read(source, G_MAXSSIZE, &data, &size));
		TRY(file_write(target, data, size));
		if (g_file_test(source, G_FILE_TEST_IS_EXECUTABLE) && chmod(target, 0755))
			return error_errno(FAULT_MEASURE, "cannot make %s executable", target);
	}
	return NULL;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
			G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
	remove(path);
	return 0;
}

void folder_remove(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

GPtrArray *folder_list(const char *path)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GDir) dir = g_dir_open(path, 0, NULL);
	for (const char *name; dir && (name = g_dir_read_name(dir));)
		g_ptr_array_add(names, g_strdup(name));
	g_ptr_array_sort(names, text_compare);
	return names;
}
