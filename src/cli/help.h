/* --help, the man page and shell completions, all from the tables of commands and options. */
#pragma once

#include "cli/command.h"

/* "whyslower diff [OPTIONS] OLD NEW" */
char *command_usage(const Command *command);
/* "-w, --warmup N" */
char *option_usage(const Option *option);
/* Its help, with its default. */
char *option_description(const Option *option);

void help_write(const Command *command, guint width, GString *out);
/* Lists the commands whose names start with `prefix`, and returns their number. */
guint help_list_commands(const char *prefix, guint width, GString *out);

void manual_write(GString *out);
bool completions_write(const char *shell, GString *out, GError **error);
