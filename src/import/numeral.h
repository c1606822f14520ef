/* Numbers as spreadsheets write them: "1.5", "1,5", "1,234.5", "1.234,5", "1 234,5", "2e-3". */
#pragma once

#include <stdbool.h>

/* A number is read both ways; each reading is NaN where its marks do not fit. */
typedef struct {
    double with_point; /* if the decimal mark is a point */
    double with_comma;
    const char *rest; /* what follows the number and any spaces */
} Numeral;

/* False unless `text` starts with a number that fits at least one reading. */
bool numeral_read(const char *text, Numeral *numeral);

/* g_ascii_strtod(), several times faster for the numbers that harnesses write. */
double decimal_read(const char *text, char **end);
