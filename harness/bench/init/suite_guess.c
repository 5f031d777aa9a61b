#include "bench/init/suite_guess.h"

#include "base/child.h"
#include "base/file.h"
#include "base/guardian.h"
#include "base/home.h"
#include "base/text.h"

#include <string.h>

#define MOST_OFFERS_SIZE (16 << 20)

static void append_string(GString *lua, const char *text)
{
	g_string_append_c(lua, '"');
	for (; *text; text++) {
		if (g_ascii_iscntrl(*text))
			g_string_append_printf(lua, "\\%03d", *text);
		else
			g_string_append_printf(lua, "%s%c", strchr("\"\\", *text) ? "\\" : "",
					       *text);
	}
	g_string_append_c(lua, '"');
}

// Over several lines, where that leaves the text as it is.
static void append_script(GString *lua, const char *text)
{
	if (strstr(text, "]=]") || strchr(text, '\r') || !g_utf8_validate(text, -1, NULL)) {
		append_string(lua, text);
		return;
	}
	g_autoptr(GString) lines = g_string_new(text);
	g_string_replace(lines, "\\\n", "\\\n    ", 0);
	g_string_replace(lines, "&&\n", "&&\n    ", 0);
	g_string_append_printf(lua, "[=[\n    %s\n  ]=]", lines->str);
}

void suite_guess_write_key(GString *lua, const char *key, const GPtrArray *texts, bool is_list)
{
	g_string_append_printf(lua, "  %s = %s", key, is_list ? "{ " : "");
	for (guint i = 0; i < texts->len; i++) {
		g_string_append(lua, i ? ", " : "");
		(strcmp(key, "build") ? append_string : append_script)(lua, texts->pdata[i]);
	}
	g_string_append(lua, is_list ? " },\n" : ",\n");
}

// Reads KEY=VALUE words up to an empty one, as adapters/guessing.sh writes them.
static char *read_way(char **at, const char *end)
{
	GString *lua = g_string_new(NULL);
	while (*at < end && **at) {
		size_t length = strcspn(*at, "=") + 1;
		g_autofree char *start = g_strndup(*at, length);
		g_autoptr(GPtrArray) texts = g_ptr_array_new();
		for (; *at < end && g_str_has_prefix(*at, start); *at += strlen(*at) + 1)
			g_ptr_array_add(texts, *at + strlen(start));
		g_autofree char *key = g_strndup(start, strcspn(start, "+="));
		suite_guess_write_key(lua, key, texts, strchr(start, '+'));
	}
	++*at;
	return g_string_free(lua, FALSE);
}

static void read_offers(const char *framework, char *at, const char *end, GArray *guesses)
{
	for (struct suite_guess *last = NULL; at < end;) {
		const char *name = text_intern(at);
		at += strlen(at) + 1;
		if (!last || last->name != name) {
			struct suite_guess guess = { text_intern(framework), name,
						     g_ptr_array_new_with_free_func(g_free) };
			g_array_append_val(guesses, guess);
			last = &g_array_index(guesses, struct suite_guess, guesses->len - 1);
		}
		g_ptr_array_add(last->ways, read_way(&at, end));
	}
}

static struct error *ask(const char *script, const char *scratch, char **offers, size_t *size)
{
	struct child_spec spec = { .argv = (const char *[]){
					   "sh", "-c", "exec \"$0\" \"$1/files\" >\"$1/offers\"",
					   script, scratch, NULL } };
	TRY(child_run(&spec, NULL));
	g_autofree char *path = g_build_filename(scratch, "offers", NULL);
	return file_read(path, MOST_OFFERS_SIZE, offers, size);
}

static void guess_clear(void *guess)
{
	g_ptr_array_unref(((struct suite_guess *)guess)->ways);
}

struct error *suite_guess_all(const GPtrArray *paths, GArray **out)
{
	g_autofree char *scratch = NULL, *adapters = home_path("adapters");
	TRY(guardian_scratch_folder(&scratch));
	g_autoptr(GString) list = g_string_new(NULL);
	for (guint i = 0; i < paths->len; i++)
		if (g_file_test(paths->pdata[i], G_FILE_TEST_IS_REGULAR))
			g_string_append_c(g_string_append(list, paths->pdata[i]), '\0');
	TRY(file_write_in(scratch, "files", list));

	g_autoptr(GArray) guesses = g_array_new(FALSE, FALSE, sizeof(struct suite_guess));
	g_array_set_clear_func(guesses, guess_clear);
	g_autoptr(GPtrArray) frameworks = folder_list(adapters);
	for (guint i = 0; i < frameworks->len; i++) {
		const char *framework = frameworks->pdata[i];
		g_autofree char *script = g_build_filename(adapters, framework, "guess.sh", NULL);
		if (access(script, F_OK))
			continue;
		g_autofree char *offers = NULL;
		size_t size = 0;
		TRY(error_wrap(ask(script, scratch, &offers, &size), "looking for %s benchmarks",
			       framework));
		read_offers(framework, offers, offers + size, guesses);
	}
	*out = g_steal_pointer(&guesses);
	return NULL;
}
