#include "cli/common/output.h"

#include "base/file.h"
#include "report/text/progress.h"
#include "store/json.h"

#include <errno.h>

struct error *output_text(const GString *text)
{
	progress_clear();
	if ((fwrite(text->str, 1, text->len, stdout) != text->len || fflush(stdout)) &&
	    errno != EPIPE)
		return error_errno(FAULT_MEASURE, "cannot write to stdout");
	return NULL;
}

struct error *output_json(const json_t *document)
{
	g_autoptr(GString) text = json_document(document);
	return output_text(text);
}

void output_warning(const char *format, ...)
{
	va_list args;
	va_start(args, format);
	g_autofree char *message = g_strdup_vprintf(format, args);
	va_end(args);
	progress_clear();
	fprintf(stderr, "profile-hot-path: warning: %s\n", message);
}

void output_warnings(char *const *sentences)
{
	for (; sentences && *sentences; sentences++)
		output_warning("%s", *sentences);
}

const char *output_short_path(const char *path)
{
	g_autofree char *here = getcwd(NULL, 0);
	const char *rest = here ? path_below(path, here) : NULL;
	return rest ? rest : path;
}
