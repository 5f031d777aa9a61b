#include "cli/common/help.h"

#include "cli/common/arguments.h"
#include "report/text/table.h"

static void write_examples(GString *out, const char *examples)
{
	g_auto(GStrv) lines = g_strsplit(examples, "\n", -1);
	for (char **line = lines; *line; line++)
		g_string_append_printf(out, "  profile-hot-path %s\n", *line);
}

static struct table *two_columns(void)
{
	struct table *table = table_new();
	table_column(table, "", TABLE_LEFT);
	table_column(table, "", TABLE_LEFT);
	return table;
}

static void add_options(struct table *table, const struct option_spec *options)
{
	for (const struct option_spec *option = options; option->name; option++) {
		char letter[] = { '-', option->letter, ',', ' ', '\0' };
		table_cell(table, "%s--%s %s", option->letter ? letter : "", option->name,
			   option->value ? option->value : "");
		table_cell(table, "%s", option->help);
	}
}

void help_write_overview(GString *out)
{
	g_string_append(out, "Measure, profile and compare the hot paths of a project.\n\n");
	write_examples(out, commands[0]->examples);
	g_string_append_printf(out, "\nCommands (%s is the default; each has its own --help):\n",
			       commands[0]->name);
	SCOPED(table) struct table *list = two_columns();
	for (size_t i = 0; commands[i]; i++) {
		table_cell(list, "%s", commands[i]->name);
		table_cell(list, "%s", commands[i]->summary);
	}
	table_write(out, list, "  ");

	g_string_append(out, "\nEverywhere:\n");
	SCOPED(table) struct table *options = two_columns();
	add_options(options, common_options);
	table_write(out, options, "  ");
	g_string_append(out, "\nExit codes: 0 done; 1 bad usage or input; 2 could not measure; "
			     "3 regression or changed answer.\n");
}

void help_write_command(GString *out, const struct command *command)
{
	g_string_append_printf(out, "%s.\n\n", command->summary);
	write_examples(out, command->examples);
	g_string_append_printf(out, "\nUsage: profile-hot-path %s [OPTION...] %s\n\n",
			       command->name, command->operands);
	if (command->notes)
		g_string_append_printf(out, "%s\n\n", command->notes);
	SCOPED(table) struct table *options = two_columns();
	add_options(options, command->options);
	add_options(options, common_options);
	table_write(out, options, "  ");
}
