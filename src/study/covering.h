/* Experimental designs. A row holds the index of one value for each factor, as guint8. */
#pragma once

#include <glib.h>

/* Every combination. */
GPtrArray *covering_all(const guint *sizes, guint count);

/* Few rows that still hold every two values together: all off first, then the last values with
 * one factor changed at a time, then whatever pairs are left. */
GPtrArray *covering_pairs(const guint *sizes, guint count);
