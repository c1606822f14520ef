/* Loops against the lines in which code is fetched. */
#include "explain/code.h"

#include <inttypes.h>

static void add_lines_cell(Table *table, const Loop *before, const Loop *after, guint line_size)
{
    guint a = loop_lines(before, line_size), b = loop_lines(after, line_size);
    if (a == b)
        table_cell(table, TONE_QUIET, "%u", a);
    else
        table_cell(table, b > a ? TONE_BAD : TONE_GOOD, "%u → %u", a, b);
}

Table *loop_table(Report *report)
{
    return report_table(report, "lrrrr", "Loop", "Bytes", "Offset in 64", "32-byte lines",
                        "64-byte lines");
}

void loop_table_add(Table *table, const FunctionPair *pair, const Loop *before, const Loop *after)
{
    g_autofree char *name = function_brief_name(function_pair_namesake(pair));
    table_cell(table, TONE_PLAIN, "`%s+%" PRIx64 "`", name,
               after->address - pair->sides[1]->address);
    table_cell(table, TONE_PLAIN, "%" PRIu64, after->size);
    table_cell(table, TONE_PLAIN, "%" PRIu64 " → %" PRIu64, before->address % 64,
               after->address % 64);
    add_lines_cell(table, before, after, 32);
    add_lines_cell(table, before, after, 64);
}

bool explain_loops(Report *report, const FunctionPair *pair)
{
    enum { MOST_LOOPS = 12 };
    g_autoptr(GArray) before = function_loops(pair->sides[0]),
                      after = function_loops(pair->sides[1]);
    Table *table = NULL;
    guint count = MIN(before->len, after->len), shown = 0;
    /* Those that lie differently come first. */
    for (guint i = 0; count && i < 2 * count && shown < MOST_LOOPS; i++) {
        const Loop *a = &g_array_index(before, Loop, i % count),
                   *b = &g_array_index(after, Loop, i % count);
        if (!b->innermost || loops_lie_differently(a, b) != (i < count))
            continue;
        if (!shown++)
            table = loop_table(report);
        loop_table_add(table, pair, a, b);
    }
    return shown > 0;
}
