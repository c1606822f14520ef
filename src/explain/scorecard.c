#include "explain/scorecard.h"

#include "explain/benchmarks.h"
#include "explain/verdict.h"
#include <math.h>

static const Measure *measure_of(const Match *match)
{
    return &match->before->measure;
}

/* A metric that has no better direction can differ, but cannot be slower. */
static Verdict directed_verdict(const Match *match)
{
    Verdict verdict = match->verdict;
    if (measure_of(match)->undirected && verdict_differs(&verdict))
        verdict.word = VERDICT_INCONCLUSIVE;
    return verdict;
}

/* With the ratios of the values as they are shown, which for a rate are the inverse. */
static Verdict shown_verdict(const Match *match)
{
    Verdict verdict = match->verdict;
    if (measure_of(match)->higher_is_better) {
        verdict.ratio = 1 / match->verdict.ratio;
        verdict.low = 1 / match->verdict.high;
        verdict.high = 1 / match->verdict.low;
    }
    return verdict;
}

static const char *word_for(const Match *match)
{
    const Measure *measure = measure_of(match);
    bool worse = match->verdict.word == VERDICT_SLOWER;
    if (!verdict_differs(&match->verdict))
        return verdict_word_name(match->verdict.word);
    if (!measure->undirected && (measure->unit == UNIT_SECONDS || measure->per_second))
        return verdict_word_name(match->verdict.word);
    return worse != measure->higher_is_better ? "higher" : "lower";
}

/* Regressions first, then improvements, the largest of each first; the rest stay in order. */
static int compare_matches(const void *left, const void *right)
{
    const Verdict *a = &(*(Match *const *)left)->verdict, *b = &(*(Match *const *)right)->verdict;
    static const int ranks[] = {
        [VERDICT_SLOWER] = 0, [VERDICT_FASTER] = 1, [VERDICT_INCONCLUSIVE] = 2, [VERDICT_SAME] = 3};
    if (a->word != b->word || !verdict_differs(a))
        return ranks[a->word] - ranks[b->word];
    int order = (a->ratio > b->ratio) - (a->ratio < b->ratio);
    return a->word == VERDICT_SLOWER ? -order : order;
}

/* The main Matches, or the secondary ones that differ. */
static GPtrArray *rows_of(const Scorecard *card, bool main)
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < card->matches->len; i++) {
        Match *match = scorecard_at(card, i);
        if (match_is_main(match) == main && (main || verdict_differs(&match->verdict)))
            g_ptr_array_add(rows, match);
    }
    g_ptr_array_sort(rows, compare_matches);
    return rows;
}

static bool has_ratio(const Match *match)
{
    return match->before->summary.mean > 0 && match->after->summary.mean > 0;
}

static void add_row(Table *table, const Match *match, bool with_metric, bool paired)
{
    Verdict shown = shown_verdict(match), directed = directed_verdict(match);
    Tone tone = verdict_differs(&directed) ? verdict_tone(&directed) : TONE_PLAIN;
    table_cell(table, TONE_PLAIN, "%s", match->name);
    if (with_metric)
        table_cell(table, TONE_QUIET, "%s", measure_of(match)->metric);
    for (int side = 0; side < 2; side++) {
        const Benchmark *benchmark = side ? match->after : match->before;
        table_cell(table, TONE_PLAIN, "%s",
                   format_measured(benchmark->summary.mean, &benchmark->measure).text);
    }
    table_cell(table, tone, "%s", has_ratio(match) ? format_change(shown.ratio).text : "");
    bool ranged = has_ratio(match) && shown.low < shown.high;
    table_cell(table, TONE_QUIET, "%s", ranged ? verdict_interval(&shown).text : "");
    if (paired)
        table_cell(table, TONE_QUIET, "%u", match->verdict.pairs);
    table_cell(table, tone == TONE_PLAIN ? TONE_QUIET : tone, "%s", word_for(match));
}

static void add_table(Report *report, const Scorecard *card, const GPtrArray *rows, bool paired)
{
    bool with_metric = false;
    for (guint i = 0; i < rows->len; i++)
        with_metric |= !g_str_equal(measure_of(rows->pdata[i])->metric, "time");
    g_autofree char *alignment =
        g_strconcat(with_metric ? "ll" : "l", "rrrr", paired ? "rl" : "l", NULL);
    const char *headers[] = {"benchmark",
                             with_metric ? "metric" : NULL,
                             card->labels[1] ? card->labels[0] : "the first",
                             card->labels[1] ? card->labels[1] : "this",
                             "change",
                             "interval",
                             paired ? "pairs" : NULL,
                             "verdict"};
    Table *table = report_table_without_header(report, alignment);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (headers[i])
            table_cell(table, TONE_PLAIN, "%s", headers[i]);
    for (guint i = 0; i < MIN(rows->len, MOST_BENCHMARK_ROWS); i++)
        add_row(table, rows->pdata[i], with_metric, paired);
    explain_rows_left_out(report, rows->len);
}

static void append_count(GString *text, guint count, const char *what)
{
    if (count)
        g_string_append_printf(text, "%s%u %s", text->len ? ", " : "", count, what);
}

/* "NEW is slower in 2 of 40 benchmarks, most in `parse` (+12.0%)." */
static char *headline(const Scorecard *card, const GPtrArray *rows, const guint *counts)
{
    g_autofree char *subject = card->labels[1]
                                   ? g_strdup(card->labels[1])
                                   : g_strdup_printf("Against `%s`, the rest", card->labels[0]);
    const char *is = card->labels[1] ? "is" : "are";
    VerdictWord word = counts[VERDICT_SLOWER] ? VERDICT_SLOWER : VERDICT_FASTER;
    if (!counts[word] && counts[VERDICT_SAME] == rows->len)
        return g_strdup_printf("%s %s the same in %s.", subject, is,
                               rows->len > 1 ? "every benchmark" : "this benchmark");
    if (!counts[word])
        return g_strdup_printf("%s %s not shown to be slower or faster.", subject, is);
    const Match *top = NULL;
    for (guint i = 0; !top || directed_verdict(top).word != word; i++)
        top = rows->pdata[i];
    const char *said = word_for(top);
    if (!g_str_equal(said, verdict_word_name(word)))
        said = word == VERDICT_SLOWER ? "worse" : "better";
    Label change = format_change(shown_verdict(top).ratio);
    g_autofree char *size =
        has_ratio(top) ? g_strdup_printf(" (%s %s)", measure_of(top)->metric, change.text) : NULL;
    if (!card->labels[1])
        return g_strdup_printf("`%s` is %s than `%s`%s.", top->name, said, card->labels[0],
                               size ? size : "");
    return g_strdup_printf("%s is %s in %u of %u benchmark%s%s `%s`%s.", subject, said,
                           counts[word], rows->len, plural(rows->len),
                           counts[word] > 1 ? ", most in" : ":", top->name, size ? size : "");
}

static void add_answer(Report *report, const Scorecard *card, const GPtrArray *rows)
{
    guint counts[4] = {0};
    for (guint i = 0; i < rows->len; i++)
        counts[directed_verdict(rows->pdata[i]).word]++;
    g_autoptr(GString) tally = g_string_new(NULL);
    append_count(tally, counts[VERDICT_SLOWER], "slower");
    append_count(tally, counts[VERDICT_FASTER], "faster");
    append_count(tally, counts[VERDICT_SAME], "the same");
    append_count(tally, counts[VERDICT_INCONCLUSIVE], "inconclusive");
    Verdict overall = {counts[VERDICT_SLOWER]         ? VERDICT_SLOWER
                       : counts[VERDICT_FASTER]       ? VERDICT_FASTER
                       : counts[VERDICT_INCONCLUSIVE] ? VERDICT_INCONCLUSIVE
                                                      : VERDICT_SAME};
    g_autofree char *sentence = headline(card, rows, counts);
    report_answer(report, verdict_tone(&overall), "%s", sentence);
    if (rows->len > 1)
        report_text(report, "In all: %s.", tally->str);
}

static void add_geomeans(Report *report, const Scorecard *card, const GPtrArray *rows)
{
    enum { MOST_METRICS = 20 };
    g_autoptr(GPtrArray) seen = g_ptr_array_new();
    for (guint i = 0; i < rows->len && seen->len < MOST_METRICS; i++) {
        const Measure *measure = measure_of(rows->pdata[i]);
        if (g_ptr_array_find(seen, measure->metric, NULL))
            continue;
        g_ptr_array_add(seen, (char *)measure->metric);
        guint count;
        double ratio = scorecard_geomean(card, measure->metric, &count);
        if (!count)
            continue;
        json_object *entry = json_append_object(report->document, "geomean");
        json_set_text(entry, "name", card->labels[1]);
        json_set_text(entry, "metric", measure->metric);
        json_set_number(entry, "ratio", ratio);
        json_set_integer(entry, "count", count);
        if (count > 1)
            report_text(report, "Geometric mean of %s over %u benchmarks: %s.", measure->metric,
                        count, format_change(measure->higher_is_better ? 1 / ratio : ratio).text);
    }
}

static void add_unmatched(Report *report, const Scorecard *card, int side)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < card->unmatched[side]->len; i++) {
        const Benchmark *benchmark = card->unmatched[side]->pdata[i];
        g_ptr_array_add(names, benchmark->name);
        json_object *entry = json_append_object(report->document, "unmatched");
        json_set_text(entry, "name", benchmark->name);
        json_set_text(entry, "metric", benchmark->measure.metric);
        json_set_text(entry, "side", side ? "new" : "old");
    }
    g_autofree char *list = list_names(names);
    if (names->len)
        report_text(report, "Only in %s, and so not compared: %s.", card->labels[side], list);
}

static void document_matches(Report *report, const Scorecard *card, bool main)
{
    for (guint i = 0; i < card->matches->len; i++) {
        const Match *match = scorecard_at(card, i);
        Verdict verdict = directed_verdict(match);
        VerdictKey key = {match->name, measure_of(match)->metric, .aside = !main};
        if (match_is_main(match) == main)
            document_add_comparison(report, key, &verdict);
    }
}

static void add_notes(Report *report, const GPtrArray *rows, const Policy *policy)
{
    bool undirected = false, zero = false;
    for (guint i = 0; i < rows->len; i++) {
        const Match *match = rows->pdata[i];
        undirected |= measure_of(match)->undirected;
        zero |= !has_ratio(match);
    }
    if (rows->len > 1)
        report_text(report, "All intervals hold together with %g%% confidence.",
                    100 * (1 - policy->alpha))
            ->tone = TONE_QUIET;
    if (undirected)
        report_note(report, "Some units do not say whether more is better, so they are never "
                            "called slower. `--better lower` or `--better higher` settles it.");
    if (zero)
        report_note(report, "A value of zero has no ratio, and stays out of the geometric mean.");
}

void explain_scorecard(Report *report, const Scorecard *card, const Policy *policy, bool paired)
{
    g_autoptr(GPtrArray) rows = rows_of(card, true);
    g_autoptr(GPtrArray) others = rows_of(card, false);
    if (rows->len) {
        add_answer(report, card, rows);
        add_table(report, card, rows, paired);
    }
    if (card->labels[1])
        add_geomeans(report, card, rows);
    add_unmatched(report, card, 0);
    add_unmatched(report, card, 1);
    if (others->len) {
        report_heading(report, "Other metrics that changed");
        add_table(report, card, others, paired);
    }
    add_notes(report, rows, policy);
    document_matches(report, card, true);
    document_matches(report, card, false);
}
