#include "import/dates.h"

#include "base/units.h"
#include <math.h>
#include <time.h>

typedef enum { DAY_FIRST, MONTH_FIRST } FieldOrder;

static const char *read_day(const char *text, FieldOrder order, struct tm *day)
{
    /* strptime() takes whole and abbreviated names alike. */
    const char *const formats[] = {order == DAY_FIRST ? "%d/%m/%Y" : "%m/%d/%Y",
                                   order == DAY_FIRST ? "%d-%m-%Y" : "%m-%d-%Y",
                                   "%Y-%m-%d",
                                   "%Y/%m/%d",
                                   "%Y.%m.%d",
                                   "%d.%m.%Y",
                                   "%d %b %Y",
                                   "%d-%b-%Y",
                                   "%b %d, %Y",
                                   "%b %d %Y",
                                   "%a, %d %b %Y",
                                   "%a, %b %d, %Y",
                                   "%a %b %d %T %Y"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        *day = (struct tm){0};
        const char *rest = strptime(text, formats[i], day);
        if (!rest || g_ascii_isdigit(*rest))
            continue;
        int year = day->tm_year + 1900;
        day->tm_year += year < 69 ? 2000 : year < 100 ? 1900 : 0;
        return rest;
    }
    return NULL;
}

static const char *read_clock(const char *text, struct tm *moment, double *fraction)
{
    static const char *const formats[] = {"%I:%M:%S %p", "%I:%M %p", "%T", "%R"};
    text += strspn(text, "T, ");
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        struct tm tried = *moment;
        char *rest = strptime(text, formats[i], &tried);
        if (!rest)
            continue;
        *moment = tried;
        if (*rest == '.')
            *fraction = g_ascii_strtod(rest, &rest);
        return rest;
    }
    return text;
}

static double read_date(const char *text, FieldOrder order)
{
    struct tm moment, zone = {0};
    double fraction = 0;
    const char *rest = read_day(text, order, &moment);
    if (!rest)
        return NAN;
    rest = read_clock(rest, &moment, &fraction);
    rest += strspn(rest, " ");
    if (g_str_has_prefix(rest, "UTC") || g_str_has_prefix(rest, "GMT"))
        rest += 3;
    if (*rest)
        rest = strptime(rest, "%z", &zone);
    return rest && !*rest ? (double)(timegm(&moment) - zone.tm_gmtoff) + fraction : NAN;
}

bool dates_in_column(const CsvTable *table, guint column)
{
    const char *text = "";
    for (guint row = 0; row < csv_table_rows(table) && !*text; row++)
        text = csv_table_text(table, row, column);
    return !isnan(read_date(text, DAY_FIRST)) || !isnan(read_date(text, MONTH_FIRST));
}

/* Returns how many rows were read before the first that is no date. */
static guint read_column(const CsvTable *table, guint column, FieldOrder order, double *times)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint row = 0; row < csv_table_rows(table); row++) {
        const char *text = csv_table_text(table, row, column);
        const double *known = g_hash_table_lookup(seen, text);
        if (known) {
            times[row] = *known;
            continue;
        }
        if (!parse_number(text, &times[row]))
            times[row] = read_date(text, order);
        if (*text && isnan(times[row]) && !csv_table_number(table, row, column, &times[row], NULL))
            return row;
        g_hash_table_insert(seen, (char *)text, &times[row]);
    }
    return csv_table_rows(table);
}

/* How often the times turn against their main direction. */
static guint disorder(const double *times, guint count)
{
    guint rises = 0, falls = 0;
    for (guint i = 1; i < count; i++) {
        rises += times[i] > times[i - 1];
        falls += times[i] < times[i - 1];
    }
    return MIN(rises, falls);
}

/* The first row that the two readings put on different sides of the row before it, or 0. */
static guint first_dispute(const double *one, const double *other, guint count)
{
    for (guint i = 1; i < count; i++)
        if ((one[i] > one[i - 1]) != (other[i] > other[i - 1]))
            return i;
    return 0;
}

double *dates_read(const CsvTable *table, guint column, const char *name, GError **error)
{
    guint rows = csv_table_rows(table);
    g_autofree double *day_first = g_new0(double, rows), *month_first = g_new0(double, rows);
    guint by_day = read_column(table, column, DAY_FIRST, day_first);
    guint by_month = read_column(table, column, MONTH_FIRST, month_first);
    guint row = MAX(by_day, by_month);
    const char *problem = "is not a date like those above it";
    if (row == rows) {
        if (by_day != by_month)
            return by_day == rows ? g_steal_pointer(&day_first) : g_steal_pointer(&month_first);
        row = first_dispute(day_first, month_first, rows);
        if (row == 0 || disorder(day_first, rows) == 0)
            return g_steal_pointer(&day_first);
        if (disorder(month_first, rows) == 0)
            return g_steal_pointer(&month_first);
        problem = "may start with the day or with the month";
    }
    g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "%s:%u: \"%.60s\" %s; write dates as 2024-01-31",
                name, csv_table_line(table, row), csv_table_text(table, row, column),
                row ? problem : "is not a date");
    return NULL;
}
