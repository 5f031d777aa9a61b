#include "cli/common/manual.h"

#include "cli/common/arguments.h"

// So that what is shown can be pasted into a shell, no sign is left for roff to beautify.
static void write_text(GString *out, const char *text)
{
	static const char *const signs[128] = { ['\\'] = "\\e",	 ['-'] = "\\-",	  ['\''] = "\\(aq",
						['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha" };
	for (const char *at = text; *at; at++) {
		if (*at == '.' && (at == text || at[-1] == '\n'))
			g_string_append(out, "\\&");
		if ((guchar)*at < G_N_ELEMENTS(signs) && signs[(guchar)*at])
			g_string_append(out, signs[(guchar)*at]);
		else
			g_string_append_c(out, *at);
	}
}

static void write_between(GString *out, const char *before, const char *text, const char *after)
{
	g_string_append(out, before);
	write_text(out, text);
	g_string_append(out, after);
}

static void write_options(GString *out, const struct option_spec *options)
{
	for (const struct option_spec *option = options; option->name; option++) {
		g_string_append(out, ".TP\n");
		if (option->letter)
			g_string_append_printf(out, "\\fB\\-%c\\fR, ", option->letter);
		write_between(out, "\\fB\\-\\-", option->name, "\\fR");
		if (option->value)
			write_between(out, " \\fI", option->value, "\\fR");
		write_between(out, "\n", option->help, ".\n");
		if (option->setting)
			write_between(out, "Overrides the setting \\fB", option->setting,
				      "\\fR.\n");
	}
}

static void write_command(GString *out, const struct command *command)
{
	write_between(out, ".SS ", command->name, "\n");
	write_between(out, "\\fBprofile\\-hot\\-path ", command->name, "\\fR [OPTION...]");
	write_between(out, *command->operands ? " " : "", command->operands, "\n");
	write_between(out, ".PP\n", command->summary, ".\n");
	if (command->notes)
		write_between(out, "", command->notes, "\n");
	g_auto(GStrv) examples = g_strsplit(command->examples, "\n", -1);
	// Each is a paragraph with a hanging indent, since some are wider than a terminal.
	g_string_append(out, ".PP\n.RS 2\n.RS 4\n");
	for (char **example = examples; *example; example++)
		write_between(out, ".ti -4n\nprofile\\-hot\\-path ", *example, "\n");
	g_string_append(out, ".RE\n.RE\n");
	write_options(out, command->options);
}

void manual_write(GString *out)
{
	g_string_append(out, ".SH OPTIONS\nEvery command takes these.\n");
	write_options(out, common_options);
	g_string_append(out, ".SH COMMANDS\n");
	for (size_t i = 0; commands[i]; i++)
		write_command(out, commands[i]);
}
