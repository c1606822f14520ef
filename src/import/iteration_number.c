#include "import/iteration_number.h"

#include "import/benchmark.h"

#include <math.h>
#include <string.h>

static Comma comma_meaning(const char *text, size_t length)
{
    const char *comma = memrchr(text, ',', length), *point = memrchr(text, '.', length);
    if (!comma)
        return point ? COMMA_GROUPS : COMMA_UNSAID;
    if (point)
        return comma > point ? COMMA_DECIMAL : COMMA_GROUPS;
    if (memchr(text, ',', length) != comma)
        return COMMA_GROUPS;
    bool could_group = text + length - comma == 4 && comma - text <= 3 && *text != '0';
    return could_group ? COMMA_UNCLEAR : COMMA_DECIMAL;
}

Number number_read(const char *text, bool comma_groups)
{
    char digits[64] = "";
    size_t length = strspn(text, "0123456789.,"), kept = 0;
    while (length > 0 && !g_ascii_isdigit(text[length - 1]))
        length--;
    Number number = {NAN, comma_meaning(text, length), text};
    bool decimal =
        number.comma == COMMA_DECIMAL || (number.comma == COMMA_UNCLEAR && !comma_groups);
    if (length > 0 && g_ascii_tolower(text[length]) == 'e')
        length += 1 + strspn(text + length + 1, "+-0123456789");
    for (size_t i = 0; i < length && kept + 1 < sizeof digits; i++)
        if (text[i] != (decimal ? '.' : ','))
            digits[kept++] = text[i] == ',' ? '.' : text[i];
    number.length = length;
    if (!parse_number(digits, &number.value))
        number.value = NAN;
    return number;
}

double number_in_seconds(double value, const char *unit)
{
    double seconds = unit_seconds(unit);
    if (!isnan(seconds))
        return value * seconds;
    Measure measure = measure_from_unit(unit);
    if (measure.per_second)
        return 1 / (value * measure.scale);
    return measure.unit == UNIT_SECONDS ? value * measure.scale : NAN;
}
