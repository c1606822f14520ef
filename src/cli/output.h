/* Where a Report goes: the terminal, and each export that was asked for. */
#pragma once

#include "cli/command.h"

extern const OptionGroup output_options;

/* Applies the output options, and refuses export paths that cannot be written. */
bool output_begin(Invocation *invocation, GError **error);

/* Prints the rest of the Report and writes every export, also after one has failed. */
bool output_end(Invocation *invocation, GError **error);
