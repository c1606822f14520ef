#include "explain/suite.h"

#include "explain/benchmarks.h"
#include "explain/scorecard.h"
#include <string.h>

static void add_error(Report *report, const char *name, const char *message, bool with_output)
{
    /* What follows the first line is the program's own output. */
    const char *output = strchr(message, '\n');
    g_autofree char *reason = g_strndup(message, strcspn(message, "\n"));
    char *lead_in = output ? g_strrstr(reason, ". ") : NULL;
    if (lead_in)
        lead_in[1] = 0;
    report_text(report, "`%s` could not be measured: %s", name, reason)->tone = TONE_BAD;
    if (output && with_output)
        report_verbatim(report, "%s", output + 1)->needs = INCLUDE_OUTPUT;
    json_object *entry = json_append_object(report->document, "errors");
    json_set_text(entry, "name", name);
    json_set_text(entry, "message", reason);
}

static guint add_errors(Report *report, const Suite *suite)
{
    for (guint i = 0; i < suite->entries->len; i++) {
        const SuiteEntry *entry = suite->entries->pdata[i];
        /* The first failure is also the command's error, which is printed whole. */
        if (entry->failure)
            add_error(report, *entry->name ? entry->name : "harness", entry->failure->message,
                      entry->failure != suite_first_failure(suite));
    }
    /* A benchmark that the change broke must not pass for one that did not get slower. */
    const GPtrArray *failed = suite->sets[1]->failed;
    for (guint i = 0; i < failed->len; i++)
        if (!g_ptr_array_find_with_equal_func(suite->sets[0]->failed, failed->pdata[i], g_str_equal,
                                              NULL))
            add_error(report, failed->pdata[i], "its harness says that it failed on NEW alone",
                      false);
    return json_length(json_get(report->document, "errors"));
}

static void add_cleared(Report *report, const Scorecard *card, const Policy *policy)
{
    guint count = 0;
    for (guint i = 0; i < card->matches->len; i++) {
        const Match *match = scorecard_at(card, i);
        if (match->cleared && match->verdict.word == VERDICT_INCONCLUSIVE) {
            json_object_array_add(json_ensure_array(report->document, "cleared"),
                                  json_text(match->name));
            count++;
        }
    }
    if (count)
        report_text(report,
                    "%u of the inconclusive passed the gate and stopped: for each, a slowdown "
                    "beyond the threshold is ruled out with %g%% confidence.",
                    count, 100 * (1 - policy->alpha));
}

static void add_limits(Report *report, const Suite *suite)
{
    const Match *worst = least_known_match(suite->card);
    if (!worst)
        return;
    const char *remedy = suite->out_of_time ? "--total-time" : "--max-time";
    if (worst->verdict.high < 10)
        report_note(report,
                    "Among the undecided, a slowdown beyond %s is ruled out. A longer `%s` or a "
                    "larger `--threshold` would decide more of them.",
                    format_change(worst->verdict.high).text, remedy);
    else
        report_note(report,
                    "`%s` had too few pairs (%u) to rule anything out. Allow more with `%s` or "
                    "`--min-runs`.",
                    worst->name, worst->verdict.pairs, remedy);
}

guint explain_suite(Report *report, const Suite *suite, const Policy *policy)
{
    const SuiteEntry *first = suite->entries->len ? suite->entries->pdata[0] : NULL;
    Scorecard card = *suite->card;
    for (guint side = 0; first && side < first->subjects->len; side++)
        card.labels[side] = ((Subject *)first->subjects->pdata[side])->label;
    explain_scorecard(report, &card, policy, true);
    if (suite->card->matches->len)
        report_text(report,
                    "Measured in interleaved pairs for %s. The columns are means; a change is "
                    "judged pair by pair, so noise may set the two apart.",
                    format_seconds(suite->elapsed_s).text)
            ->tone = TONE_QUIET;
    add_cleared(report, suite->card, policy);
    add_limits(report, suite);
    for (int side = 0; side < 2; side++) {
        explain_benchmark_doubts(report, suite->sets[side], card.labels[side]);
        document_benchmarks(report, suite->sets[side], side ? "new" : "old");
    }
    return add_errors(report, suite);
}
