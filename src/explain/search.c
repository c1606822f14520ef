#include "explain/search.h"

#include "explain/compare.h"
#include "explain/verdict.h"

void explain_effort(Report *report, const Trials *trials)
{
    json_object *effort = json_ensure_object(report->document, "effort");
    json_set_integer(effort, "candidates", trials->builds);
    json_set_integer(effort, "pairs", trials->pairs);
    json_set_integer(effort, "resumed_pairs", trials->recovered_pairs);
    json_set_number(effort, "building_s", trials->building_s);
    json_set_number(effort, "measuring_s", trials->measuring_s);
    guint pairs = trials->pairs - trials->recovered_pairs;
    if (pairs)
        report_text(report, "Prepared %u candidate%s in %s, and measured %u pair%s in %s.",
                    trials->builds, plural(trials->builds), format_seconds(trials->building_s).text,
                    pairs, plural(pairs), format_seconds(trials->measuring_s).text)
            ->tone = TONE_QUIET;
    if (trials->by_means)
        report_note(report, "The difference lies in occasional slow runs, not in the typical one, "
                            "so the search compared means. That takes many more pairs.");
}

void explain_early_stop(Report *report, const Trials *trials)
{
    const Match *first = trials->matches->len ? trials->matches->pdata[0] : NULL;
    if (!first || !first->test || !first->test->verdicts[1].samples)
        return;
    g_autofree char *phrase = test_phrase(first->test);
    report_answer(report, TONE_WARNING,
                  "Stopped before the search began. So far, %s against %s: %s.",
                  first->after->subject->label, first->before->subject->label, phrase);
    document_comparison(report, first->test);
}

void explain_failure(Report *report, const char *failure)
{
    enum { WHOLE_LINES = 3 };
    g_auto(GStrv) lines = g_strsplit(failure, "\n", -1);
    guint count = g_strv_length(lines), telling = 1;
    while (telling + 2 < count && !strcasestr(lines[telling], "error"))
        telling++;
    Block *block = count <= WHOLE_LINES ? report_verbatim(report, "%s", failure)
                                        : report_verbatim(report, "%s\n%s\n%s", lines[0],
                                                          lines[telling], lines[count - 1]);
    block->needs = INCLUDE_OUTPUT;
}

char *test_phrase(const Comparison *test)
{
    return verdict_phrase(&test->verdicts[1], test->lab.policy.metric);
}

void document_test(json_object *entry, const Comparison *test)
{
    const Verdict *verdict = &test->verdicts[1];
    json_set_text(entry, "verdict", verdict_word_name(verdict->word));
    json_set_number(entry, "ratio", verdict->ratio);
    json_set_number(entry, "low", verdict->low);
    json_set_number(entry, "high", verdict->high);
    json_set_integer(entry, "pairs", verdict->pairs);
}
