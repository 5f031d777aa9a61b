#include "report/export/markup.h"

#include "base/text.h"

void markup_append(GString *out, const char *text)
{
	g_autofree char *printable = text_printable(text);
	g_autoptr(GString) allowed = g_string_new(printable);
	// XML has no way to write U+FFFE or U+FFFF, even as a reference.
	g_string_replace(allowed, "\xef\xbf\xbe", "\xef\xbf\xbd", 0);
	g_string_replace(allowed, "\xef\xbf\xbf", "\xef\xbf\xbd", 0);
	g_autofree char *escaped = g_markup_escape_text(allowed->str, -1);
	g_string_append(out, escaped);
}
