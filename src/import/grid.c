#include "import/grid.h"

#include "import/text.h"
#include <csv.h>
#include <string.h>

enum { ROWS_TO_GUESS_FROM = 200, MOST_NARROW_CELLS = 7 };

typedef struct {
    Grid *grid;
    GridRow row; /* the one being read */
    guint32 cells;
    guint32 used; /* of the text, by the cells so far */
    bool inside_row, row_has_content;
} Splitter;

void grid_free(Grid *grid)
{
    g_array_unref(grid->offsets);
    g_array_unref(grid->rows);
    g_free(grid);
}

static GridRow *row_at(const Grid *grid, guint row)
{
    return &g_array_index(grid->rows, GridRow, row);
}

guint grid_cells(const Grid *grid, guint row)
{
    const GridRow *found = row_at(grid, row);
    return found->cells ? found->cells : g_array_index(grid->offsets, guint32, found->start);
}

guint grid_line(const Grid *grid, guint row)
{
    return row_at(grid, row)->line;
}

const char *grid_cell(const Grid *grid, guint row, guint column)
{
    const GridRow *found = row_at(grid, row);
    if (column >= grid_cells(grid, row))
        return "";
    if (!found->cells)
        return grid->text + g_array_index(grid->offsets, guint32, found->start + 1 + column);
    const char *cell = grid->text + found->start;
    while (column--)
        cell += strlen(cell) + 1;
    return cell;
}

static void take_cell(void *cell, size_t size, void *data)
{
    Splitter *splitter = data;
    const char *text = cell;
    while (size && g_ascii_isspace(*text))
        text++, size--;
    while (size && g_ascii_isspace(text[size - 1]))
        size--;
    for (size_t i = 0; i < size && !splitter->row_has_content; i++)
        splitter->row_has_content = text[i] != '-' && text[i] != ':' && text[i] != '=';
    splitter->cells++;
    if (!splitter->grid->text)
        return;
    /* A cell and its NUL take no more room than it and its separator did. */
    *(char *)mempcpy(splitter->grid->text + splitter->used, size ? text : "", size) = 0;
    splitter->used += size + 1;
}

/* A narrow row's cells are found by walking along it, and a wide row's are listed. */
static void keep_row(Grid *grid, GridRow row, guint32 cells)
{
    if (cells <= MOST_NARROW_CELLS) {
        row.cells = cells;
    } else {
        guint32 offset = row.start;
        row.start = grid->offsets->len;
        g_array_append_val(grid->offsets, cells);
        for (guint i = 0; grid->text && i < cells; i++, offset += strlen(grid->text + offset) + 1)
            g_array_append_val(grid->offsets, offset);
    }
    g_array_append_val(grid->rows, row);
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    Splitter *splitter = data;
    if (splitter->row_has_content)
        keep_row(splitter->grid, splitter->row, splitter->cells);
    splitter->cells = 0;
    splitter->inside_row = splitter->row_has_content = false;
}

/* "#12" and "#N/A" are cells. */
static bool is_remark(const char *line)
{
    line += strspn(line, " \t");
    return strchr("\r\n", *line) || (line[0] == '#' && strchr(" #\t\r\n", line[1])) ||
           strncmp(line, "```", 3) == 0 || g_ascii_strncasecmp(line, "sep=", 4) == 0;
}

/* `unclosed_line` gets the line of a row whose quote never closes, or 0. The cells go to `cells`,
 * which may be `text` itself; if it is NULL, those of the first rows are only counted. */
static Grid *split(const char *text, char separator, char *cells, guint *unclosed_line)
{
    guint max_rows = cells ? G_MAXUINT : ROWS_TO_GUESS_FROM;
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){separator, cells, g_array_new(false, false, sizeof(guint32)),
                   g_array_new(false, false, sizeof(GridRow))};
    Splitter splitter = {grid};
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, separator);
    csv_set_blk_size(&parser, 1 << 20); /* libcsv grows its buffer by this much at a time */
    const char *end, *next;
    for (guint line = 1; *text && grid->rows->len < max_rows; text = next, line++) {
        next = text_next_line(text, &end);
        if (!splitter.inside_row) {
            if (is_remark(text))
                continue;
            splitter.row = (GridRow){splitter.used, line};
            splitter.inside_row = true;
        }
        csv_parse(&parser, text, end - text, take_cell, end_row, &splitter);
        csv_parse(&parser, "\n", 1, take_cell, end_row, &splitter);
    }
    csv_free(&parser);
    *unclosed_line = splitter.inside_row ? splitter.row.line : 0;
    return grid;
}

/* A score for how evenly `separator` cuts the first rows; 0 if it does not. */
static guint agreement(const char *text, char separator)
{
    guint unclosed, most = 0, split_rows = 0;
    g_autoptr(Grid) grid = split(text, separator, NULL, &unclosed);
    for (guint i = 0; i < grid->rows->len; i++) {
        guint cells = grid_cells(grid, i), alike = 0;
        for (guint j = i; j < grid->rows->len && cells > 1; j++)
            alike += grid_cells(grid, j) == cells;
        most = MAX(most, alike);
        split_rows += cells > 1;
    }
    /* A separator that occurs in the title or header alone separates nothing. */
    if (!split_rows || grid_cells(grid, grid->rows->len - 1) == 1)
        return 2 * split_rows > grid->rows->len ? most : 0;
    return most + split_rows;
}

/* The comma comes last, because it also occurs in numbers. */
static char guess_separator(const char *text)
{
    char best = '\t';
    guint best_agreement = 0;
    for (const char *candidate = "\t;|,"; *candidate; candidate++) {
        guint found = agreement(text, *candidate);
        if (found > best_agreement)
            best = *candidate, best_agreement = found;
    }
    return best;
}

static bool is_digits(const char *text)
{
    return *text && !text[strspn(text, "0123456789")];
}

/* The first row of a run to the end in which each looks like "12,5" or "12"; else the row count. */
static guint decimal_commas_from(const Grid *grid)
{
    guint row = grid->rows->len;
    for (; row > 0; row--) {
        guint cells = grid_cells(grid, row - 1);
        if (cells > 2 || !is_digits(grid_cell(grid, row - 1, 0)) ||
            (cells == 2 && !is_digits(grid_cell(grid, row - 1, 1))))
            break;
    }
    return row;
}

static bool counts_up(const Grid *grid, guint first)
{
    for (guint row = first; row < grid->rows->len; row++) {
        guint64 index = g_ascii_strtoull(grid_cell(grid, row, 0), NULL, 10);
        if (index != g_ascii_strtoull(grid_cell(grid, first, 0), NULL, 10) + row - first)
            return false;
    }
    return true;
}

/* Tells one column of numbers with decimal commas from two columns of whole numbers. */
static bool check_commas(const Grid *grid, const char *name, bool *one_column, GError **error)
{
    guint first = decimal_commas_from(grid);
    if (grid->separator != ',' || first == grid->rows->len || counts_up(grid, first))
        return true;
    if (first == 0)
        return fail(error,
                    "%s:%u: this may be one column with decimal commas or two columns; add a "
                    "header row to settle it",
                    name, grid_line(grid, 0));
    *one_column = true;
    for (guint row = 0; row < first; row++)
        *one_column &= grid_cells(grid, row) == 1;
    return true;
}

/* Makes one cell again of each row's two, which lie side by side. */
static void join_decimals(Grid *grid)
{
    for (guint i = 0; i < grid->rows->len; i++) {
        GridRow *row = row_at(grid, i);
        if (row->cells == 2)
            *strchr(grid->text + row->start, 0) = ',';
        row->cells = 1;
    }
    grid->separator = ';';
}

Grid *grid_parse(char *text, const char *name, GError **error)
{
    guint unclosed;
    g_autoptr(Grid) grid = split(text, guess_separator(text), text, &unclosed);
    if (unclosed) {
        (void)fail(error, "%s:%u: a quotation mark in this row is never closed", name, unclosed);
        return NULL;
    }
    bool one_column = false;
    if (!check_commas(grid, name, &one_column, error))
        return NULL;
    if (one_column)
        join_decimals(grid);
    return g_steal_pointer(&grid);
}
