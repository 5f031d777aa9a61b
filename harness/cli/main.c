#include "base/file.h"
#include "base/guardian.h"
#include "base/interrupt.h"
#include "bench/project/project.h"
#include "cli/common/arguments.h"
#include "cli/common/help.h"
#include "cli/common/manual.h"
#include "cli/common/output.h"
#include "cli/completion/completion.h"
#include "report/text/progress.h"

#include <fcntl.h>
#include <sys/resource.h>

const struct command *const commands[] = {
	&profile_command,
	&list_command,
	&bench_command,
	&compare_command,
	&bisect_command,
	&merge_command,
	&history_command,
	&report_command,
	&ps_command,
	&monitor_command,
	&doctor_command,
	&record_command,
	&watch_command,
	&summary_command,
	&pack_command,
	&init_command,
	NULL,
};

static struct error *check_operands(const struct arguments *arguments)
{
	const struct command *command = arguments->command;
	struct error *err = NULL;
	if (arguments->operand_count < command->fewest)
		err = error_new(FAULT_INPUT, "too few arguments");
	else if (arguments->operand_count > command->most)
		err = error_new(FAULT_INPUT, "unexpected argument \"%s\"",
				arguments->operands[command->most]);
	return error_hint(err, "usage: profile-hot-path %s %s (--help has examples)", command->name,
			  command->operands);
}

// What the files of packaging/ ask for. Options, so that no operation's name is taken.
static bool answer_packaging(GString *out, const char *const *argv)
{
	guint count = g_strv_length((char **)argv);
	if (count == 2 && g_str_equal(argv[1], "--manual"))
		manual_write(out);
	else if (count == 4 && g_str_equal(argv[1], "--complete-bash"))
		completion_write_bash(out, argv[2], argv[3]);
	else if (count == 3 && g_str_equal(argv[1], "--complete-zsh"))
		completion_write_zsh(out, argv[2]);
	return out->len;
}

// With fewer, whichever step came next would fail, in words of its own.
static struct error *check_open_files(void)
{
	const rlim_t fewest = 64;
	struct rlimit limit;
	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= fewest)
		return NULL;
	file_allow_many();
	return limit.rlim_max >= fewest
		       ? NULL
		       : error_hint(error_new(FAULT_MEASURE,
					      "the limit on open files is %lu, and at least %lu "
					      "are needed",
					      limit.rlim_max, fewest),
				    "raise the limit on open files: ulimit -n 1024");
}

static struct error *run(const char *const *argv)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (answer_packaging(text, argv))
		return output_text(text);

	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add(words, argv[0]);
	if (bisect_is_an_operation(argv))
		g_strv_builder_add(words, profile_command.name);
	g_strv_builder_addv(words, (const char **)argv + 1);
	g_auto(GStrv) typed = g_strv_builder_end(words);
	SCOPED(arguments) struct arguments arguments;
	TRY(arguments_parse((const char *const *)typed, &arguments));
	if (arguments_value(&arguments, "version"))
		g_string_append(text, "profile-hot-path " G_STRINGIFY(RUNNER_VERSION) "\n");
	else if (arguments_value(&arguments, "help") &&
		 (arguments.names_command || arguments.operand_count))
		help_write_command(text, arguments.command);
	else if (arguments_value(&arguments, "help"))
		help_write_overview(text);
	if (text->len)
		return output_text(text);

	TRY(check_operands(&arguments));
	const char *folder = arguments_value(&arguments, "directory");
	if (folder && chdir(folder))
		return error_errno(FAULT_INPUT, "-C: cannot enter %s", folder);
	g_auto(GStrv) strays = settings_stray_variables();
	for (char **sentence = strays; *sentence; sentence++)
		output_warning("%s", *sentence);
	SCOPED(error) struct error *planted = project_passed_over(".");
	if (planted)
		output_warning("%s; that project is ignored", planted->message);
	TRY(check_open_files());
	TRY(guardian_start());
	return arguments.command->run(&arguments);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
	// A file that took the place of a closed stdout would be printed into.
	int fd;
	while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
		continue;
	close(fd);

	interrupt_install();
	SCOPED(error) struct error *err = run((const char *const *)argv);
	progress_clear();
	guardian_finish();
	if (!err)
		return 0;
	fprintf(stderr, "profile-hot-path: %s\n", err->message);
	if (err->hint)
		fprintf(stderr, "  hint: %s\n", err->hint);
	return (int)err->fault;
}
