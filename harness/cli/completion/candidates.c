#include "cli/completion/candidates.h"

#include "base/text.h"

struct candidates candidates_none(const char *current)
{
	return (struct candidates){ .typed = current,
				    .list = g_array_new(FALSE, FALSE, sizeof(struct candidate)) };
}

void candidates_cleanup(struct candidates *candidates)
{
	g_array_unref(candidates->list);
}

void candidates_add(struct candidates *candidates, const char *text, const char *help, bool is_stem)
{
	if (!g_str_has_prefix(text, candidates->typed))
		return;
	for (const char *at = text; *at; at++)
		if (g_ascii_iscntrl(*at))
			return;
	struct candidate candidate = { text_intern(text), text_intern(help), is_stem };
	g_array_append_val(candidates->list, candidate);
}
