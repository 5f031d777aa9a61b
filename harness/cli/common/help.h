// The text of --help.
#pragma once

#include "cli/common/command.h"

void help_write_overview(GString *out);
void help_write_command(GString *out, const struct command *command);
