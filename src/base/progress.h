/* The live status line. It shows only if the command line has set a handler. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* `text` may hold several lines; NULL clears it. */
typedef void ProgressHandler(const char *text);

void progress_set_handler(ProgressHandler *handler);

/* Whether a new status would be drawn now; check it before composing a costly one. */
bool progress_due(void);
void progress_show(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A heading that stays above the status until it is replaced; NULL removes it. */
void progress_set_context(const char *text);
void progress_clear(void);
