#include "base/error.h"

#include <errno.h>
#include <string.h>

static struct error *error_with(enum fault fault, char *message)
{
	struct error *err = g_new0(struct error, 1);
	err->fault = fault;
	err->message = message;
	return err;
}

struct error *error_new(enum fault fault, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *message = g_strdup_vprintf(format, args);
	va_end(args);
	return error_with(fault, message);
}

struct error *error_errno(enum fault fault, const char *format, ...)
{
	int cause = errno;
	va_list args;
	va_start(args, format);
	g_autofree char *what = g_strdup_vprintf(format, args);
	va_end(args);

	struct error *err = error_with(fault, g_strdup_printf("%s: %s", what, strerror(cause)));
	if (cause == ENOSPC || cause == EDQUOT)
		err->hint = g_strdup("free some space on that disk, or write to another one");
	else if (cause == EFBIG)
		err->hint = g_strdup("raise the limit on a file's size: ulimit -f unlimited");
	else if (cause == EMFILE)
		err->hint = g_strdup("raise the limit on open files: ulimit -n 65536");
	return err;
}

struct error *error_skip(const char *reason)
{
	struct error *skip = error_new(FAULT_MEASURE, ERROR_SKIPPED "%s", reason);
	skip->is_skip = true;
	return skip;
}

struct error *error_hint(struct error *err, const char *format, ...)
{
	if (!err)
		return NULL;
	va_list args;
	va_start(args, format);
	char *hint = g_strdup_vprintf(format, args);
	va_end(args);
	g_free(err->hint);
	err->hint = hint;
	return err;
}

struct error *error_wrap(struct error *err, const char *format, ...)
{
	if (!err)
		return NULL;
	va_list args;
	va_start(args, format);
	g_autofree char *context = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *inner = err->message;
	err->message = g_strdup_printf("%s: %s", context, inner);
	return err;
}

struct error *error_replace(struct error *err, const char *text, const char *with)
{
	char **texts[] = { &err->message, &err->hint };
	for (size_t i = 0; i < G_N_ELEMENTS(texts) && *texts[i]; i++) {
		GString *changed = g_string_new(*texts[i]);
		g_string_replace(changed, text, with, 0);
		g_free(*texts[i]);
		*texts[i] = g_string_free(changed, FALSE);
	}
	return err;
}

struct error *error_copy(const struct error *err)
{
	if (!err)
		return NULL;
	struct error *copy = g_memdup2(err, sizeof *err);
	copy->message = g_strdup(err->message);
	copy->hint = g_strdup(err->hint);
	return copy;
}

void error_free(struct error *err)
{
	if (!err)
		return;
	g_free(err->message);
	g_free(err->hint);
	g_free(err);
}
