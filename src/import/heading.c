#include "import/heading.h"

#include "import/benchmark.h"
#include "import/numeral.h"
#include "import/text.h"
#include <string.h>

enum { HEADER_WITHIN = 40, SAMPLED_ROWS = 500 };

#define KEY_HEADERS "name|benchmark|test|command|commit|revision|date|iteration"

static bool is_unit(const char *text)
{
    /* measure_from_unit() would take "5-min" for a Go unit. */
    return *text && strlen(text) < 32 && !strpbrk(text, "0123456789-") &&
           !text_is_one_of(text, "score") && !measure_from_unit(text).undirected;
}

CellKind cell_kind(const char *text)
{
    Numeral numeral;
    if (numeral_read(text, &numeral)) {
        /* A short commit hash may end in "b". */
        bool unit = is_unit(numeral.rest) && strcmp(numeral.rest, "b") != 0;
        return !*numeral.rest || unit ? CELL_NUMBER : CELL_TEXT;
    }
    return text_is_one_of(text, "|na|n/a|#n/a|nan|null|none|-|\u2013|\u2014|?") ? CELL_MISSING
                                                                                : CELL_TEXT;
}

bool heading_column_is_numeric(const Grid *grid, guint first, guint column)
{
    guint counts[3] = {0};
    for (guint row = first; row < grid->rows->len; row++) {
        counts[cell_kind(grid_cell(grid, row, column))]++;
        if (counts[CELL_NUMBER] + counts[CELL_TEXT] == SAMPLED_ROWS)
            break;
    }
    return counts[CELL_NUMBER] > counts[CELL_TEXT];
}

typedef struct {
    guint numbers, words;
    bool keyed;      /* it holds a word that heads columns */
    bool has_digits; /* or a spreadsheet's error: it may be a row of data with a bad cell */
} Profile;

static Profile profile_of(const Grid *grid, guint row)
{
    Profile profile = {0};
    for (guint column = 0; column < grid_cells(grid, row); column++) {
        const char *text = grid_cell(grid, row, column);
        CellKind kind = cell_kind(text);
        profile.numbers += kind == CELL_NUMBER;
        profile.words += kind == CELL_TEXT;
        profile.keyed |= text_is_one_of(text, KEY_HEADERS);
        profile.has_digits |= strpbrk(text, "0123456789#") || (*text && kind == CELL_MISSING) ||
                              text_is_one_of(text, "inf|infinity") || !g_str_is_ascii(text);
    }
    return profile;
}

bool heading_is_units_row(const Grid *grid, guint row)
{
    guint units = 0;
    for (guint column = 0; column < grid_cells(grid, row); column++) {
        g_autofree char *text = g_strdup(grid_cell(grid, row, column));
        g_strstrip(g_strdelimit(text, "()[]", ' '));
        if (is_unit(text))
            units++;
        else if (cell_kind(text) != CELL_MISSING)
            return false;
    }
    return units > 0;
}

/* Titles and export details are narrower than the header, or at least lack its key words. */
static bool beats(Profile later, Profile earlier)
{
    guint width = later.numbers + later.words, earlier_width = earlier.numbers + earlier.words;
    if (width != earlier_width)
        return width > earlier_width;
    if (later.keyed != earlier.keyed)
        return later.keyed && (!later.numbers || earlier.numbers);
    return !later.has_digits && (!earlier.keyed || earlier.numbers);
}

int heading_find(const Grid *grid, guint *first_data)
{
    guint rows = MIN(grid->rows->len, HEADER_WITHIN), data_row = G_MAXUINT;
    Profile last = profile_of(grid, grid->rows->len - 1), best = {0};
    guint usual_width = last.numbers + last.words;
    int header = -1;
    for (guint row = 0; row < rows; row++) {
        Profile profile = profile_of(grid, row);
        guint width = profile.numbers + profile.words;
        bool in_body = data_row != G_MAXUINT;
        bool candidate = in_body ? header < 0 && profile.keyed && !profile.numbers
                                 : profile.keyed || !profile.numbers;
        if (candidate && (header < 0 || !heading_is_units_row(grid, row)) && beats(profile, best))
            header = (int)row, best = profile;
        else if (!in_body && profile.numbers && width >= usual_width)
            data_row = row;
        /* A lone title above a table without a header. */
        if (row == data_row && header >= 0 && best.words == 1 && width > 1 &&
            *grid_cell(grid, header, 0))
            header = -1, best = (Profile){0};
    }
    *first_data = header >= 0 ? (guint)header + 1 : data_row == G_MAXUINT ? 0 : data_row;
    return header;
}

/* "ops per sec" and "ops_per_sec" become "ops/sec". */
static char *spell_rates(const char *header)
{
    g_autofree char *valid = g_utf8_make_valid(header, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
    GString *text = g_string_new(normal);
    for (const char *const *per = (const char *const[]){" per ", " Per ", "_per_", "_PER_", NULL};
         *per; per++)
        g_string_replace(text, *per, "/", 0);
    return g_string_free(text, false);
}

char *heading_split_unit(const char *header, char **title)
{
    g_autofree char *text = spell_rates(header);
    size_t size = strlen(text), start = size;
    bool bracketed = size && strchr(")]", text[size - 1]);
    if (bracketed)
        text[--start] = 0;
    while (start > 0 && !strchr(bracketed ? "([" : " _-", text[start - 1]))
        start--;
    const char *unit = g_strstrip(text + start);
    /* Outside brackets these are more often a minimum, a variant's letter, or the metric itself. */
    bool doubtful = !bracketed && (text_is_one_of(unit, "min|m|h|b") ||
                                   (start > 0 && measure_from_unit(unit).unit == UNIT_COUNT &&
                                    !measure_from_unit(unit).per_second));
    if (!is_unit(unit) || doubtful) {
        *title = g_strdup(header);
        return NULL;
    }
    *title = start > 1 ? g_strstrip(g_strndup(text, start - 1)) : g_strdup(header);
    return g_strdup(unit);
}

char *heading_key(const char *header)
{
    GString *key = g_string_new(NULL);
    for (; *header; header++)
        if (!strchr(" _-", *header))
            g_string_append_c(key, g_ascii_tolower(*header));
    return g_string_free(key, false);
}

const char *heading_implied_unit(const char *title)
{
    /* Not after an underscore: "compute_score" is a function that was timed. */
    const char *space = strrchr(title, ' '), *word = space ? space + 1 : title;
    if (text_is_one_of(word, "throughput|bandwidth|speed"))
        return "ops/s";
    return text_is_one_of(word, "score|speedup") ? "score" : NULL;
}
