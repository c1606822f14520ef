#include "explain/machines.h"

#include "explain/verdict.h"
#include <math.h>

void document_add_machine(Report *report, json_object *facts)
{
    json_object_array_add(json_ensure_array(report->document, "machines"), facts);
    if (!json_get(report->document, "machine") && json_get(facts, "architecture"))
        json_object_object_add(report->document, "machine", json_object_get(facts));
}

static const char *cpu_of(const Report *report, guint index)
{
    json_object *facts = json_at(json_get(report->document, "machines"), index);
    const char *cpu = json_get_text(facts, "cpu");
    cpu = cpu ? cpu : json_get_text(facts, "architecture");
    return cpu ? cpu : "not reached";
}

void explain_machine_begin(Report *report, guint index, json_object *facts)
{
    document_add_machine(report, facts ? facts : json_object_new_object());
    report_heading(report, "Machine %u: %s", index + 1, cpu_of(report, index));
}

void explain_machine_end(Report *report, guint index, bool answered)
{
    static const char *const keys[] = {"results", "comparisons", "causes", "series", "culprits"};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        json_object *entries = json_get(report->document, keys[k]);
        for (size_t i = 0; i < json_length(entries); i++)
            if (!json_get(json_at(entries, i), "machine"))
                json_set_integer(json_at(entries, i), "machine", index);
    }
    json_set_bool(json_at(json_get(report->document, "machines"), index), "finished", answered);
}

static bool same_text(json_object *a, json_object *b, const char *key)
{
    return g_strcmp0(json_get_text(a, key), json_get_text(b, key)) == 0;
}

static bool same_question(json_object *a, json_object *b)
{
    return same_text(a, b, "name") && same_text(a, b, "metric") && same_text(a, b, "phase") &&
           same_text(a, b, "scope");
}

static guint machine_of(json_object *comparison)
{
    return (guint)json_get_number(comparison, "machine");
}

static Verdict verdict_of(json_object *comparison)
{
    double high = json_get_number(comparison, "high");
    Verdict verdict = {.ratio = json_get_number(comparison, "ratio"),
                       .low = json_get_number(comparison, "low"),
                       .high = isnan(high) ? INFINITY : high};
    for (VerdictWord word = VERDICT_SAME; word <= VERDICT_FASTER; word++)
        if (g_strcmp0(verdict_word_name(word), json_get_text(comparison, "verdict")) == 0)
            verdict.word = word;
    return verdict;
}

/* For each question, the comparisons that answer it, in the order of their machines. */
static GPtrArray *group_comparisons(const Report *report)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    json_object *comparisons = json_get(report->document, "comparisons");
    for (size_t i = 0; i < json_length(comparisons); i++) {
        json_object *entry = json_at(comparisons, i);
        if (json_object_get_boolean(json_get(entry, "aside")))
            continue;
        guint g = 0;
        while (g < groups->len && !same_question(((GPtrArray *)groups->pdata[g])->pdata[0], entry))
            g++;
        if (g == groups->len)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[g], entry);
    }
    return groups;
}

static guint count_word(const GPtrArray *group, VerdictWord word)
{
    guint count = 0;
    for (guint i = 0; i < group->len; i++)
        count += verdict_of(group->pdata[i]).word == word;
    return count;
}

static void append_machines(GString *text, const Report *report, const GPtrArray *group,
                            VerdictWord word)
{
    guint count = count_word(group, word), listed = 0;
    g_string_append_printf(text, "machine%s ", plural(count));
    for (guint i = 0; i < group->len; i++) {
        guint machine = machine_of(group->pdata[i]);
        if (verdict_of(group->pdata[i]).word != word)
            continue;
        listed++;
        g_string_append_printf(text, "%s%u",
                               listed == 1       ? ""
                               : listed == count ? " and "
                                                 : ", ",
                               machine + 1);
        if (count == 1 && (word == VERDICT_SLOWER || word == VERDICT_FASTER))
            g_string_append_printf(text, " (%s)", cpu_of(report, machine));
    }
}

/* "Only" is claimed when every other machine has ruled the change out. */
static void answer_question(Report *report, const GPtrArray *group, guint machines)
{
    static const VerdictWord order[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_SAME,
                                        VERDICT_INCONCLUSIVE};
    bool settled = group->len == machines && !count_word(group, VERDICT_INCONCLUSIVE);
    g_autoptr(GString) text = g_string_new(NULL);
    Verdict first = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        guint count = count_word(group, order[i]);
        bool leads = !text->len;
        if (!count)
            continue;
        first.word = leads ? order[i] : first.word;
        g_string_append_printf(text, "%s%s%s on ", leads ? "" : "; ",
                               order[i] == VERDICT_SAME ? "the " : "", verdict_word_name(order[i]));
        if (count == machines)
            g_string_append(text, "every machine");
        else
            append_machines(text, report, group, order[i]);
        if (leads && settled && count < machines)
            g_string_append(text, " only");
    }
    report_answer(report, verdict_tone(&first), "`%s` is %s%s.",
                  json_get_text(group->pdata[0], "name"), text->str,
                  group->len < machines ? "; the others gave no verdict" : "");
}

static void add_rows(Table *table, const Report *report, const GPtrArray *group)
{
    for (guint i = 0; i < group->len; i++) {
        json_object *entry = group->pdata[i];
        Verdict verdict = verdict_of(entry);
        const char *phase = json_get_text(entry, "phase");
        bool whole = g_str_equal(phase, "whole");
        table_cell(table, TONE_PLAIN, "%s%s%s", json_get_text(entry, "name"), whole ? "" : ", ",
                   whole ? "" : phase);
        table_cell(table, TONE_PLAIN, "%u: %s", machine_of(entry) + 1,
                   cpu_of(report, machine_of(entry)));
        table_cell(table, verdict_tone(&verdict), "%s", verdict_word_name(verdict.word));
        table_cell(table, TONE_PLAIN, "%s", format_change(verdict.ratio).text);
        table_cell(table, TONE_PLAIN, "%s", verdict_interval(&verdict).text);
    }
}

static bool deserves_answer(const GPtrArray *group, guint questions)
{
    return g_str_equal(json_get_text(group->pdata[0], "phase"), "whole") &&
           (questions == 1 || count_word(group, VERDICT_SLOWER) ||
            count_word(group, VERDICT_FASTER));
}

void explain_machines(Report *report)
{
    g_autoptr(GPtrArray) groups = group_comparisons(report);
    if (!groups->len)
        return;
    report_heading(report, "Across machines");
    guint machines = json_length(json_get(report->document, "machines"));
    for (guint i = 0; i < groups->len; i++)
        if (deserves_answer(groups->pdata[i], groups->len))
            answer_question(report, groups->pdata[i], machines);
    Table *table = report_table(report, "lllrr", "", "Machine", "Verdict", "Change", "Interval");
    for (guint i = 0; i < groups->len; i++)
        add_rows(table, report, groups->pdata[i]);
}
