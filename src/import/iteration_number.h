/* A time as a program prints it, in whatever locale. */
#pragma once

#include <stdbool.h>

/* What a number says about the meaning of a comma. */
typedef enum { COMMA_UNSAID, COMMA_UNCLEAR, COMMA_DECIMAL, COMMA_GROUPS, COMMA_COUNT } Comma;

typedef struct {
    double value; /* or NaN */
    Comma comma;
    const char *text;
    int length;
} Number;

/* Reads "12.5", "12,5", "1,234.5" or "1.234,5" from the start of `text`. `comma_groups` settles
 * "1,234". */
Number number_read(const char *text, bool comma_groups);

/* For one operation, if `unit` is a rate. NaN if it is neither that nor a time. */
double number_in_seconds(double value, const char *unit);
