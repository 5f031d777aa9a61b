#include "cli/offers.h"

#include "base/text.h"
#include "cli/arguments.h"
#include "cli/placeholder.h"

#include <string.h>

// Stands for the current word, so that the real parser says what that word is for.
#define STAND_IN "?"

struct offers offers_none(const char *current)
{
	return (struct offers){ .typed = current,
				.list = g_array_new(FALSE, FALSE, sizeof(struct offer)) };
}

void offers_cleanup(struct offers *offers)
{
	g_array_unref(offers->list);
}

void offers_add(struct offers *offers, const char *text, const char *help, bool is_stem)
{
	if (!g_str_has_prefix(text, offers->typed))
		return;
	for (const char *at = text; *at; at++)
		if (g_ascii_iscntrl(*at))
			return;
	struct offer offer = { text_intern(text), text_intern(help), is_stem };
	g_array_append_val(offers->list, offer);
}

static void offer_options(struct offers *offers, const struct option_spec *options)
{
	for (const struct option_spec *option = options; option->name; option++) {
		g_autofree char *word = g_strconcat("--", option->name, NULL);
		char letter[] = { '-', option->letter, '\0' };
		offers_add(offers, word, option->help, false);
		if (option->letter && g_str_equal(offers->typed, letter))
			offers_add(offers, letter, option->help, false);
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

static void offer_operand(struct offers *offers, const struct arguments *arguments)
{
	unsigned position = arguments->operand_count - 1;
	g_autofree char *placeholder = operand_placeholder(arguments->command, position);
	if (arguments->command == &profile_command && position && placeholder) {
		// ITERATIONS may be left out, so the scenario may stand in either place.
		if (position == 1 || g_ascii_isdigit(*arguments->operands[1]))
			placeholder_offer(offers, "SCENARIO", arguments);
	} else if (arguments->command == &profile_command && strchr(offers->typed, '/')) {
		placeholder_offer(offers, position ? "" : "PATTERN", arguments);
	} else if (placeholder) {
		placeholder_offer(offers, placeholder, arguments);
	}
}

// Of "--name=" or "-n" before a value in the same word.
static size_t option_length(const char *word)
{
	if (g_str_has_prefix(word, "--"))
		return strchr(word, '=') ? strcspn(word, "=") + 1 : 0;
	return word[0] == '-' && g_ascii_isalpha(word[1]) && word[2] ? 2 : 0;
}

void offers_find(struct offers *offers, const GPtrArray *words, const char *current)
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
	offers->typed = current + lead;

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
		placeholder_offer(offers, option->value, &arguments);
		return;
	}
	// Where an operand is unusual or has no place, an option is what comes next.
	bool is_dashed = runs_a_program(command) && arguments.operand_count == 1;
	if (!options_ended && (*current == '-' || !command->most || (is_dashed && !*current))) {
		offer_options(offers, command->options);
		offer_options(offers, common_options);
		return;
	}
	if (!arguments.names_command && arguments.operand_count == 1 && !has_own_option &&
	    !options_ended)
		for (size_t i = 0; commands[i]; i++)
			offers_add(offers, commands[i]->name, commands[i]->summary, false);
	offer_operand(offers, &arguments);
}
