#include "import/csv.h"

#include "import/benchmark.h"
#include "import/heading.h"
#include "import/numeral.h"
#include "import/text.h"
#include <math.h>
#include <string.h>

enum { ROWS_FOR_EVIDENCE = 2000, MOST_COLUMNS = 1 << 20 };

/* What cells show about the decimal mark. */
enum { SAW_POINT = 1, SAW_COMMA = 2, SAW_HUNDREDS = 4 };

typedef struct {
    guint source; /* its place in the Grid */
    char *header, *title, *unit;
    bool units_in_cells; /* `unit` comes from the cells, so each must have one */
    unsigned evidence;
} Column;

struct CsvTable {
    char *name, *own_text;
    Grid *grid; /* the body alone */
    GArray *columns;
    bool has_header;
    unsigned evidence;
};

static Column *column_at(const CsvTable *table, guint column)
{
    return &g_array_index(table->columns, Column, column);
}

static void column_clear(void *data)
{
    Column *column = data;
    g_free(column->header);
    g_free(column->title);
    g_free(column->unit);
}

void csv_table_free(CsvTable *table)
{
    g_free(table->name);
    g_free(table->own_text);
    g_clear_pointer(&table->grid, grid_free);
    g_array_unref(table->columns);
    g_free(table);
}

guint csv_table_columns(const CsvTable *table)
{
    return table->columns->len;
}

guint csv_table_rows(const CsvTable *table)
{
    return table->grid->rows->len;
}

bool csv_table_has_header(const CsvTable *table)
{
    return table->has_header;
}

const char *csv_table_header(const CsvTable *table, guint column)
{
    return column_at(table, column)->header;
}

const char *csv_table_text(const CsvTable *table, guint row, guint column)
{
    return grid_cell(table->grid, row, column_at(table, column)->source);
}

guint csv_table_line(const CsvTable *table, guint row)
{
    return grid_line(table->grid, row);
}

bool csv_table_is_numeric(const CsvTable *table, guint column)
{
    return heading_column_is_numeric(table->grid, 0, column_at(table, column)->source);
}

char *csv_table_unit(const CsvTable *table, guint column, char **title)
{
    if (title)
        *title = g_strdup(column_at(table, column)->title);
    return g_strdup(column_at(table, column)->unit);
}

int csv_table_find(const CsvTable *table, const char *names)
{
    g_auto(GStrv) wanted = g_strsplit(names, "|", -1);
    for (char **name = wanted; *name; name++) {
        g_autofree char *key = heading_key(*name);
        for (guint i = 0; i < table->columns->len; i++) {
            g_autofree char *title = heading_key(column_at(table, i)->title);
            g_autofree char *header = heading_key(column_at(table, i)->header);
            if (strcmp(title, key) == 0 || strcmp(header, key) == 0)
                return (int)i;
        }
    }
    return -1;
}

/* For "1.234" and "1,234", which fit both readings. NaN if nothing settles it. */
static double settle(const CsvTable *table, const Column *column, const Numeral *numeral)
{
    unsigned marks = column->evidence & (SAW_POINT | SAW_COMMA);
    marks = marks ? marks : table->evidence & (SAW_POINT | SAW_COMMA);
    if (marks == SAW_POINT || marks == SAW_COMMA)
        return marks == SAW_POINT ? numeral->with_point : numeral->with_comma;
    bool semicolons = table->grid->separator == ';';
    if (marks || (semicolons && column->evidence & SAW_HUNDREDS))
        return NAN;
    if (fabs(numeral->with_point) < fabs(numeral->with_comma))
        return numeral->with_point;
    return semicolons ? numeral->with_comma : NAN;
}

/* From the unit in a cell to that of its column; NaN if they do not fit. */
static double cell_scale(const Column *column, const char *unit)
{
    if (!*unit)
        return column->units_in_cells ? NAN : 1;
    if (!column->unit)
        return NAN;
    Measure from = measure_from_unit(unit), to = measure_from_unit(column->unit);
    return from.metric == to.metric ? from.scale / to.scale : NAN;
}

bool csv_table_number(const CsvTable *table, guint row, guint column, double *value, GError **error)
{
    const char *text = csv_table_text(table, row, column), *problem = "is not a number";
    const Column *info = column_at(table, column);
    Numeral numeral;
    *value = NAN;
    if (numeral_read(text, &numeral)) {
        double point = numeral.with_point, comma = numeral.with_comma;
        double scale = cell_scale(info, numeral.rest);
        bool clear = isnan(point) || isnan(comma) || point == comma;
        *value = scale * (clear ? fmax(point, comma) : settle(table, info, &numeral));
        if (isfinite(*value))
            return true;
        if (!isnan(scale))
            problem = "may have a decimal mark or a thousands separator; save the numbers without "
                      "thousands separators and with a decimal point";
        else if (cell_kind(text) == CELL_NUMBER)
            problem = "does not have the kind of unit that the rest of its column has";
    } else if (cell_kind(text) == CELL_MISSING) {
        return true;
    }
    return fail(error, "%s:%u: \"%.60s\" in column %u%s%.60s%s %s", table->name,
                csv_table_line(table, row), text, info->source + 1, *info->header ? " (" : "",
                info->header, *info->header ? ")" : "", problem);
}

static void gather_evidence(CsvTable *table, Column *column)
{
    for (guint row = 0; row < MIN(csv_table_rows(table), ROWS_FOR_EVIDENCE); row++) {
        const char *text = grid_cell(table->grid, row, column->source);
        Numeral numeral;
        if (!numeral_read(text, &numeral) || (*numeral.rest && cell_kind(text) != CELL_NUMBER))
            continue;
        column->evidence |= isnan(numeral.with_comma) ? SAW_POINT : 0;
        column->evidence |= isnan(numeral.with_point) ? SAW_COMMA : 0;
        if (numeral.with_point == numeral.with_comma && fabs(numeral.with_point) >= 100)
            column->evidence |= SAW_HUNDREDS;
        if (*numeral.rest && !column->unit) {
            column->unit = g_strdup(numeral.rest);
            column->units_in_cells = true;
        }
    }
    table->evidence |= column->evidence;
}

/* One flag for each column of the Grid: whether it holds anything from row `first` on. */
static GArray *filled_columns(const Grid *grid, guint first)
{
    GArray *filled = g_array_new(false, true, sizeof(bool));
    for (guint row = first; row < grid->rows->len; row++) {
        guint cells = grid_cells(grid, row);
        g_array_set_size(filled, MAX(filled->len, cells));
        for (guint column = 0; column < cells; column++)
            g_array_index(filled, bool, column) |= *grid_cell(grid, row, column) != 0;
    }
    return filled;
}

static void add_columns(CsvTable *table, int header, int units, guint first)
{
    const Grid *grid = table->grid;
    g_autoptr(GArray) filled = filled_columns(grid, header >= 0 ? (guint)header : first);
    for (guint source = 0; source < filled->len; source++) {
        if (!g_array_index(filled, bool, source))
            continue;
        Column column = {source, g_strdup(header >= 0 ? grid_cell(grid, header, source) : "")};
        column.unit = heading_split_unit(column.header, &column.title);
        if (units >= 0 && !column.unit && cell_kind(grid_cell(grid, units, source)) == CELL_TEXT) {
            column.unit = g_strdup(grid_cell(grid, units, source));
            g_strstrip(g_strdelimit(column.unit, "()[]", ' '));
        }
        g_array_append_val(table->columns, column);
    }
}

/* Files that were joined end to end repeat their header. */
static bool repeats_header(const CsvTable *table, guint row)
{
    for (guint i = 0; i < table->columns->len; i++)
        if (strcmp(csv_table_text(table, row, i), csv_table_header(table, i)) != 0)
            return false;
    return table->has_header;
}

static bool keep_body(CsvTable *table, guint first, guint header_cells, GError **error)
{
    Grid *grid = table->grid;
    guint kept = 0;
    for (guint row = first; row < grid->rows->len; row++) {
        for (guint column = header_cells; column < grid_cells(grid, row); column++)
            if (*grid_cell(grid, row, column))
                return fail(error,
                            "%s:%u: this row has more cells than the header's %u; put quotation "
                            "marks around a cell that holds the separator",
                            table->name, grid_line(grid, row), header_cells);
        if (!repeats_header(table, row))
            g_array_index(grid->rows, GridRow, kept++) = g_array_index(grid->rows, GridRow, row);
    }
    g_array_set_size(grid->rows, kept);
    return kept || fail(error, "%s: the table has no rows of data", table->name);
}

static bool sums_column(const CsvTable *table, guint last, guint column)
{
    double total, value, sum = 0;
    if (!csv_table_number(table, last, column, &total, NULL))
        return false;
    for (guint row = 0; row < last; row++)
        sum += csv_table_number(table, row, column, &value, NULL) && !isnan(value) ? value : 0;
    return fabs(sum - total) < 0.005 * fabs(total);
}

/* A benchmark may be called "total" too, so the numbers must add up. */
static void drop_totals(CsvTable *table)
{
    guint last = csv_table_rows(table) - 1;
    if (last < 2 || !text_is_one_of(csv_table_text(table, last, 0),
                                    "total|total:|totals|grand total|sum|summe|gesamt"))
        return;
    for (guint column = 1; column < table->columns->len; column++) {
        if (sums_column(table, last, column)) {
            g_array_set_size(table->grid->rows, last);
            return;
        }
    }
}

static bool arrange(CsvTable *table, GError **error)
{
    const Grid *grid = table->grid;
    if (!grid->rows->len)
        return fail(error, "%s is empty", table->name);
    for (guint row = 0; row < grid->rows->len; row++)
        if (grid_cells(grid, row) > MOST_COLUMNS)
            return fail(error, "%s:%u: more than the limit of %d columns", table->name,
                        grid_line(grid, row), MOST_COLUMNS);
    guint first;
    int header = heading_find(grid, &first), units = -1;
    table->has_header = header >= 0;
    if (table->has_header && first < grid->rows->len && heading_is_units_row(grid, first))
        units = (int)first++;
    add_columns(table, header, units, first);
    if (!keep_body(table, first, header >= 0 ? grid_cells(grid, header) : G_MAXUINT, error))
        return false;
    for (guint i = 0; i < table->columns->len; i++)
        gather_evidence(table, column_at(table, i));
    drop_totals(table);
    return true;
}

CsvTable *csv_table_split(char *text, const char *name, GError **error)
{
    g_autoptr(CsvTable) table = g_new0(CsvTable, 1);
    table->name = g_strdup(name);
    table->columns = g_array_new(false, false, sizeof(Column));
    g_array_set_clear_func(table->columns, column_clear);
    if (g_str_has_prefix(text, TEXT_BYTE_ORDER_MARK))
        text += strlen(TEXT_BYTE_ORDER_MARK);
    table->grid = grid_parse(text, name, error);
    return table->grid && arrange(table, error) ? g_steal_pointer(&table) : NULL;
}

CsvTable *csv_table_parse(const char *text, size_t size, const char *name, GError **error)
{
    if (!text_check(text, size, name, error))
        return NULL;
    g_autofree char *copy = g_strndup(text, size);
    CsvTable *table = csv_table_split(copy, name, error);
    if (table)
        table->own_text = g_steal_pointer(&copy);
    return table;
}
