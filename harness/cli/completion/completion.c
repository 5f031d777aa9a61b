#include "cli/completion/completion.h"

#include "base/file.h"
#include "base/text.h"
#include "cli/common/arguments.h"
#include "cli/completion/candidates.h"
#include "cli/completion/placeholder.h"
#include "cli/completion/shell_line.h"

#include <string.h>

// Stands for the current word, so that the real parser says what that word is for.
#define STAND_IN "?"

static void offer_options(struct candidates *candidates, const struct option_spec *options)
{
	for (const struct option_spec *option = options; option->name; option++) {
		g_autofree char *word = g_strconcat("--", option->name, NULL);
		char letter[] = { '-', option->letter, '\0' };
		candidates_add(candidates, word, option->help, false);
		if (option->letter && g_str_equal(candidates->typed, letter))
			candidates_add(candidates, letter, option->help, false);
	}
}

static const struct option_spec *taker_of(const struct arguments *arguments, const char *value)
{
	const struct option_spec *tables[] = { arguments->command->options, common_options };
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const struct option_spec *option = tables[i]; option->name; option++)
			for (const char *const *given = arguments_values(arguments, option->name);
			     *given; given++)
				if (*given == value)
					return option;
	return NULL;
}

static bool runs_a_program(const struct command *command)
{
	return strstr(command->operands, "-- COMMAND");
}

// The usage names the operands in order, and the last may repeat: "BASE [HEAD [PATTERN...]]".
static char *operand_placeholder(const struct command *command, unsigned position)
{
	const char *usage = command->operands;
	if (runs_a_program(command))
		return g_strdup(position ? "FILE" : "COMMAND");
	g_auto(GStrv) names = g_strsplit(usage, " ", -1);
	guint count = g_strv_length(names);
	if (!count || position >= command->most)
		return NULL;
	const char *name = names[MIN(position, count - 1)];
	name += strspn(name, "[");
	return g_strndup(name, strcspn(name, ".]"));
}

static void offer_operand(struct candidates *candidates, const struct arguments *arguments)
{
	unsigned position = arguments->operand_count - 1;
	g_autofree char *placeholder = operand_placeholder(arguments->command, position);
	if (arguments->command == &profile_command && position && placeholder) {
		// ITERATIONS may be left out, so the scenario may stand in either place.
		if (position == 1 || g_ascii_isdigit(*arguments->operands[1]))
			placeholder_offer(candidates, "SCENARIO", arguments);
	} else if (arguments->command == &profile_command && strchr(candidates->typed, '/')) {
		placeholder_offer(candidates, position ? "" : "PATTERN", arguments);
	} else if (placeholder) {
		placeholder_offer(candidates, placeholder, arguments);
	}
}

// Of "--name=" or "-n" before a value in the same word.
static size_t option_length(const char *word)
{
	if (g_str_has_prefix(word, "--"))
		return strchr(word, '=') ? strcspn(word, "=") + 1 : 0;
	return word[0] == '-' && g_ascii_isalpha(word[1]) && word[2] ? 2 : 0;
}

// `words` are the finished ones, from the program's name on. This enters the folder of any -C, and
// may read the project. An error only leaves fewer candidates.
static void find_candidates(struct candidates *candidates, const GPtrArray *words,
			    const char *current)
{
	bool options_ended = false, has_own_option = false;
	g_autofree const char **argv = g_new0(const char *, words->len + 2);
	for (guint i = 0; i < words->len; i++) {
		argv[i] = words->pdata[i];
		options_ended |= g_str_equal(argv[i], "--");
	}
	size_t lead = options_ended ? 0 : option_length(current);
	g_autofree char *last = g_strdup_printf("%.*s" STAND_IN, (int)lead, current);
	argv[words->len] = last;
	candidates->typed = current + lead;

	SCOPED(arguments) struct arguments arguments;
	SCOPED(error) struct error *err = arguments_parse(argv, &arguments);
	const char *folder = arguments_value(&arguments, "directory");
	if (!words->len || err || (folder && folder != last + lead && chdir(folder)))
		return;
	const struct command *command = arguments.command;
	for (const struct option_spec *option = command->options; option->name; option++)
		has_own_option |= arguments_value(&arguments, option->name) != NULL;

	const struct option_spec *option = taker_of(&arguments, last + lead);
	if (option) {
		placeholder_offer(candidates, option->value, &arguments);
		return;
	}
	// Where an operand is unusual or has no place, an option is what comes next.
	bool is_dashed = runs_a_program(command) && arguments.operand_count == 1;
	if (!options_ended && (*current == '-' || !command->most || (is_dashed && !*current))) {
		offer_options(candidates, command->options);
		offer_options(candidates, common_options);
		return;
	}
	if (!arguments.names_command && arguments.operand_count == 1 && !has_own_option &&
	    !options_ended)
		for (size_t i = 0; commands[i]; i++)
			candidates_add(candidates, commands[i]->name, commands[i]->summary, false);
	offer_operand(candidates, &arguments);
}

// A shell takes seconds to list a large matrix, and nobody could read the list.
#define MOST_CANDIDATES 1000

static struct candidate *candidate_at(const struct candidates *candidates, guint index)
{
	return &g_array_index(candidates->list, struct candidate, index);
}

static void drop_repeats(struct candidates *candidates)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	guint kept = 0;
	for (guint i = 0; i < candidates->list->len; i++)
		if (g_hash_table_add(seen, (void *)candidate_at(candidates, i)->text))
			*candidate_at(candidates, kept++) = *candidate_at(candidates, i);
	g_array_set_size(candidates->list, kept);
}

// Too many are each cut one character after the part that they all share.
static void thin_out(struct candidates *candidates)
{
	drop_repeats(candidates);
	if (candidates->list->len <= MOST_CANDIDATES)
		return;
	const char *first = candidate_at(candidates, 0)->text;
	size_t shared = strlen(first);
	for (guint i = 1; i < candidates->list->len; i++)
		while (strncmp(first, candidate_at(candidates, i)->text, shared) != 0)
			shared--;
	for (guint i = 0; i < candidates->list->len; i++) {
		struct candidate *candidate = candidate_at(candidates, i);
		const char *end = g_utf8_find_next_char(candidate->text + shared, NULL);
		if (!candidate->text[shared] || !*end)
			continue;
		g_autofree char *stem = g_strndup(candidate->text, end - candidate->text);
		*candidate = (struct candidate){ .text = text_intern(stem), .is_stem = true };
	}
	drop_repeats(candidates);
}

static struct candidates candidates_for(const struct shell_line *line)
{
	struct candidates candidates = candidates_none(line->current->str);
	if (line->redirects)
		candidates.paths = OFFER_FILES;
	else
		find_candidates(&candidates, line->words, line->current->str);
	if (candidates.paths == OFFER_PROGRAMS && strchr(candidates.typed, '/'))
		candidates.paths = OFFER_FILES;
	return candidates;
}

// Bash's own file names would not start at the folder of -C.
static void add_paths(struct candidates *candidates)
{
	const char *slash = strrchr(candidates->typed, '/'),
		   *start = slash ? slash + 1 : candidates->typed;
	g_autofree char *folder = g_strndup(candidates->typed, start - candidates->typed);
	g_autoptr(GPtrArray) names = folder_list(*folder ? folder : ".");
	if (g_str_equal(start, ".."))
		g_ptr_array_add(names, g_strdup(start));
	for (guint i = 0; i < names->len; i++) {
		const char *name = names->pdata[i];
		if (!g_str_has_prefix(name, start))
			continue;
		g_autofree char *path = g_strconcat(folder, name, "/", NULL);
		bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
		if (!is_folder)
			path[strlen(path) - 1] = '\0';
		if ((is_folder || candidates->paths & OFFER_FILES) && (*name != '.' || *start))
			candidates_add(candidates, path, NULL, is_folder);
	}
}

void completion_write_bash(GString *out, const char *text, const char *tail)
{
	SCOPED(shell_line) struct shell_line line;
	shell_line_parse(text, &line);
	SCOPED(candidates) struct candidates candidates = candidates_for(&line);
	if (candidates.paths & (OFFER_FILES | OFFER_FOLDERS))
		add_paths(&candidates);
	thin_out(&candidates);

	bool is_one = candidates.list->len == 1;
	g_string_append(out, candidates.paths == OFFER_PROGRAMS		       ? "programs\n"
			     : is_one && candidate_at(&candidates, 0)->is_stem ? "stem\n"
									       : "words\n");
	for (guint i = 0; i < candidates.list->len; i++) {
		g_autoptr(GString) keys = g_string_new(tail);
		shell_line_quote(keys, &line,
				 candidate_at(&candidates, i)->text + strlen(candidates.typed));
		// Readline takes a quote at either end for the one that is open, or for its mate.
		if (line.quote && is_one && keys->len && keys->str[keys->len - 1] == line.quote)
			g_string_append_c(keys, line.quote);
		if (line.quote && *keys->str == line.quote)
			g_string_prepend_c(keys, line.quote);
		g_string_append_printf(out, "%s\n", keys->str);
	}
}

void completion_write_zsh(GString *out, const char *text)
{
	SCOPED(shell_line) struct shell_line line;
	shell_line_parse(text, &line);
	SCOPED(candidates) struct candidates candidates = candidates_for(&line);
	thin_out(&candidates);

	g_autofree char *folder = g_get_current_dir();
	g_string_append_printf(out, "%s\n%.*s\n%s\n",
			       candidates.paths == OFFER_PROGRAMS  ? "programs"
			       : candidates.paths == OFFER_FILES   ? "files"
			       : candidates.paths == OFFER_FOLDERS ? "folders"
								   : "words",
			       (int)(candidates.typed - line.current->str), line.current->str,
			       folder);
	for (guint i = 0; i < candidates.list->len; i++) {
		const struct candidate *candidate = candidate_at(&candidates, i);
		g_autofree char *help = candidate->help ? text_printable(candidate->help) : NULL;
		if (help)
			g_string_append_printf(out, "described %s:%s\n", candidate->text, help);
		else
			g_string_append_printf(out, "%s %s\n", candidate->is_stem ? "stem" : "word",
					       candidate->text);
	}
}
