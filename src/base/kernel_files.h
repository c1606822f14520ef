/* The small text files of /proc and /sys. */
#pragma once

#include <glib.h>

/* The first 16 KiB of ROOT/PATH without surrounding blanks, or NULL. `root` is "" but in tests. */
char *kernel_text(const char *root, const char *path);

/* What follows `key` and any blanks, colons, equal signs and quotes, on the first line that starts
 * with it; NULL if there is none or `text` is NULL. */
char *kernel_field(const char *text, const char *key);

/* The number that such a text starts with, or NaN. */
double kernel_number(const char *text);
