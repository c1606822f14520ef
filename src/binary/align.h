/* Lines up two sequences. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define UNMATCHED G_MAXUINT

/* Sets matches[i] to the index in `b` of the equal element that a[i] is lined up with, or to
 * UNMATCHED. As many as possible are matched, unless the sequences are long and far apart. */
void align_sequences(const uint64_t *a, guint a_count, const uint64_t *b, guint b_count,
                     guint *matches);
