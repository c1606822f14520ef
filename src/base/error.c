#include "base/error.h"

#include <errno.h>

G_DEFINE_QUARK(whyslower, error)

void error_set_errno(GError **error, const char *format, ...)
{
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "%s: %s", what, g_strerror(cause));
}

bool error_is_interrupt(const GError *error)
{
    return g_error_matches(error, WS_ERROR, WS_ERROR_INTERRUPTED);
}
