/* The text of paragraphs and cells: `backticks` mark code, and users' own backticks stay text. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* As g_strdup_printf(), but an argument between the format's backticks cannot end that code.
 * Other arguments may be prose themselves, unless `plain_arguments` says that none is. */
char *prose_vprintf(bool plain_arguments, const char *format, va_list arguments)
    G_GNUC_PRINTF(2, 0);
char *prose_printf(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Valid UTF-8 with no control characters but newlines, and with all its backticks. */
char *text_printable(const char *text);

/* The same, cut at the backticks that mark code: the odd pieces are code. */
GStrv text_spans(const char *prose);

/* The same, without those backticks. */
char *text_unmarked(const char *prose);
