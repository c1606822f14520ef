#include "explain/results.h"

#include "explain/benchmarks.h"
#include "explain/scorecard.h"
#include "import/own.h"
#include "report/stored.h"

bool explain_saved_result(Report *report, json_object *document)
{
    if (!own_has_report(document))
        return false;
    blocks_from_json(report, json_get(document, "report"));
    json_object_object_foreach(document, key, value)
    {
        if (!g_str_equal(key, "report"))
            json_object_object_add(report->document, key, json_object_get(value));
    }
    return true;
}

static bool any_main_match(const Scorecard *card, bool (*test)(const Match *match))
{
    for (guint i = 0; i < card->matches->len; i++)
        if (match_is_main(scorecard_at(card, i)) && test(scorecard_at(card, i)))
            return true;
    return false;
}

static bool is_timed(const Match *match)
{
    return measure_is_timed(&match->before->measure);
}

static bool has_one_process(const Match *match)
{
    return is_timed(match) && match->verdict.samples < 2;
}

static void explain_allowances(Report *report, const Scorecard *card, double drift)
{
    if (any_main_match(card, has_one_process))
        report_note(report, "Iterations of one process share its luck, so they count as one run. "
                            "More processes narrow the intervals.");
    if (drift > 0 && any_main_match(card, is_timed))
        report_note(report,
                    "These runs were not interleaved, so the intervals allow for the machine's "
                    "speed drifting by %g%% or more (`--drift`). `whyslower suite` and `whyslower "
                    "compare` interleave, and settle smaller changes.",
                    100 * drift);
}

void explain_results(Report *report, const BenchmarkSet *set, const char *path,
                     const Policy *policy, double drift)
{
    g_autoptr(GPtrArray) cards = scorecards_within(set);
    scorecards_judge((Scorecard **)cards->pdata, cards->len, policy, drift);
    for (guint i = 0; i < cards->len; i++)
        explain_scorecard(report, cards->pdata[i], policy, false);
    explain_benchmark_source(report, set, path)->kind = cards->len ? BLOCK_TEXT : BLOCK_ANSWER;
    explain_benchmark_tables(report, set);
    if (cards->len)
        explain_allowances(report, cards->pdata[0], drift);
    g_autofree char *label = g_strdup_printf("`%s`", path);
    explain_benchmark_doubts(report, set, label);
    document_benchmarks(report, set, NULL);
}

static void draw_lone_match(Report *report, const Scorecard *card)
{
    const Match *lone = NULL;
    for (guint i = 0; i < card->matches->len; i++) {
        if (!match_is_main(scorecard_at(card, i)))
            continue;
        if (lone)
            return;
        lone = scorecard_at(card, i);
    }
    if (!lone || lone->before->measure.per_second || lone->after->measure.per_second ||
        MIN(lone->before->values->len, lone->after->values->len) < 10)
        return;
    Distribution *distribution = report_distribution(report, lone->before->measure.unit);
    for (int side = 0; side < 2; side++) {
        const GArray *values = (side ? lone->after : lone->before)->values;
        distribution_add(distribution, card->labels[side], (double *)values->data, values->len);
    }
}

static bool is_anything(const Match *match G_GNUC_UNUSED)
{
    return true;
}

bool explain_results_compared(Report *report, BenchmarkSet *const sets[2], char *const paths[2],
                              const Policy *policy, double drift, GError **error)
{
    g_autoptr(Scorecard) card = scorecard_match(sets[0], sets[1]);
    scorecards_judge(&card, 1, policy, drift);
    explain_scorecard(report, card, policy, false);
    draw_lone_match(report, card);
    report_text(report, "OLD is `%s` (%s) and NEW is `%s` (%s).", paths[0], sets[0]->format,
                paths[1], sets[1]->format)
        ->tone = TONE_QUIET;
    if (sets[0]->machine && sets[1]->machine && !g_str_equal(sets[0]->machine, sets[1]->machine))
        report_note(report,
                    "OLD was measured on `%s` and NEW on `%s`: a difference may be the machines'.",
                    sets[0]->machine, sets[1]->machine);
    explain_allowances(report, card, drift);
    for (int side = 0; side < 2; side++) {
        explain_benchmark_doubts(report, sets[side], card->labels[side]);
        document_benchmarks(report, sets[side], side ? "new" : "old");
    }
    return any_main_match(card, is_anything) ||
           fail(error, "%s and %s have no benchmark in common", paths[0], paths[1]);
}
