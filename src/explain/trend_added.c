#include "explain/trend.h"

#include "report/prose.h"

void explain_history_added(Report *report, const History *history, const char *path,
                           HistoryAdded counts)
{
    guint series = history->series->len, commits = history->commits->len;
    g_autofree char *where =
        commits == 1 ? prose_printf("`%s`", ((const Commit *)history->commits->pdata[0])->id)
                     : g_strdup_printf("%u commits", commits);
    g_autofree char *known = g_strdup_printf(" %" G_GUINT64_FORMAT " %s already there.",
                                             counts.known, counts.known == 1 ? "was" : "were");
    report_answer(report, TONE_PLAIN,
                  "Added %" G_GUINT64_FORMAT " value%s of %u benchmark%s at %s to `%s`.%s",
                  counts.added, plural(counts.added), series, plural(series), where, path,
                  counts.known ? known : "");
    json_set_integer(report->document, "added", (gint64)counts.added);
    json_set_integer(report->document, "already_stored", (gint64)counts.known);
}
