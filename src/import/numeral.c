#include "import/numeral.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { LONGEST = 64 };

/* The bytes in a thousands separator at `text`: `mark`, an apostrophe or any kind of space. */
static size_t group_mark(const char *text, char mark)
{
    if (*text == mark || *text == '\'' || *text == ' ')
        return 1;
    if (strncmp(text, "\u00a0", 2) == 0)
        return 2;
    return strncmp(text, "\u202f", 3) == 0 ? 3 : 0;
}

static size_t digits_at(const char *text)
{
    size_t count = 0;
    while (g_ascii_isdigit(text[count]))
        count++;
    return count;
}

typedef struct {
    const char *at;
    char plain[LONGEST + 1];
    size_t size;
} Copier;

static void copy(Copier *copier, size_t count)
{
    if (copier->size + count <= LONGEST)
        memcpy(copier->plain + copier->size, copier->at, count);
    copier->size += count;
    copier->at += count;
}

static size_t copy_whole_part(Copier *copier, char thousands)
{
    size_t digits = digits_at(copier->at);
    bool may_group = digits >= 1 && digits <= 3 && *copier->at != '0';
    copy(copier, digits);
    for (size_t mark; may_group && (mark = group_mark(copier->at, thousands)) &&
                      digits_at(copier->at + mark) == 3;) {
        copier->at += mark;
        copy(copier, 3);
    }
    return digits;
}

/* The value of the number that starts `text`, and its end; or NaN. */
static double read_with(const char *text, char decimal, char thousands, const char **end)
{
    Copier copier = {text};
    if (strncmp(text, "\u2212", 3) == 0) {
        copier.at += 3;
        copier.plain[copier.size++] = '-';
    } else {
        copy(&copier, *text == '-' || *text == '+');
    }
    size_t digits = copy_whole_part(&copier, thousands);
    if (*copier.at == decimal && copier.size < LONGEST) {
        copier.plain[copier.size++] = '.';
        size_t decimals = digits_at(++copier.at);
        copy(&copier, decimals);
        digits += decimals;
    }
    if (*copier.at == 'e' || *copier.at == 'E') {
        size_t sign = copier.at[1] == '-' || copier.at[1] == '+';
        size_t exponent = digits_at(copier.at + 1 + sign);
        copy(&copier, exponent ? 1 + sign + exponent : 0);
    }
    if (!digits || copier.size > LONGEST || *copier.at == '.' || *copier.at == ',')
        return NAN;
    *end = copier.at;
    double value = decimal_read(copier.plain, NULL);
    return isfinite(value) ? value : NAN;
}

bool numeral_read(const char *text, Numeral *numeral)
{
    const char *end = text;
    numeral->with_point = read_with(text, '.', ',', &end);
    numeral->with_comma =
        strpbrk(text, ".,") ? read_with(text, ',', '.', &end) : numeral->with_point;
    if (isnan(numeral->with_point) && isnan(numeral->with_comma))
        return false;
    numeral->rest = end + strspn(end, " ");
    if (strncmp(numeral->rest, "\u00a0", 2) == 0)
        numeral->rest += 2;
    return true;
}

/* Up to 15 digits and their power of ten are both exact, so one division rounds rightly (Clinger
 * 1990, "How to read floating point numbers accurately"). */
double decimal_read(const char *text, char **end)
{
    double digits = 0, divisor = 1;
    const char *at = text;
    for (; g_ascii_isdigit(*at); at++)
        digits = 10 * digits + (*at - '0');
    bool has_digits = at > text;
    if (*at == '.')
        for (at++; g_ascii_isdigit(*at); at++, divisor *= 10)
            digits = 10 * digits + (*at - '0');
    if (*at || !has_digits || at - text > 15)
        return g_ascii_strtod(text, end);
    if (end)
        *end = (char *)at;
    return digits / divisor;
}
