#include "store/artifact.h"

#include "base/text.h"

#include <inttypes.h>
#include <string.h>

// Leaves room within NAME_MAX for the mark, the iterations and ".previous.kept-N".
#define MOST_NAME_BYTES 190
#define MARK_DIGITS 10

// Appends what is safe of `name`, within `room` bytes, and says whether that was plain and whole.
static bool append_readable(GString *out, const char *name, size_t room)
{
	size_t start = out->len;
	g_autofree char *valid = g_utf8_make_valid(name, -1);
	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar letter = g_utf8_get_char(at);
		if (out->len - start + g_unichar_to_utf8(letter, NULL) > room)
			break;
		bool is_safe = g_unichar_isalnum(letter) || strchr("_+=,@", *at) ||
			       (at > valid && (*at == '-' || (*at == '.' && at[-1] != '.')));
		g_string_append_unichar(out, is_safe ? letter : '_');
	}
	if (!*name)
		g_string_append_c(out, '_');
	return g_str_is_ascii(name) && !strcmp(out->str + start, name);
}

// The overrides that take effect, which is the last for each parameter, in order of name.
static GPtrArray *effective_overrides(const char *const *overrides)
{
	GPtrArray *effective = g_ptr_array_new();
	for (const char *const *one = overrides; one && *one; one++) {
		const char *const *later = one + 1;
		while (*later && strncmp(*one, *later, strcspn(*one, "=") + 1) != 0)
			later++;
		if (!*later)
			g_ptr_array_add(effective, (char *)*one);
	}
	g_ptr_array_sort(effective, text_compare);
	return effective;
}

// No plain name has a '~', so a marked name never meets one.
static void append_mark(GString *out, const struct artifact_name *name, const GPtrArray *overrides)
{
	g_autoptr(GString) identity = g_string_new(name->is_records ? "r" : "s");
	g_string_append_len(identity, name->operation, (gssize)strlen(name->operation) + 1);
	g_string_append_len(identity, name->scenario, (gssize)strlen(name->scenario) + 1);
	for (guint i = 0; i < overrides->len; i++)
		g_string_append_len(identity, overrides->pdata[i],
				    (gssize)strlen(overrides->pdata[i]) + 1);
	g_autofree char *digest = text_digest(identity->str, identity->len);
	g_string_append_printf(out, "~%.*s", MARK_DIGITS, digest);
}

char *artifact_stem(const struct artifact_name *name)
{
	GString *leaf = g_string_new(NULL);
	size_t scenario_room = MIN(strlen(name->scenario), MOST_NAME_BYTES / 2);
	bool is_plain = append_readable(leaf, name->operation, MOST_NAME_BYTES - scenario_room);
	size_t room = MOST_NAME_BYTES - leaf->len;
	g_string_append_c(leaf, '-');
	is_plain &= append_readable(leaf, name->scenario, room);

	bool looks_like_records = !name->scenario[strspn(name->scenario, "0123456789")];
	g_autoptr(GPtrArray) overrides = effective_overrides(name->overrides);
	if (!is_plain || name->is_ambiguous || overrides->len ||
	    (looks_like_records && !name->is_records))
		append_mark(leaf, name, overrides);
	return g_string_free(leaf, FALSE);
}

char *artifact_default_path(const char *base, const struct artifact_name *name)
{
	g_autofree char *stem = artifact_stem(name);
	g_autoptr(GString) leaf = g_string_new(stem);
	if (name->iterations)
		g_string_append_printf(leaf, "-%" PRIu64 "iters", name->iterations);
	else
		g_string_append(leaf, "-autoiters");
	if (name->kind != PROFILE_CPU)
		g_string_append_printf(leaf, "-%s", profile_kind_names[name->kind]);
	return g_build_filename(base, ARTIFACT_HOME, leaf->str, NULL);
}
