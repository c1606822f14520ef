#include "explain/diff.h"

#include "binary/loops.h"
#include <inttypes.h>

enum { MOST_LISTED = 20, MOST_SHOWN = 3, ROWS_IN_SUMMARY = 40, MOST_LOOP_ROWS = 10 };

static const Function *either(const FunctionPair *pair)
{
    return pair->sides[pair->sides[1] != NULL];
}

static uint64_t growth(const FunctionPair *pair)
{
    uint64_t before = pair->sides[0] ? pair->sides[0]->size : 0;
    uint64_t after = pair->sides[1] ? pair->sides[1]->size : 0;
    return MAX(before, after) - MIN(before, after);
}

static int by_interest(const void *left, const void *right)
{
    const FunctionPair *a = *(FunctionPair *const *)left, *b = *(FunctionPair *const *)right;
    if (a->change != b->change)
        return (int)b->change - (int)a->change;
    if (a->status != b->status)
        return (int)a->status - (int)b->status;
    if (!either(a)->symbol != !either(b)->symbol)
        return either(a)->symbol ? -1 : 1;
    return (growth(a) < growth(b)) - (growth(a) > growth(b));
}

static void explain_answer(Report *report, BinaryDiff *diff)
{
    guint total = binary_diff_size(diff), unsure = 0;
    g_autoptr(GString) counts = g_string_new(NULL);
    static const FunctionStatus order[] = {FUNCTION_CHANGED, FUNCTION_ADDED, FUNCTION_REMOVED,
                                           FUNCTION_MOVED, FUNCTION_IDENTICAL};
    for (guint i = 0; i < total; i++)
        unsure += binary_diff_at(diff, i)->change == CHANGE_UNSURE;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        guint count = binary_diff_count(diff, order[i]);
        if (count)
            g_string_append_printf(counts, "%s%u %s", counts->len ? ", " : "", count,
                                   function_status_name(order[i]));
        if (order[i] == FUNCTION_CHANGED && unsure)
            g_string_append_printf(counts, " (%u unsure)", unsure);
    }
    const GArray *data = binary_diff_data(diff);
    guint differing = total - binary_diff_count(diff, FUNCTION_MOVED) -
                      binary_diff_count(diff, FUNCTION_IDENTICAL);
    bool data_differs = data->len && !g_array_index(data, Difference, 0).unsure;
    const char *answer = differing > unsure          ? "The code differs"
                         : differing && data_differs ? "The data differs, and the code may"
                         : differing                 ? "The code may differ"
                         : data_differs ? "The data differs, though no function changed"
                         : data->len    ? "The data may differ, though no function changed"
                                        : "The code and its data are the same";
    json_set_text(report->document, "answer",
                  differing > unsure || data_differs ? "different"
                  : differing || data->len           ? "unsure"
                                                     : "same");
    Tone tone = differing || data->len ? TONE_WARNING : TONE_GOOD;
    if (total)
        report_answer(report, tone, "%s. Of %u function%s: %s.", answer, total, plural(total),
                      counts->str);
    else
        report_answer(report, tone, "%s. Neither file holds a function.", answer);
}

/* A static function goes with its file, which tells it from others of that name. */
static void add_name_cell(Table *table, const FunctionPair *pair)
{
    const char *file = either(pair)->file;
    g_autofree char *name = function_brief_name(function_pair_namesake(pair));
    table_cell(table, TONE_PLAIN, "`%s`%s%s", name, file ? " in " : "", file ? file : "");
}

static void list_functions(Report *report, const GPtrArray *pairs, guint most)
{
    Table *table =
        report_table(report, "llrrl", "Function", "Status", "OLD bytes", "NEW bytes", "Why");
    for (guint i = 0; i < MIN(pairs->len, most); i++) {
        const FunctionPair *pair = pairs->pdata[i];
        add_name_cell(table, pair);
        table_cell(table, pair->status == FUNCTION_MOVED ? TONE_QUIET : TONE_WARNING, "%s",
                   function_status_name(pair->status));
        for (guint side = 0; side < 2; side++)
            if (pair->sides[side])
                table_cell(table, TONE_PLAIN, "%" PRIu64, pair->sides[side]->size);
            else
                table_cell(table, TONE_QUIET, "-");
        table_cell(table, TONE_PLAIN, "%s", change_phrase(pair->change));
    }
    if (pairs->len > most)
        report_text(report, "And %u more. `--all` lists them, and `--show NAME` shows one.",
                    pairs->len - most);
}

typedef struct {
    const FunctionPair *pair;
    Loop loops[2];
} MovedLoop;

/* A line more or less matters most to the shortest loops. */
static int by_loop_size(const void *left, const void *right)
{
    const MovedLoop *a = left, *b = right;
    guint x = loop_lines(&a->loops[0], 64) == loop_lines(&a->loops[1], 64);
    guint y = loop_lines(&b->loops[0], 64) == loop_lines(&b->loops[1], 64);
    return x != y ? (int)x - (int)y : (int)a->loops[1].size - (int)b->loops[1].size;
}

static GArray *moved_loops(const BinaryDiff *diff)
{
    GArray *found = g_array_new(false, false, sizeof(MovedLoop));
    for (guint i = 0; i < binary_diff_size(diff); i++) {
        const FunctionPair *pair = binary_diff_at(diff, i);
        if (pair->status != FUNCTION_MOVED)
            continue;
        g_autoptr(GArray) before = function_loops(pair->sides[0]);
        g_autoptr(GArray) after =
            before->len ? function_loops(pair->sides[1]) : g_array_ref(before);
        for (guint k = 0; k < MIN(before->len, after->len); k++) {
            MovedLoop moved = {pair,
                               {g_array_index(before, Loop, k), g_array_index(after, Loop, k)}};
            if (moved.loops[1].innermost && loops_lie_differently(&moved.loops[0], &moved.loops[1]))
                g_array_append_val(found, moved);
        }
    }
    g_array_sort(found, by_loop_size);
    return found;
}

static void explain_moved_loops(Report *report, const BinaryDiff *diff, guint most)
{
    g_autoptr(GArray) loops = moved_loops(diff);
    if (loops->len == 0) {
        report_text(
            report,
            "No inner loop of a moved function touches more or fewer 32- or 64-byte lines.");
        return;
    }
    report_heading(report, "Moved loops");
    report_text(report, "%u inner loop%s now touch%s more or fewer lines%s", loops->len,
                plural(loops->len), loops->len == 1 ? "es" : "",
                loops->len > most ? ". The shortest, which feel it most:" : ":");
    Table *table = loop_table(report);
    for (guint i = 0; i < MIN(loops->len, most); i++) {
        const MovedLoop *moved = &g_array_index(loops, MovedLoop, i);
        loop_table_add(table, moved->pair, &moved->loops[0], &moved->loops[1]);
    }
}

static void note_stripped(Report *report, const BinaryDiff *diff)
{
    const Binary *before = binary_diff_side(diff, 0), *after = binary_diff_side(diff, 1);
    bool old_named = binary_has_symbols(before), new_named = binary_has_symbols(after);
    if (!old_named || !new_named)
        report_note(
            report,
            "%s stripped, so functions come from the unwind table and nameless ones "
            "are paired by their code and callers. `--debug-dir` names a folder of debug files.",
            old_named   ? "NEW is"
            : new_named ? "OLD is"
                        : "Both files are");
}

void explain_diff(Report *report, BinaryDiff *diff, DiffDetail detail)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    json_ensure_array(report->document, "functions");
    for (guint i = 0; i < binary_diff_size(diff); i++) {
        const FunctionPair *pair = binary_diff_at(diff, i);
        document_add_function(report, pair);
        if (pair->status >= (detail.all ? FUNCTION_MOVED : FUNCTION_CHANGED))
            g_ptr_array_add(listed, (void *)pair);
    }
    g_ptr_array_sort(listed, by_interest);
    explain_answer(report, diff);
    if (listed->len)
        list_functions(report, listed, detail.all ? G_MAXUINT : MOST_LISTED);
    explain_data(report, diff, detail.all ? G_MAXUINT : MOST_LISTED);

    /* Among many changes, the code of the first few would tell nothing. */
    bool few = binary_diff_count(diff, FUNCTION_CHANGED) <= MOST_LISTED;
    for (guint i = 0; few && i < MIN(listed->len, MOST_SHOWN); i++) {
        const FunctionPair *pair = listed->pdata[i];
        if (pair->change && pair->change != CHANGE_COLD_PART && pair->change != CHANGE_HANDLERS)
            explain_code(
                report, diff, pair,
                (CodeView){.max_rows = detail.whole ? 0 : ROWS_IN_SUMMARY, .whole = detail.whole});
    }
    if (binary_diff_count(diff, FUNCTION_MOVED) && (few || detail.all))
        explain_moved_loops(report, diff, detail.all ? G_MAXUINT : MOST_LOOP_ROWS);
    note_stripped(report, diff);
}

static void explain_status(Report *report, const FunctionPair *pair)
{
    const char *name = function_pair_name(pair);
    const char *old_name =
        pair->sides[0] && pair->sides[0]->symbol ? function_name(pair->sides[0]) : name;
    bool renamed = !g_str_equal(name, old_name);
    g_autofree char *subject =
        renamed ? g_strdup_printf("`%s` and `%s`", old_name, name) : g_strdup_printf("`%s`", name);
    if (pair->status >= FUNCTION_ADDED)
        report_answer(report, TONE_WARNING, "%s was %s.", subject,
                      function_status_name(pair->status));
    else if (pair->change == CHANGE_UNSURE)
        report_answer(report, TONE_WARNING,
                      "%s may differ. No change was found, but not all of the code and of what it "
                      "refers to could be checked.",
                      subject);
    else if (pair->change)
        report_answer(report, TONE_WARNING, "%s %s: %s.", subject, renamed ? "differ" : "changed",
                      change_phrase(pair->change));
    else
        report_answer(
            report, TONE_GOOD, "%s %s the same code, %s.", subject, renamed ? "have" : "has",
            pair->status == FUNCTION_MOVED ? "at other addresses" : "at the same address");
}

void explain_function_pair(Report *report, BinaryDiff *diff, const FunctionPair *pair,
                           DiffDetail detail)
{
    json_object *entry = document_add_function(report, pair);
    if (pair->sides[0] && !g_str_equal(function_name(pair->sides[0]), function_pair_name(pair)))
        json_set_text(entry, "old_name", function_name(pair->sides[0]));
    explain_status(report, pair);
    explain_code(report, diff, pair, (CodeView){.whole = detail.whole});
    if (pair->status == FUNCTION_MOVED)
        explain_loops(report, pair);
}
