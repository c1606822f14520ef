/* The table of commands. */
#pragma once

#include "cli/command.h"

/* The bare command first. Ends with NULL. */
const Command *const *commands_all(void);

/* The command that `words` start with, and how many words its name takes. */
const Command *command_find(char *const *words, int *name_words);

/* The command's own groups and the output options, and a NULL. The caller frees the array. */
const OptionGroup **command_groups(const Command *command);
