#include "explain/results.h"

#include "explain/benchmarks.h"
#include "explain/scorecard.h"
#include "import/own.h"
#include "report/prose.h"
#include "report/stored.h"
#include <math.h>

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

/* The least threshold, in whole percent, at which every inconclusive Match would be `same`. */
static double threshold_for_same(const Scorecard *card)
{
    double reach = 0;
    for (guint i = 0; i < card->matches->len; i++) {
        const Verdict *verdict = &scorecard_at(card, i)->verdict;
        if (match_is_main(scorecard_at(card, i)) && verdict->word == VERDICT_INCONCLUSIVE)
            reach = fmax(reach, fmax(verdict->high - 1, 1 - verdict->low));
    }
    return floor(100 * reach) + 1;
}

/* What an inconclusive comparison still rules out, and each way to a verdict. */
static void explain_remedies(Report *report, const Scorecard *card, const BenchmarkSet *set,
                             double drift)
{
    const Match *worst = least_known_match(card);
    if (worst && worst->verdict.high < 2 && threshold_for_same(card) < 100)
        report_text(report,
                    "Where inconclusive, a slowdown beyond %s is ruled out, and `--threshold %.0f` "
                    "would give `same`.",
                    format_change(worst->verdict.high).text, threshold_for_same(card));
    if (worst && any_main_match(card, has_one_process))
        report_note(report, "Iterations of one process share its luck, so they count as one run. "
                            "For narrower intervals, run the harness several times and give a "
                            "folder of its results for each side.");
    if (drift > 0 && any_main_match(card, is_timed))
        report_note(report,
                    "The intervals allow for the machine's speed moving by %g%% between the sides "
                    "(`--drift`; 0 if their runs were interleaved). To settle smaller changes, let "
                    "`whyslower %s` run both sides.",
                    100 * drift, set->rival_benchmarks ? "compare" : "suite --harness");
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
        explain_remedies(report, cards->pdata[0], set, drift);
    g_autofree char *label = prose_printf("`%s`", path);
    explain_benchmark_doubts(report, set, label);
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
    document_host(report, sets[0]->machine);
    document_host(report, sets[1]->machine);
    explain_remedies(report, card, sets[1], drift);
    for (int side = 0; side < 2; side++)
        explain_benchmark_doubts(report, sets[side], card->labels[side]);
    return any_main_match(card, is_anything) ||
           fail(error, "%s and %s have no benchmark in common", paths[0], paths[1]);
}
