#include "import/numeral.h"

#include <float.h>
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
    /* Most are digits alone, or have a point that cannot separate thousands. */
    size_t whole = digits_at(text), decimals = text[whole] == '.' ? digits_at(text + whole + 1) : 0;
    size_t size = whole + (decimals ? 1 + decimals : 0);
    if (whole && decimals != 3 && !text[size] && size <= LONGEST) {
        double value = decimal_read(text, NULL);
        *numeral = (Numeral){value, decimals ? NAN : value, text + size};
        return true;
    }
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

/* Stops early where more might not fit. */
static const char *take_digits(const char *at, guint64 *digits)
{
    guint64 value = *digits;
    for (; *at >= '0' && *at <= '9' && value < G_MAXINT64 / 16; at++)
        value = 10 * value + (*at - '0');
    *digits = value;
    return at;
}

/* Up to 18 digits and their power of ten are both exact in a long double, so one division rounds
 * rightly (Clinger 1990, "How to read floating point numbers accurately"). Rounding that again can
 * go wrong only next to a tie between two doubles. */
double decimal_read(const char *text, char **end)
{
    static const long double tens[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                       1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                       1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                       1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    guint64 digits = 0;
    const char *at = take_digits(text, &digits);
    long decimals = 0;
    if (*at == '.') {
        const char *point = at;
        at = take_digits(point + 1, &digits);
        decimals = at - point - 1;
    }
    if ((*at == 'e' || *at == 'E') && (at[1] == '+' || at[1] == '-') && digits_at(at + 2) == 2) {
        decimals += (at[1] == '-' ? 1 : -1) * (10 * (at[2] - '0') + at[3] - '0');
        at += 4;
    }
    if (!g_ascii_isdigit(*text) || g_ascii_isalnum(*at) || *at == '.' || decimals < 0 ||
        decimals >= (long)G_N_ELEMENTS(tens))
        return g_ascii_strtod(text, end);
    if (end)
        *end = (char *)at;
    if (digits < 1ULL << DBL_MANT_DIG && decimals <= 22) /* exact in a double too */
        return (double)digits / (double)tens[decimals];
    long double value = (gint64)digits / tens[decimals], doubt = value * LDBL_EPSILON;
    double rounded = (double)(value - doubt);
    return rounded == (double)(value + doubt) ? rounded : g_ascii_strtod(text, NULL);
}
