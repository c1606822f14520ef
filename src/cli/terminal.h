/* Standard output and standard error as people see them. */
#pragma once

#include "report/render.h"

/* `style` is the value of --style. */
TerminalStyle terminal_style(const char *style);
void terminal_start_progress(const char *style);

/* Keeps standard output for terminal_write(); what commands print there goes to standard error. */
bool terminal_reserve_standard_output(GError **error);

/* Undoes that, before becoming another program. */
void terminal_restore_standard_output(void);

bool terminal_write(const GString *text, GError **error);
void terminal_print_error(const char *message);
