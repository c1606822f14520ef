#include "base/progress.h"

enum { REDRAW_INTERVAL_US = 100000 };

static ProgressHandler *draw;
static GThread *drawing_thread;
static char *context;
static gint64 drawn_us;

void progress_set_handler(ProgressHandler *handler)
{
    draw = handler;
    drawing_thread = g_thread_self();
}

/* Worker threads stay silent, so that their lines do not flicker over each other. */
static bool may_draw(void)
{
    return draw && g_thread_self() == drawing_thread;
}

bool progress_due(void)
{
    return may_draw() && g_get_monotonic_time() - drawn_us >= REDRAW_INTERVAL_US;
}

void progress_show(const char *format, ...)
{
    if (!may_draw())
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *status = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = context ? g_strconcat(context, "\n", status, NULL) : g_strdup(status);
    draw(text);
    drawn_us = g_get_monotonic_time();
}

void progress_set_context(const char *text)
{
    if (!may_draw())
        return;
    g_free(context);
    context = g_strdup(text);
    drawn_us = 0;
}

void progress_clear(void)
{
    if (!may_draw())
        return;
    draw(NULL);
    drawn_us = 0;
}
