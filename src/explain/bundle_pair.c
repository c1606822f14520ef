/* Two results of one question, from two machines. Their times are never compared with each other.
 */
#include "explain/bundle.h"

#include "explain/verdict.h"
#include <math.h>

static void add_machine_facts(json_object *facts, json_object *machine, const char *prefix)
{
    if (!json_object_is_type(machine, json_type_object))
        return;
    json_object_iter fact;
    json_object_object_foreachC(machine, fact)
    {
        g_autofree char *title = g_strdelimit(g_strconcat(prefix, fact.key, NULL), "_", ' ');
        const char *text = json_object_get_string(fact.val);
        if (json_object_is_type(fact.val, json_type_boolean))
            text = json_object_get_boolean(fact.val) ? "yes" : "no";
        if (text)
            json_set_text(facts, title, text);
    }
}

static const char *text_or(json_object *object, const char *key, const char *otherwise)
{
    const char *text = json_get_text(object, key);
    return text ? text : otherwise;
}

json_object *result_facts(json_object *document)
{
    json_object *facts = json_object_new_object();
    json_object *machines = json_get(document, "machines"),
                *programs = json_get(document, "programs");
    add_machine_facts(facts, json_get(document, "machine"), "");
    for (size_t i = 1; i < json_length(machines); i++) {
        g_autofree char *prefix = g_strdup_printf("machine %zu: ", i + 1);
        add_machine_facts(facts, json_at(machines, i), prefix);
    }
    for (size_t i = 0; i < json_length(programs); i++) {
        json_object *entry = json_at(programs, i);
        const char *side = text_or(entry, "side", "");
        /* A side's main program may have another name on each machine. */
        bool is_main = i == 0 || !g_str_equal(side, text_or(json_at(programs, i - 1), "side", ""));
        const char *file = is_main ? "" : text_or(entry, "file", "");
        static const char *const keys[][2] = {{"toolchain", "toolchain"}, {"build_id", "build ID"}};
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
            g_autofree char *title =
                g_strdup_printf("%s%s%s %s", side, *file ? " " : "", file, keys[k][1]);
            if (json_get_text(entry, keys[k][0]))
                json_set_text(facts, title, json_get_text(entry, keys[k][0]));
        }
    }
    return facts;
}

static bool is_main(json_object *comparison)
{
    return json_get_text(comparison, "verdict") &&
           !json_object_get_boolean(json_get(comparison, "aside"));
}

/* The main comparisons by a title that is the same on both machines. With one name to judge, it is
 * left out, since paths differ between machines. */
static json_object *verdicts_of(json_object *document)
{
    json_object *verdicts = json_object_new_object(), *all = json_get(document, "comparisons");
    const char *first = NULL;
    bool several = false;
    for (size_t i = 0; i < json_length(all); i++) {
        if (!is_main(json_at(all, i)))
            continue;
        first = first ? first : text_or(json_at(all, i), "name", "");
        several |= !g_str_equal(first, text_or(json_at(all, i), "name", ""));
    }
    for (size_t i = 0; i < json_length(all); i++) {
        json_object *entry = json_at(all, i);
        g_autoptr(GString) title = g_string_new(NULL);
        if (several)
            g_string_printf(title, "%s, ", text_or(entry, "name", ""));
        g_string_append(title, text_or(entry, "metric", "wall"));
        if (!g_str_equal(text_or(entry, "phase", "whole"), "whole"))
            g_string_append_printf(title, ", %s", json_get_text(entry, "phase"));
        if (!g_str_equal(text_or(entry, "scope", "as-built"), "as-built"))
            g_string_append_printf(title, ", over %s", json_get_text(entry, "scope"));
        if (json_get_number(entry, "machine") > 0)
            g_string_append_printf(title, ", machine %.0f", json_get_number(entry, "machine") + 1);
        if (is_main(entry) && !json_get(verdicts, title->str))
            json_object_object_add(verdicts, title->str, json_object_get(entry));
    }
    return verdicts;
}

static Verdict bounds_of(json_object *entry)
{
    double high = json_get_number(entry, "high");
    return (Verdict){.ratio = json_get_number(entry, "ratio"),
                     .low = fmax(0, json_get_number(entry, "low")),
                     .high = isnan(high) ? INFINITY : high};
}

/* Different words may be luck at the threshold; only intervals that are apart prove a difference.
 */
static bool disagree(json_object *a, json_object *b)
{
    return bounds_of(a).low > bounds_of(b).high || bounds_of(b).low > bounds_of(a).high;
}

static void add_verdict_cell(Table *table, json_object *entry)
{
    Verdict verdict = bounds_of(entry);
    const char *word = text_or(entry, "verdict", "-");
    Tone tone = g_str_equal(word, "slower")   ? TONE_BAD
                : g_str_equal(word, "faster") ? TONE_GOOD
                                              : TONE_PLAIN;
    if (entry && isfinite(verdict.ratio))
        table_cell(table, tone, "%s, %s (%s)", word, format_change(verdict.ratio).text,
                   verdict_interval(&verdict).text);
    else
        table_cell(table, TONE_QUIET, "%s", word);
}

/* The keys of either object, in order, as an object. */
static json_object *keys_of_both(json_object *a, json_object *b)
{
    json_object *keys = json_object_new_object();
    json_object_iter each;
    json_object_object_foreachC(a, each) json_object_object_add(keys, each.key, NULL);
    json_object_object_foreachC(b, each) json_object_object_add(keys, each.key, NULL);
    return keys;
}

static void answer_verdicts(Report *report, json_object *a, json_object *b, char *const paths[2])
{
    guint common = 0, apart = 0, other_word = 0;
    const char *words[2] = {0};
    json_object_iter each;
    json_object_object_foreachC(a, each)
    {
        json_object *other = json_get(b, each.key);
        if (!other)
            continue;
        if (!common++) {
            words[0] = json_get_text(each.val, "verdict");
            words[1] = json_get_text(other, "verdict");
        }
        apart += disagree(each.val, other);
        other_word +=
            !g_str_equal(json_get_text(each.val, "verdict"), json_get_text(other, "verdict"));
    }
    if (!common)
        report_answer(report, TONE_WARNING, "The two results judge nothing in common.");
    else if (!other_word)
        report_answer(report, apart ? TONE_WARNING : TONE_GOOD, "The verdicts agree%s.",
                      apart ? ", but the size of the change differs" : "");
    else if (common == 1)
        report_answer(report, TONE_WARNING, "The verdicts differ: %s in %s, %s in %s.%s", words[0],
                      paths[0], words[1], paths[1],
                      apart ? "" : " Their intervals overlap, so the change may be the same.");
    else
        report_answer(report, TONE_WARNING,
                      "%u of %u verdicts differ; in %u the intervals are apart.", other_word,
                      common, apart);
}

static void document_difference(Report *report, const char *kind, const char *name,
                                const char *first, const char *second)
{
    if (g_strcmp0(first, second) == 0)
        return;
    json_object *entry = json_append_object(report->document, "differences");
    json_set_text(entry, "kind", kind);
    json_set_text(entry, "name", name);
    json_set_text(entry, "first", first);
    json_set_text(entry, "second", second);
}

static void add_cause_cell(Table *table, json_object *document)
{
    json_object *cause = json_at(json_get(document, "causes"), 0);
    const char *subject = json_get_text(cause, "subject");
    table_cell(table, TONE_PLAIN, "%s%s%s", text_or(cause, "kind", "-"), subject ? ": " : "",
               subject ? subject : "");
}

static void compare_verdicts(Report *report, json_object *const documents[2], char *const paths[2])
{
    g_autoptr(json_object) a = verdicts_of(documents[0]), b = verdicts_of(documents[1]);
    g_autoptr(json_object) titles = keys_of_both(a, b);
    answer_verdicts(report, a, b, paths);
    if (json_object_object_length(titles) == 0)
        return;
    Table *table = report_table(report, "lll", "", paths[0], paths[1]);
    json_object_iter each;
    json_object_object_foreachC(titles, each)
    {
        json_object *entries[] = {json_get(a, each.key), json_get(b, each.key)};
        table_cell(table, TONE_PLAIN, "%s", each.key);
        for (guint side = 0; side < 2; side++) {
            add_verdict_cell(table, entries[side]);
            if (!entries[side])
                continue;
            json_set_text(entries[side], "file", paths[side]);
            json_object_array_add(json_ensure_array(report->document, "comparisons"),
                                  json_object_get(entries[side]));
        }
        document_difference(report, "verdict", each.key, json_get_text(entries[0], "verdict"),
                            json_get_text(entries[1], "verdict"));
    }
    if (json_length(json_get(documents[0], "causes")) ||
        json_length(json_get(documents[1], "causes"))) {
        table_cell(table, TONE_PLAIN, "main cause");
        add_cause_cell(table, documents[0]);
        add_cause_cell(table, documents[1]);
    }
}

static bool is_toolchain_fact(const char *title)
{
    return g_str_has_suffix(title, " toolchain") || g_str_has_suffix(title, " build ID");
}

static void compare_facts(Report *report, json_object *a, json_object *b, char *const paths[2],
                          bool of_toolchain)
{
    g_autoptr(json_object) titles = keys_of_both(a, b);
    Table *table = NULL;
    guint count = 0;
    report_heading(report, "%s", of_toolchain ? "Toolchains" : "Machines");
    json_object_iter each;
    json_object_object_foreachC(titles, each)
    {
        const char *first = json_get_text(a, each.key), *second = json_get_text(b, each.key);
        if (is_toolchain_fact(each.key) != of_toolchain)
            continue;
        count++;
        if (g_strcmp0(first, second) == 0)
            continue;
        table = table ? table : report_table(report, "lll", "", paths[0], paths[1]);
        table_cell(table, TONE_PLAIN, "%s", each.key);
        table_cell(table, TONE_PLAIN, "%s", first ? first : "-");
        table_cell(table, TONE_PLAIN, "%s", second ? second : "-");
        document_difference(report, of_toolchain ? "toolchain" : "machine", each.key, first,
                            second);
    }
    if (!table)
        report_text(report, "%s", count ? "No recorded fact differs." : "Nothing was recorded.");
}

void explain_two_results(Report *report, json_object *const documents[2], char *const paths[2])
{
    json_ensure_array(report->document, "differences");
    compare_verdicts(report, documents, paths);
    g_autoptr(json_object) a = result_facts(documents[0]), b = result_facts(documents[1]);
    compare_facts(report, a, b, paths, false);
    compare_facts(report, a, b, paths, true);
    g_autofree char *first = recipe_command_line(documents[0]),
                    *second = recipe_command_line(documents[1]);
    if (first && second && !g_str_equal(first, second)) {
        report_heading(report, "Recipes");
        report_verbatim(report, "%s\n%s", first, second);
        document_difference(report, "recipe", "command line", first, second);
    }
}
