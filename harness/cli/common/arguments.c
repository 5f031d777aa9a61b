#include "cli/common/arguments.h"

#include "base/text.h"

#include <string.h>

const struct option_spec common_options[] = {
	{ "directory", 'C', "FOLDER", "Run as if started there", NULL, false },
	{ "json", 0, NULL, "Print one JSON document, and nothing else, on stdout", NULL, false },
	{ "help", 'h', NULL, "Show this help", NULL, false },
	{ "version", 0, NULL, "Show the version", NULL, false },
	{ 0 },
};

// "-5" is an operand, so that it is refused as the number that it is.
static bool is_option(const char *word)
{
	return word[0] == '-' && word[1] && !g_ascii_isdigit(word[1]);
}

// Sets `attached` to a value in the same word, as in --name=VALUE and -nVALUE.
static const struct option_spec *find_in(const struct option_spec *options, const char *word,
					 const char **attached)
{
	size_t length = strcspn(word + 2, "=");
	for (const struct option_spec *option = options; option->name; option++) {
		if (word[1] == option->letter) {
			*attached = word[2] ? word + 2 : NULL;
			return option;
		}
		if (word[1] == '-' && strlen(option->name) == length &&
		    !strncmp(word + 2, option->name, length)) {
			*attached = word[2 + length] ? word + 3 + length : NULL;
			return option;
		}
	}
	return NULL;
}

static const struct option_spec *find(const struct command *command, const char *word,
				      const char **attached)
{
	const struct option_spec *option = find_in(command->options, word, attached);
	return option ? option : find_in(common_options, word, attached);
}

// The position of the word that names the command, or 0. Only common options may come before it.
static int find_command(const char *const *argv, const struct command **command)
{
	*command = commands[0];
	int at = 1;
	for (; argv[at] && is_option(argv[at]); at++) {
		const char *attached;
		const struct option_spec *option = find_in(common_options, argv[at], &attached);
		if (!option)
			return 0;
		at += option->value && !attached && argv[at + 1];
	}
	for (size_t i = 0; argv[at] && commands[i]; i++) {
		if (!strcmp(argv[at], commands[i]->name)) {
			*command = commands[i];
			return at;
		}
	}
	return 0;
}

// The command that has this option, if its name was typed too late to count.
static const struct command *later_command(const struct arguments *arguments, const char *word)
{
	const char *attached;
	for (size_t i = 0; !arguments->names_command && commands[i]; i++)
		if (g_strv_contains(arguments->argv + 1, commands[i]->name) &&
		    find_in(commands[i]->options, word, &attached))
			return commands[i];
	return NULL;
}

static struct error *unknown_option(const struct arguments *arguments, const char *word)
{
	const struct command *command = arguments->command, *later = later_command(arguments, word);
	g_autofree char *typed = g_strndup(word, strcspn(word, "="));
	if (later)
		return error_hint(error_new(FAULT_INPUT, "%s comes before its command", typed),
				  "start with: profile-hot-path %s", later->name);
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	const struct option_spec *tables[] = { command->options, common_options };
	for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
		for (const struct option_spec *option = tables[i]; option->name; option++)
			g_ptr_array_add(names, (void *)option->name);
	const char *nearest = text_nearest(typed + strspn(typed, "-"),
					   (const char *const *)names->pdata, names->len);
	struct error *err = error_new(FAULT_INPUT, "%s has no option %s", command->name, typed);
	if (nearest)
		return error_hint(err, "did you mean --%s?", nearest);
	return error_hint(err, "see: profile-hot-path %s --help", command->name);
}

static struct error *take_option(struct arguments *arguments, int *at)
{
	const char *word = arguments->argv[*at], *value;
	const struct option_spec *option = find(arguments->command, word, &value);
	if (!option)
		return unknown_option(arguments, word);
	if (value && !option->value)
		return error_new(FAULT_INPUT, "--%s takes no value", option->name);
	if (!value && option->value && arguments->argv[*at + 1] &&
	    !g_str_has_prefix(arguments->argv[*at + 1], "--"))
		value = arguments->argv[++*at];
	if (option->value && (!value || !*value))
		return error_new(FAULT_INPUT, "--%s needs a value: --%s %s", option->name,
				 option->name, option->value);

	GPtrArray *values = g_hash_table_lookup(arguments->values, option->name);
	if (!values) {
		values = g_ptr_array_new();
		g_ptr_array_add(values, NULL);
		g_hash_table_insert(arguments->values, (void *)option->name, values);
	}
	// The last one wins, so that a caller can overrule a script's.
	g_ptr_array_insert(values, option->repeats ? (int)values->len - 1 : 0,
			   (void *)(value ? value : ""));
	return NULL;
}

struct error *arguments_parse(const char *const *argv, struct arguments *arguments)
{
	*arguments = (struct arguments){
		.argv = argv,
		.operand_storage = g_ptr_array_new(),
		.values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
						(GDestroyNotify)g_ptr_array_unref),
	};
	int command_at = find_command(argv, &arguments->command);
	arguments->names_command = command_at != 0;
	bool only_operands = false;
	for (int at = 1; argv[at]; at++) {
		if (!only_operands && !strcmp(argv[at], "--"))
			only_operands = true;
		else if (!only_operands && is_option(argv[at]))
			TRY(take_option(arguments, &at));
		else if (at != command_at)
			g_ptr_array_add(arguments->operand_storage, (void *)argv[at]);
	}
	arguments->operand_count = arguments->operand_storage->len;
	g_ptr_array_add(arguments->operand_storage, NULL);
	arguments->operands = (const char *const *)arguments->operand_storage->pdata;
	return NULL;
}

void arguments_cleanup(struct arguments *arguments)
{
	g_ptr_array_unref(arguments->operand_storage);
	g_hash_table_unref(arguments->values);
}

const char *const *arguments_values(const struct arguments *arguments, const char *name)
{
	static const char *const none[] = { NULL };
	const GPtrArray *values = g_hash_table_lookup(arguments->values, name);
	return values ? (const char *const *)values->pdata : none;
}

const char *arguments_value(const struct arguments *arguments, const char *name)
{
	return arguments_values(arguments, name)[0];
}

char **arguments_overrides(const struct arguments *arguments, const char *records)
{
	g_autoptr(GStrvBuilder) overrides = g_strv_builder_new();
	g_strv_builder_addv(overrides, (const char **)arguments_values(arguments, "set"));
	g_autofree char *assignment = g_strconcat("records=", records, NULL);
	if (records)
		g_strv_builder_add(overrides, assignment);
	return g_strv_builder_end(overrides);
}

struct error *arguments_sample_kind(const struct arguments *arguments, enum profile_kind *kind)
{
	const char *typed = arguments_value(arguments, "sample") ?: profile_kind_names[PROFILE_CPU];
	for (*kind = 0; *kind < PROFILE_KINDS; ++*kind)
		if (!strcmp(typed, profile_kind_names[*kind]))
			return NULL;
	return error_hint(
		error_new(FAULT_INPUT, "--sample: there is no kind of profile \"%s\"", typed),
		"use cpu, wall or allocations");
}

struct error *arguments_apply(const struct arguments *arguments, struct settings *settings)
{
	for (const struct option_spec *option = arguments->command->options; option->name;
	     option++) {
		const char *value = arguments_value(arguments, option->name);
		g_autofree char *all =
			g_strjoinv(", ", (char **)arguments_values(arguments, option->name));
		if (value && option->setting)
			TRY(error_wrap(settings_set(settings, option->setting,
						    option->repeats ? all : value),
				       "--%s", option->name));
	}
	return NULL;
}

struct error *arguments_open_project(const struct arguments *arguments, char **root,
				     struct project **project)
{
	*root = project_find_root(".");
	TRY(project_open(*root, project));
	return arguments_apply(arguments, project_settings(*project));
}
