#include "explain/code.h"

#include "base/files.h"
#include "binary/listing.h"
#include <inttypes.h>
#include <sys/stat.h>

enum { CONTEXT_ROWS = 3, REMEMBERED_LINES = 8, LARGEST_SOURCE = 64 << 20 };

typedef struct {
    double heat[2];
    bool shown;
} RowState;

typedef struct {
    const FunctionPair *pair;
    const GArray *rows;
    RowState *states;
    GHashTable *sources; /* a path to its lines */
    GHashTable *seen[2]; /* the source lines shown since the last gap */
} Shower;

static const ListingRow *row_at(const Shower *shower, guint index)
{
    return &g_array_index(shower->rows, ListingRow, index);
}

static bool spread_heat(Shower *shower, guint side, const GArray *heat)
{
    const Function *function = shower->pair->sides[side];
    if (!function || !heat)
        return false;
    g_autofree double *by_byte = g_new0(double, function->size);
    double total = 0;
    for (guint i = 0; i < heat->len; i++) {
        const Heat *sample = &g_array_index(heat, Heat, i);
        if (sample->address - function->address < function->size) {
            by_byte[sample->address - function->address] += sample->weight;
            total += sample->weight;
        }
    }
    for (guint i = 0; total > 0 && i < shower->rows->len; i++) {
        const Line *line = &row_at(shower, i)->sides[side];
        for (uint64_t k = 0; k < line->size; k++)
            shower->states[i].heat[side] += by_byte[line->address - function->address + k] / total;
    }
    return total > 0;
}

static guint show_around(Shower *shower, guint index, guint budget)
{
    guint added = 0, end = MIN(index + CONTEXT_ROWS + 1, shower->rows->len);
    for (guint i = index - MIN(index, CONTEXT_ROWS); i < end && added < budget; i++) {
        added += !shower->states[i].shown;
        shower->states[i].shown = true;
    }
    return added;
}

static void choose_hot_rows(Shower *shower, guint budget)
{
    const double least_heat = 0.01;
    while (budget > CONTEXT_ROWS) {
        guint hottest = G_MAXUINT;
        double most = least_heat;
        for (guint i = 0; i < shower->rows->len; i++) {
            const RowState *state = &shower->states[i];
            double heat =
                MAX(state->heat[0], state->heat[1]) * (row_at(shower, i)->changed ? 2 : 1);
            if (!state->shown && heat > most) {
                most = heat;
                hottest = i;
            }
        }
        if (hottest == G_MAXUINT)
            return;
        budget -= show_around(shower, hottest, budget);
    }
}

static guint count_shown(const Shower *shower)
{
    guint count = 0;
    for (guint i = 0; i < shower->rows->len; i++)
        count += shower->states[i].shown;
    return count;
}

static void choose_rows(Shower *shower, CodeView view)
{
    guint budget = view.max_rows ? view.max_rows : G_MAXUINT;
    bool hot = spread_heat(shower, 0, view.heat[0]);
    hot |= spread_heat(shower, 1, view.heat[1]);
    /* The changes get a share of the rows even if they are not where the samples fell. */
    if (hot && !view.whole)
        choose_hot_rows(shower, budget - (shower->pair->change ? budget / 4 : 0));
    guint left = budget - count_shown(shower);
    for (guint i = 0; !view.whole && i < shower->rows->len; i++)
        if (row_at(shower, i)->changed && left > CONTEXT_ROWS)
            left -= show_around(shower, i, left);
    if (left == budget)
        for (guint i = 0; i < MIN(budget, shower->rows->len); i++)
            shower->states[i].shown = true;
}

static GPtrArray *read_lines(const char *path)
{
    struct stat status;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    bool regular = stat(path, &status) == 0 && S_ISREG(status.st_mode);
    g_autoptr(GBytes) bytes = regular ? file_read(path, LARGEST_SOURCE, NULL) : NULL;
    for (const char *text = bytes ? g_bytes_get_data(bytes, NULL) : NULL; text && *text;) {
        size_t length = strcspn(text, "\n");
        g_ptr_array_add(lines, g_strstrip(g_utf8_make_valid(text, (gssize)length)));
        text += length + (text[length] != 0);
    }
    return lines;
}

/* The source line of an instruction, unless it was shown just above. */
static const char *new_source(Shower *shower, guint side, const Line *line)
{
    const char *path;
    int number;
    if (!line->text ||
        !binary_source_line(shower->pair->sides[side]->binary, line->address, &path, &number))
        return NULL;
    GPtrArray *lines = g_hash_table_lookup(shower->sources, path);
    if (!lines)
        g_hash_table_insert(shower->sources, (char *)path, lines = read_lines(path));
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *text = g_strchomp(
        g_strdup_printf("%s:%d  %s", file, number,
                        (guint)number <= lines->len ? (char *)lines->pdata[number - 1] : ""));
    if (g_hash_table_contains(shower->seen[side], text))
        return NULL;
    if (g_hash_table_size(shower->seen[side]) == REMEMBERED_LINES)
        g_hash_table_remove_all(shower->seen[side]);
    g_hash_table_add(shower->seen[side], text);
    return g_steal_pointer(&text);
}

static void add_row(Shower *shower, SideBySide *block, guint index)
{
    const ListingRow *row = row_at(shower, index);
    const char *left = new_source(shower, 0, &row->sides[0]),
               *right = new_source(shower, 1, &row->sides[1]);
    if (left || right)
        side_by_side_add(block, ROW_SOURCE, left, right);
    char *texts[2] = {0};
    for (guint side = 0; side < 2; side++)
        if (row->sides[side].text)
            texts[side] = g_strdup_printf(
                "%4" PRIx64 "  %s", row->sides[side].address - shower->pair->sides[side]->address,
                row->sides[side].text);
    DiffRow *added =
        side_by_side_add(block, row->changed ? ROW_CHANGED : ROW_SAME, texts[0], texts[1]);
    for (guint side = 0; side < 2; side++) {
        added->heat[side] = shower->states[index].heat[side];
        g_free(texts[side]);
    }
}

/* Returns the row after the gap. */
static guint add_gap(Shower *shower, SideBySide *block, guint first)
{
    guint end = first, changed = 0;
    for (; end < shower->rows->len && !shower->states[end].shown; end++)
        changed += row_at(shower, end)->changed;
    if (end == first + 1) {
        add_row(shower, block, first);
        return end;
    }
    g_autofree char *text = changed ? g_strdup_printf("… %u more, %u changed", end - first, changed)
                                    : g_strdup_printf("… %u unchanged", end - first);
    side_by_side_add(block, ROW_GAP, text, text);
    g_hash_table_remove_all(shower->seen[0]);
    g_hash_table_remove_all(shower->seen[1]);
    return end;
}

static char *column_title(const FunctionPair *pair, guint side, const char *label)
{
    const Function *function = pair->sides[side];
    label = label ? label : side ? "NEW" : "OLD";
    if (!function)
        return g_strdup_printf("%s: no such function", label);
    return g_strdup_printf("%s: %s at 0x%" PRIx64, label, function_name(function),
                           function_shown_address(function));
}

void explain_code(Report *report, BinaryDiff *diff, const FunctionPair *pair, CodeView view)
{
    g_autoptr(GArray) rows = listing_new(diff, pair);
    g_autofree RowState *states = g_new0(RowState, rows->len + 1);
    g_autoptr(GHashTable) sources =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    Shower shower = {pair, rows, states, sources};
    for (guint side = 0; side < 2; side++)
        shower.seen[side] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    choose_rows(&shower, view);

    g_autofree char *left = column_title(pair, 0, view.labels[0]);
    g_autofree char *right = column_title(pair, 1, view.labels[1]);
    SideBySide *block = report_side_by_side(report, left, right);
    for (guint i = 0; i < rows->len;) {
        if (states[i].shown)
            add_row(&shower, block, i++);
        else
            i = add_gap(&shower, block, i);
    }
    g_hash_table_unref(shower.seen[0]);
    g_hash_table_unref(shower.seen[1]);
}

const char *change_phrase(Change change)
{
    static const char *const phrases[] = {
        [CHANGE_NONE] = "",
        [CHANGE_UNSURE] = "unsure: it could not be shown to be the same",
        [CHANGE_COLD_PART] = "its cold part differs",
        [CHANGE_HANDLERS] = "its exception table differs",
        [CHANGE_DATA] = "constants differ",
        [CHANGE_TARGET] = "uses another function or variable",
        [CHANGE_INSTRUCTIONS] = "instructions differ",
    };
    return phrases[change];
}

json_object *document_add_function(Report *report, const FunctionPair *pair)
{
    static const char *const changes[] = {NULL,        "unsure",  "cold-part",   "exceptions",
                                          "constants", "targets", "instructions"};
    json_object *entry = json_append_object(report->document, "functions");
    json_set_text(entry, "name", function_pair_name(pair));
    json_set_text(entry, "status", function_status_name(pair->status));
    if (pair->change)
        json_set_text(entry, "change", changes[pair->change]);
    const Function *function = pair->sides[pair->sides[1] != NULL];
    if (function->symbol && !g_str_equal(function->symbol, function_name(function)))
        json_set_text(entry, "symbol", function->symbol);
    if (function->file)
        json_set_text(entry, "file", function->file);
    return entry;
}
