#include "support.h"

#include "base/file.h"
#include "base/guardian.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

void support_assert_ok(struct error *err, const char *file, int line)
{
	if (!err)
		return;
	print_error("unexpected error: %s\n", err->message);
	error_free(err);
	_fail(file, line);
}

void support_assert_error(struct error *err, const char *part, const char *file, int line)
{
	g_autofree char *text =
		err ? g_strjoin("\n", err->message, err->hint, NULL) : g_strdup("(no error)");
	error_free(err);
	support_assert_contains(text, part, file, line);
}

void support_assert_contains(const char *text, const char *part, const char *file, int line)
{
	if (text && strstr(text, part))
		return;
	print_error("\"%s\" is not in:\n%s\n", part, text ? text : "(null)");
	_fail(file, line);
}

void support_assert_near(double value, double expected, double tolerance, const char *file,
			 int line)
{
	if (fabs(value - expected) <= tolerance)
		return;
	print_error("%.12g is not within %g of %.12g\n", value, tolerance, expected);
	_fail(file, line);
}

const char *support_folder(void)
{
	static gboolean guarded;
	if (!guarded)
		assert_ok(guardian_start());
	guarded = TRUE;
	g_autofree char *path = NULL;
	assert_ok(guardian_scratch_folder(&path));
	return text_intern(path);
}

const char *support_write(const char *folder, const char *name, const char *text)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *parent = g_path_get_dirname(path);
	assert_ok(folder_make(parent));
	assert_ok(file_write(path, text, strlen(text)));
	return text_intern(path);
}
