/* Errors: functions return false or NULL and set a GError whose message a user can act on. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define WS_ERROR (error_quark())

/* Each code is the exit status that it leads to. */
typedef enum { WS_ERROR_FAILED = 1, WS_ERROR_USAGE = 2, WS_ERROR_INTERRUPTED = 130 } ErrorCode;

GQuark error_quark(void);

/* Sets an error whose message ends with the meaning of errno. */
void error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

bool error_is_interrupt(const GError *error);

/* For `return fail(...)`. Macros, so that static analysis sees that they are always false. */
#define fail(error, ...) (g_set_error(error, WS_ERROR, WS_ERROR_FAILED, __VA_ARGS__), false)
#define fail_usage(error, ...) (g_set_error(error, WS_ERROR, WS_ERROR_USAGE, __VA_ARGS__), false)
#define fail_errno(error, ...) (error_set_errno(error, __VA_ARGS__), false)
