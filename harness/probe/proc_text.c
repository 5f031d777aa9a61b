#include "probe/proc_text.h"

#include <glib.h>
#include <math.h>
#include <string.h>

char *proc_text_value(const char *text, const char *key)
{
	size_t length = strlen(key);
	for (const char *line = text; line && *line;) {
		const char *end = strchrnul(line, '\n');
		size_t gap = strncmp(line, key, length) ? 0 : strspn(line + length, " \t:=");
		if (gap)
			return g_strchomp(
				g_strndup(line + length + gap, end - line - length - gap));
		line = *end ? end + 1 : end;
	}
	return NULL;
}

double proc_text_number(const char *text, const char *key)
{
	g_autofree char *value = proc_text_value(text, key);
	return proc_text_leading_number(value);
}

double proc_text_leading_number(const char *text)
{
	if (!text || !g_ascii_isdigit(text[*text == '-']))
		return NAN;
	return g_ascii_strtod(text, NULL);
}
