/* A table with a row for each commit and benchmark, or with a column for each benchmark. */
#include "import/history_formats.h"

#include "import/dates.h"
#include "import/heading.h"
#include "import/text.h"
#include <math.h>

#define COMMIT_HEADERS                                                                      \
    "commit|commit id|commit hash|commit sha|git commit|git hash|git sha|git rev|sha|sha1|" \
    "revision|rev|changeset"
#define DATE_HEADERS "commit date|commit time|date|timestamp|datetime"
/* Benchmarks have such names too, so these count only where nothing else names the commits. */
#define RELEASE_HEADERS "version|release|tag"
#define LABEL_HEADERS RELEASE_HEADERS "|hash|build|build id|build number|run|run id|id|index|#"
#define NAME_HEADERS "name|benchmark|benchmark name|bench|test|test name|series|case|command"
#define VALUE_HEADERS "value|result|mean|median|average|avg"
#define OTHER_HEADERS "stddev|stdev|std|sd|variance|error|min|max|runs|samples|iterations|pr"

/* Each is a column, or -1. */
typedef struct {
    int commit, date, name, metric, machine, unit;
} Roles;

typedef struct {
    guint column;
    char *title, *unit;
    const char *measure_unit; /* that `measure` was made from */
    Measure measure;
} ValueColumn;

typedef struct {
    History *history;
    const CsvTable *table;
    const char *name;
    const HistoryDefaults *defaults;
    Roles roles;
    GArray *values; /* of ValueColumn */
    double *times;  /* for each row, or NULL */
} Reader;

static void value_column_clear(void *data)
{
    g_free(((ValueColumn *)data)->title);
    g_free(((ValueColumn *)data)->unit);
}

/* Whether the column holds whole numbers that only rise, or only fall. */
static bool is_counter(const CsvTable *table, guint column)
{
    bool rises = false, falls = false;
    double previous = NAN, number;
    for (guint row = 0; row < csv_table_rows(table) && !(rises && falls); row++) {
        if (!csv_table_number(table, row, column, &number, NULL) || number != floor(number))
            return false;
        rises |= number > previous;
        falls |= number < previous;
        previous = number;
    }
    return rises != falls;
}

/* Seconds since 1970 and spreadsheets' day numbers are large; a benchmark called "date" is not. */
static bool is_small_number(const CsvTable *table, guint column)
{
    double number;
    return parse_number(csv_table_text(table, 0, column), &number) && number < 20000;
}

static int find_dates(const CsvTable *table)
{
    int found = csv_table_find(table, DATE_HEADERS);
    if (found >= 0 && is_small_number(table, found) && !is_counter(table, found))
        found = -1;
    for (guint column = 0; found < 0 && column < csv_table_columns(table); column++)
        if (dates_in_column(table, column))
            found = (int)column;
    return found;
}

static bool is_hash(const char *text)
{
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    return digits >= 7 && !text[digits];
}

bool history_is_table(const CsvTable *table)
{
    if (csv_table_find(table, COMMIT_HEADERS) >= 0)
        return true;
    int column = find_dates(table);
    if (column < 0)
        column = csv_table_find(table, RELEASE_HEADERS);
    if (column < 0 && !csv_table_is_numeric(table, 0) && is_hash(csv_table_text(table, 0, 0)))
        column = 0;
    if (column < 0 && csv_table_find(table, "build|build id|build number") == 0)
        column = 0;
    /* A harness may stamp the rows of one run; a history spans several days or labels. */
    return column >= 0 && !g_str_equal(csv_table_text(table, 0, column),
                                       csv_table_text(table, csv_table_rows(table) - 1, column));
}

static bool has_role(const Roles *roles, int column)
{
    return column == roles->commit || column == roles->date || column == roles->name ||
           column == roles->metric || column == roles->machine || column == roles->unit;
}

static int find_text(const CsvTable *table, const char *headers)
{
    int column = csv_table_find(table, headers);
    return column >= 0 && !csv_table_is_numeric(table, column) ? column : -1;
}

static Roles find_roles(const CsvTable *table)
{
    Roles roles = {
        .commit = csv_table_find(table, COMMIT_HEADERS),
        .date = find_dates(table),
        .name = csv_table_find(table, "name"),
        .metric = find_text(table, "metric"),
        .machine = csv_table_find(table, "machine|host|hostname|runner|platform"),
        .unit = find_text(table, "unit|units"),
    };
    guint columns = csv_table_columns(table);
    if (roles.name < 0)
        roles.name = find_text(table, NAME_HEADERS);
    if (roles.commit < 0 && columns > 1)
        roles.commit = csv_table_find(table, RELEASE_HEADERS);
    if (roles.commit < 0 && roles.date < 0 && columns > 1) {
        int label = csv_table_find(table, LABEL_HEADERS);
        roles.commit = label == 0 ? 0 : find_text(table, LABEL_HEADERS);
    }
    if (roles.commit < 0 && !has_role(&roles, 0) && columns > 1 &&
        (!*csv_table_header(table, 0) || !csv_table_is_numeric(table, 0)))
        roles.commit = 0;
    if (roles.name < 0 && roles.metric < 0 && columns == 3 && !has_role(&roles, 1) &&
        !csv_table_is_numeric(table, 1) && !csv_table_has_header(table))
        roles.name = 1;
    return roles;
}

static GArray *find_values(const CsvTable *table, const Roles *roles)
{
    GArray *values = g_array_new(false, true, sizeof(ValueColumn));
    g_array_set_clear_func(values, value_column_clear);
    int only = roles->name >= 0 || roles->metric >= 0 ? csv_table_find(table, VALUE_HEADERS) : -1;
    bool summaries = roles->name >= 0 || csv_table_find(table, VALUE_HEADERS) >= 0;
    for (guint column = 0; column < csv_table_columns(table); column++) {
        if (only >= 0 ? (int)column != only
                      : has_role(roles, (int)column) || !csv_table_is_numeric(table, column))
            continue;
        ValueColumn value = {column};
        value.unit = csv_table_unit(table, column, &value.title);
        if (!*value.title) {
            g_free(value.title);
            value.title = g_strdup_printf("column %u", column + 1);
        }
        if ((summaries && text_is_one_of(value.title, OTHER_HEADERS)) ||
            (text_is_one_of(value.title, LABEL_HEADERS "|pr") && is_counter(table, column)))
            value_column_clear(&value);
        else
            g_array_append_val(values, value);
    }
    return values;
}

static const char *cell_or(const Reader *reader, guint row, int column, const char *fallback)
{
    return column >= 0 ? csv_table_text(reader->table, row, column) : fallback;
}

static Measure measure_at(const Reader *reader, guint row, ValueColumn *value)
{
    const char *unit = cell_or(reader, row, reader->roles.unit, "");
    unit = *unit || !value->unit ? unit : value->unit;
    if (!*unit && !reader->defaults->unit) {
        const char *title = cell_or(reader, row, reader->roles.metric, value->title);
        unit = heading_implied_unit(title) ? heading_implied_unit(title) : "";
    }
    if (!value->measure_unit || !g_str_equal(unit, value->measure_unit)) {
        value->measure = history_measure(unit, reader->defaults);
        value->measure_unit = unit;
    }
    if (reader->roles.name < 0)
        return value->measure;
    const char *metric = cell_or(reader, row, reader->roles.metric, "");
    if (reader->values->len == 1)
        return *metric ? measure_named(value->measure, metric) : value->measure;
    g_autofree char *joined = g_strconcat(metric, *metric ? " " : "", value->title, NULL);
    return measure_named(value->measure, joined);
}

static bool read_row(const Reader *reader, guint row, GError **error)
{
    const Roles *roles = &reader->roles;
    const char *id = cell_or(reader, row, roles->commit, cell_or(reader, row, roles->date, NULL));
    const char *name = cell_or(reader, row, roles->name, cell_or(reader, row, roles->metric, NULL));
    const char *machine = reader->defaults->machine ? reader->defaults->machine
                                                    : cell_or(reader, row, roles->machine, "");
    Commit *commit = NULL;
    for (guint i = 0; i < reader->values->len; i++) {
        ValueColumn *value = &g_array_index(reader->values, ValueColumn, i);
        double number;
        if (!csv_table_number(reader->table, row, value->column, &number, error))
            return false;
        if (isnan(number))
            continue;
        if ((id && !*id) || (name && !*name))
            return fail(error, "%s:%u: this row has a value but no %s", reader->name,
                        csv_table_line(reader->table, row), id && !*id ? "commit" : "name");
        commit = commit ? commit : history_commit(reader->history, id);
        Measure measure = measure_at(reader, row, value);
        history_series_add(
            history_series(reader->history, name ? name : value->title, machine, measure), commit,
            number * measure.scale);
    }
    if (commit && reader->times) {
        commit->time = fmin(commit->time, reader->times[row]);
        commit->named_by_date = roles->commit < 0;
    }
    return true;
}

bool history_read_table(History *history, const CsvTable *table, const char *name,
                        const HistoryDefaults *defaults, GError **error)
{
    Roles roles = find_roles(table);
    g_autoptr(GArray) values = find_values(table, &roles);
    if (values->len == 0)
        return fail(error,
                    "%s has no column of values. Expected the columns commit,name,value, or a "
                    "commit column and one for each benchmark",
                    name);
    g_autofree double *times = NULL;
    if (roles.date >= 0 && !(times = dates_read(table, roles.date, name, error)))
        return false;

    /* Commits of one day keep the order of their rows, so take a newest-first file from its end. */
    guint rows = csv_table_rows(table);
    bool backwards = times && times[0] > times[rows - 1];
    Reader reader = {history, table, name, defaults, roles, values, times};
    for (guint i = 0; i < rows; i++)
        if (!read_row(&reader, backwards ? rows - 1 - i : i, error))
            return false;
    return true;
}
