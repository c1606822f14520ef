/* The commands that narrow each regression down to a commit. */
#include "explain/trend.h"

#include "base/shell.h"

#define MOST_NAMES 3

typedef struct {
    char *command;
    GString *names;
    guint count;
} Bisect;

static void bisect_free(void *data)
{
    Bisect *bisect = data;
    g_free(bisect->command);
    g_string_free(bisect->names, true);
    g_free(bisect);
}

/* NULL unless both ends have names that git could know. */
static char *command_for(const Trend *trend, const Change *change, const TrendView *view)
{
    const char *ends[] = {trend->commits[change->earliest - 1]->id,
                          trend->commits[change->latest]->id};
    for (guint i = 0; i < 2; i++)
        if (!ends[i] || trend->commits[0]->named_by_date || *ends[i] == '-' ||
            strpbrk(ends[i], " :\n"))
            return NULL;
    bool memory = g_str_equal(trend->series->measure.metric, "memory");
    g_autofree char *build = shell_quote(view->build ? view->build : "BUILD");
    g_autofree char *run = shell_quote(view->run ? view->run : "RUN");
    g_autofree char *good = shell_quote(ends[0]), *bad = shell_quote(ends[1]);
    return g_strdup_printf("whyslower bisect%s --build %s --run %s %s %s",
                           memory ? " --metric memory" : "", build, run, good, bad);
}

/* Benchmarks that regressed over the same commits share one command. */
static void add_bisect(GPtrArray *bisects, GHashTable *by_command, char *command,
                       const TrendEntry *entry, const Change *change)
{
    Bisect *bisect = g_hash_table_lookup(by_command, command);
    if (bisect) {
        g_free(command);
    } else {
        bisect = g_new(Bisect, 1);
        *bisect = (Bisect){command, g_string_new(NULL)};
        g_ptr_array_add(bisects, bisect);
        g_hash_table_insert(by_command, command, bisect);
    }
    if (bisect->count++ < MOST_NAMES)
        g_string_append_printf(bisect->names, "%s%s %s%s", bisect->count > 1 ? ", " : "",
                               entry->label, change_size_label(change).text,
                               change->undone ? " (since undone)" : "");
}

void explain_bisects(Report *report, const TrendEntry *entries, guint count, const TrendView *view)
{
    g_autoptr(GPtrArray) bisects = g_ptr_array_new_with_free_func(bisect_free);
    g_autoptr(GHashTable) by_command = g_hash_table_new(g_str_hash, g_str_equal);
    for (const TrendEntry *entry = entries; entry < entries + count; entry++)
        for (guint i = entry->first_change; i < entry->trend->changes->len; i++) {
            const Change *change = trend_change(entry->trend, i);
            char *command = change->worse && !change->provisional
                                ? command_for(entry->trend, change, view)
                                : NULL;
            if (command)
                add_bisect(bisects, by_command, command, entry, change);
        }
    if (bisects->len == 0)
        return;

    g_autoptr(GString) script = g_string_new(NULL);
    for (guint i = 0; i < bisects->len; i++) {
        Bisect *bisect = bisects->pdata[i];
        if (bisect->count > MOST_NAMES)
            g_string_append_printf(bisect->names, " and %u more", bisect->count - MOST_NAMES);
        /* A line break in a name would end the comment, and make the rest a command. */
        g_string_append_printf(script, "%s# %s\n%s", i ? "\n" : "",
                               g_strdelimit(bisect->names->str, "\r\n", ' '), bisect->command);
    }
    report_heading(report, "Find the commit%s", plural(bisects->len));
    report_verbatim(report, "%s", script->str);
    if (!view->build || !view->run)
        report_text(report, "Give `--build` and `--run` to have these filled in.")->tone =
            TONE_QUIET;
}
