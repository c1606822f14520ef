/* The Settings of a factor search as words, a table and JSON. */
#include "explain/factors.h"

#include "explain/search.h"
#include "explain/verdict.h"
#include <math.h>

/* More factors than this are listed in one column, and more names than this are not listed. */
enum { MOST_COLUMNS = 6, MOST_NAMES = 4, MOST_ROWS = 24 };

/* The factors that are on, or with `on` false the others, as "a, b and c". */
static char *list_factors(const FactorSearch *search, const FactorNames *names,
                          const Setting *setting, bool on)
{
    GString *text = g_string_new(NULL);
    guint left = on ? setting->active : search->design.count - setting->active;
    for (guint i = 0; i < search->design.count; i++) {
        if ((setting->values[i] != 0) != on)
            continue;
        g_string_append_printf(text, names->values ? "%s" : "`%s`", names->names[i]);
        if (on && names->values && search->design.sizes[i] > 2)
            g_string_append_printf(text, "=%s", names->values[i][setting->values[i]]);
        left--;
        g_string_append(text, left > 1 ? ", " : left ? " and " : "");
    }
    return g_string_free(text, false);
}

char *setting_describe(const FactorSearch *search, const FactorNames *names, const Setting *setting)
{
    return list_factors(search, names, setting, true);
}

static bool has_columns(const FactorSearch *search, const FactorNames *names)
{
    return names->values && search->design.count <= MOST_COLUMNS;
}

static char *summarise_setting(const FactorSearch *search, const FactorNames *names,
                               const Setting *setting)
{
    guint count = search->design.count, off = count - setting->active;
    if (!setting->active)
        return g_strdup("none");
    if (!off && count > 1)
        return g_strdup_printf("all %u", count);
    if (setting->active <= MOST_NAMES || setting->active <= off)
        return list_factors(search, names, setting, true);
    g_autofree char *others = list_factors(search, names, setting, false);
    return g_strconcat("all but ", others, NULL);
}

static void add_setting_cells(Table *table, const FactorSearch *search, const FactorNames *names,
                              const Setting *setting)
{
    if (!has_columns(search, names)) {
        g_autofree char *summary = summarise_setting(search, names, setting);
        table_prose(table, TONE_PLAIN, summary);
        return;
    }
    for (guint i = 0; i < search->design.count; i++) {
        const char *value = names->values[i][setting->values[i]];
        table_cell(table, setting->values[i] ? TONE_PLAIN : TONE_QUIET, "%s", *value ? value : "-");
    }
}

/* Only a test earns a verdict's word. */
static const char *outcome_of(const FactorSearch *search, const Setting *setting)
{
    const Verdict *verdict = setting->test ? &setting->test->verdicts[1] : NULL;
    bool slower = search->question.direction > 0;
    if (setting_failure(setting))
        return "does not build or run";
    if (verdict && verdict->word != VERDICT_INCONCLUSIVE)
        return verdict_word_name(verdict->word);
    if (setting->holds)
        return slower ? "looks slower" : "looks faster";
    if (search->design.between_sides)
        return "not enough";
    return "no slowdown seen";
}

static void add_result_cells(Table *table, const FactorSearch *search, const Setting *setting)
{
    const Match *match = trials_match(search->trials, setting->before, setting->after);
    const Verdict *verdict = setting->test ? &setting->test->verdicts[1] : NULL;
    bool judged = verdict && verdict->low > 0 && isfinite(verdict->high);
    Tone tone = !setting->holds                  ? TONE_PLAIN
                : search->question.direction > 0 ? TONE_BAD
                                                 : TONE_GOOD;
    if (match && match->log_ratios->len)
        table_cell(table, tone, "%s",
                   format_change(judged ? verdict->ratio : exp(match->effect.change)).text);
    else
        table_cell(table, tone, "%s", "");
    table_cell(table, TONE_QUIET, "%s", judged ? verdict_interval(verdict).text : "");
    table_cell(table, TONE_QUIET, "%u",
               judged  ? verdict->samples
               : match ? match->log_ratios->len
                       : 0);
    table_cell(table, tone, "%s", outcome_of(search, setting));
}

static Table *start_table(Report *report, const FactorSearch *search, const FactorNames *names)
{
    guint columns = has_columns(search, names) ? search->design.count : 1;
    const char *headers[MOST_COLUMNS + 4] = {names->values ? "Factors on" : "Added to OLD"};
    for (guint i = 0; has_columns(search, names) && i < columns; i++)
        headers[i] = names->names[i];
    memcpy(headers + columns, (const char *[]){"Change", "Interval", "Pairs", "Result"},
           4 * sizeof *headers);
    g_autofree char *left = g_strnfill(columns, 'l'), *alignment = g_strconcat(left, "rrrl", NULL);
    const char **h = headers; /* the table takes as many as it has columns */
    return report_table(report, alignment, h[0], h[1], h[2], h[3], h[4], h[5], h[6], h[7], h[8],
                        h[9]);
}

static bool is_worth_a_row(const FactorSearch *search, const FactorNames *names,
                           const Setting *setting)
{
    guint count = search->design.count;
    if (setting->test || (has_columns(search, names) && search->settings->len <= MOST_ROWS))
        return true;
    return setting->active <= 1 || (count - setting->active == 1 && !setting->holds);
}

static json_object *names_of(const FactorSearch *search, const FactorNames *names,
                             const Setting *setting)
{
    json_object *list = json_object_new_array();
    for (guint i = 0; setting && i < search->design.count; i++)
        if (setting->values[i])
            json_object_array_add(list, json_text(names->names[i]));
    return list;
}

static void document_setting(json_object *entry, const FactorSearch *search,
                             const FactorNames *names, const Setting *setting)
{
    json_object_object_add(entry, "on", names_of(search, names, setting));
    for (guint i = 0; names->values && i < search->design.count; i++)
        json_set_text(json_ensure_object(entry, "values"), names->names[i],
                      names->values[i][setting->values[i]]);
    if (!names->values)
        json_set_text(entry, "flags", setting->after->id);
    json_set_bool(entry, "broken", setting_failure(setting));
    json_set_bool(entry, "differs", setting->holds);
    const Match *match = trials_match(search->trials, setting->before, setting->after);
    if (setting->test && setting->test->verdicts[1].samples)
        document_test(entry, setting->test);
    else if (match)
        json_set_number(entry, "ratio", exp(match->effect.change));
}

static void explain_failures(Report *report, const GPtrArray *rows)
{
    const char *first = NULL;
    guint count = 0;
    for (guint i = 0; i < rows->len; i++) {
        const char *failure = setting_failure(rows->pdata[i]);
        first = first ? first : failure;
        count += failure != NULL;
    }
    if (!first)
        return;
    report_note(report, "%u combination%s did not build or run, so fewer factors may be enough.",
                count, plural(count));
    explain_failure(report, first);
}

void explain_settings(Report *report, const FactorSearch *search, const FactorNames *names,
                      const Setting *answer)
{
    json_object *factors = json_ensure_object(report->document, "factors");
    bool found = answer && !answer->doubtful;
    json_object_object_add(factors, "needed", names_of(search, names, found ? answer : NULL));
    json_set_bool(factors, "found", found);
    if (answer && !found)
        json_object_object_add(factors, "enough", names_of(search, names, answer));
    json_object *alternatives = json_ensure_array(factors, "alternatives");
    for (guint i = 0; i < search->confirmed->len; i++)
        if (answer && search->confirmed->pdata[i] != answer)
            json_object_array_add(alternatives,
                                  names_of(search, names, search->confirmed->pdata[i]));

    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (guint i = 0; i < search->settings->len; i++) {
        Setting *setting = search->settings->pdata[i];
        if (setting->screened && setting->before != setting->after)
            g_ptr_array_add(rows, setting);
    }
    g_ptr_array_sort(rows, setting_fewest_first);
    Table *table = NULL;
    for (guint i = 0; i < rows->len; i++) {
        document_setting(json_append_object(factors, "table"), search, names, rows->pdata[i]);
        if (!is_worth_a_row(search, names, rows->pdata[i]))
            continue;
        table = table ? table : start_table(report, search, names);
        add_setting_cells(table, search, names, rows->pdata[i]);
        add_result_cells(table, search, rows->pdata[i]);
    }
    explain_failures(report, rows);
}
