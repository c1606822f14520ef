#include "explain/factors.h"

#include "explain/compare.h"
#include "explain/search.h"
#include <math.h>

static char *describe_together(const FactorSearch *search, const FactorNames *names,
                               const Setting *setting)
{
    g_autofree char *list = setting_describe(search, names, setting);
    return g_strconcat(list, setting->active > 1 ? " together" : "", NULL);
}

static guint count_screened(const FactorSearch *search)
{
    guint count = 0;
    for (guint i = 0; i < search->settings->len; i++)
        count += ((const Setting *)search->settings->pdata[i])->screened;
    return count;
}

static void explain_doubtful(Report *report, const FactorSearch *search, const FactorNames *names,
                             const Setting *answer)
{
    g_autofree char *list = describe_together(search, names, answer);
    g_autofree char *phrase = test_phrase(answer->test);
    report_answer(
        report, TONE_WARNING,
        "Inconclusive: with %s NEW is %s, but the runs were too few or too noisy to tell "
        "whether less would do. A longer `--max-time` or a quieter machine may settle it.",
        list, phrase);
}

static void explain_needed(Report *report, const FactorSearch *search, const FactorNames *names)
{
    const Setting *smallest = search->confirmed->pdata[0];
    g_autofree char *phrase = test_phrase(smallest->test);
    if (!smallest->active) {
        report_answer(report, TONE_BAD, "No factor is needed. With all of them off, NEW is %s.",
                      phrase);
        return;
    }
    g_autoptr(GString) sets = g_string_new(NULL);
    for (guint i = 0; i < search->confirmed->len; i++) {
        g_autofree char *set = describe_together(search, names, search->confirmed->pdata[i]);
        g_string_append_printf(sets, "%swith %s", i ? ", or " : "", set);
    }
    if (search->confirmed->len == 1)
        report_answer(report, TONE_BAD, "NEW is slower only %s: %s.", sets->str, phrase);
    else
        report_answer(report, TONE_BAD, "NEW is slower %s. With the first it is %s.", sets->str,
                      phrase);
}

static void explain_none_found(Report *report, const FactorSearch *search)
{
    guint tried = count_screened(search);
    g_autofree char *scope =
        tried < search->combinations
            ? g_strdup_printf("%u combinations tried, of %.6g; they hold every pair of values",
                              tried, search->combinations)
            : g_strdup_printf("%u combinations", tried);
    report_answer(report, TONE_PLAIN, "NEW was not found to be slower in any of the %s.", scope);
    report_text(report, "It could have missed a slowdown under %s.",
                format_percent(expm1(search->question.present)).text)
        ->tone = TONE_QUIET;
}

void explain_factors(Report *report, const FactorSearch *search, const FactorNames *names,
                     bool finished)
{
    if (!count_screened(search)) {
        explain_early_stop(report, search->trials);
        return;
    }
    const Setting *answer = finished && search->confirmed->len ? search->confirmed->pdata[0] : NULL;
    if (answer && answer->doubtful)
        explain_doubtful(report, search, names, answer);
    else if (answer)
        explain_needed(report, search, names);
    else if (!finished)
        report_answer(report, TONE_WARNING, "Stopped before any set of factors was confirmed.");
    else if (factor_search_saw_difference(search))
        report_answer(report, TONE_WARNING,
                      "Inconclusive: NEW seems slower in some combinations, but no smallest set "
                      "was confirmed. A longer `--max-time` or a quieter machine may settle it.");
    else
        explain_none_found(report, search);
    explain_settings(report, search, names, answer);
    const Comparison *headline = answer ? answer->test : search->everything->test;
    if (headline)
        document_comparison(report, headline);
    explain_effort(report, search->trials);
}

static void explain_flag_answer(Report *report, const FlagSearch *search, const FlagStage *stage,
                                const Setting *answer)
{
    FactorNames names = {(char **)stage->names->pdata};
    const Comparison *whole = search->typed.search->everything->test;
    g_autofree char *list = describe_together(stage->search, &names, answer);
    g_autofree char *phrase = test_phrase(answer->test), *whole_phrase = test_phrase(whole);
    report_answer(report, whole->verdicts[1].ratio > 1 ? TONE_BAD : TONE_GOOD,
                  "The difference comes from %s: %s.", list, phrase);
    if (answer->test != whole)
        report_text(report, "That is `%s` against `%s`. With all of `%s` it is %s.",
                    answer->after->id, answer->before->id,
                    search->typed.search->everything->after->id, whole_phrase);
    if (stage == &search->typed && search->listed.search)
        report_text(report, "None of the %u options that `%s` lists for it explains it alone.",
                    search->listed.names->len - 1, search->compiler);
    else if (stage == &search->typed && !search->listing_failure)
        report_text(report, "`%s` lists no finer options for it.", search->compiler);
    else if (stage == &search->listed && answer->values[0])
        report_text(report, "\"Itself\" is what a flag does besides setting the listed options.");
}

void explain_flags(Report *report, const FlagSearch *search, bool finished)
{
    const Comparison *whole = search->typed.search ? search->typed.search->everything->test : NULL;
    if (!whole) {
        explain_early_stop(report, search->trials);
        return;
    }
    const FlagStage *stage = NULL;
    const Setting *answer = flag_search_answer(search, &stage);
    g_autofree char *phrase = test_phrase(whole);
    FactorNames names = {(char **)stage->names->pdata};
    if (!finished)
        answer = NULL;
    if (answer && answer->doubtful)
        explain_doubtful(report, stage->search, &names, answer);
    else if (answer)
        explain_flag_answer(report, search, stage, answer);
    else if (!test_confirms(whole, 0))
        report_answer(report, TONE_PLAIN,
                      "The two sets of flags were not found to differ, so there is nothing to "
                      "explain: %s.",
                      phrase);
    else
        report_answer(report, TONE_WARNING,
                      "NEW is %s, but no few flags were confirmed as the cause.", phrase);
    explain_settings(report, stage->search, &names, answer);
    document_comparison(report, whole);
    if (search->listing_failure)
        report_note(report, "The flags were not expanded (see `--compiler`): %s",
                    search->listing_failure);
    explain_effort(report, search->trials);
}
