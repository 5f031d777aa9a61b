#include "report/text/progress.h"

#include "base/text.h"
#include "report/text/width.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"
#define USUAL_COLUMNS 80

static bool showing;

bool progress_is_live(void)
{
	return isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void progress_show(const char *format, ...)
{
	if (!progress_is_live())
		return;
	va_list args;
	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);

	struct winsize size = { 0 };
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) || !size.ws_col)
		size.ws_col = USUAL_COLUMNS;
	g_autofree char *printable = text_printable(text);
	// Some terminals move to the next line as soon as the last column is filled.
	g_autofree char *line = width_keep_start(printable, size.ws_col - 1);
	fprintf(stderr, ERASE_LINE "%s", line);
	showing = true;
}

void progress_clear(void)
{
	if (showing)
		fputs(ERASE_LINE, stderr);
	showing = false;
}

void progress_note(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *text = g_strdup_vprintf(format, args);
	va_end(args);
	g_autofree char *printable = text_printable(text);
	progress_clear();
	fprintf(stderr, "%s\n", printable);
}
