#include "explain/scorecard.h"

#include "explain/benchmarks.h"
#include "explain/verdict.h"
#include "report/prose.h"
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

static GPtrArray *main_rows(const Scorecard *card)
{
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < card->matches->len; i++)
        if (match_is_main(scorecard_at(card, i)))
            g_ptr_array_add(rows, scorecard_at(card, i));
    g_ptr_array_sort(rows, compare_matches);
    return rows;
}

/* The secondary Matches that differ. A CPU time or a bandwidth that follows the time is no news. */
static GPtrArray *other_rows(const Scorecard *card, const GPtrArray *main)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < main->len; i++)
        g_hash_table_insert(by_name, (char *)((Match *)main->pdata[i])->name, main->pdata[i]);
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < card->matches->len; i++) {
        Match *match = scorecard_at(card, i);
        const Match *leader = g_hash_table_lookup(by_name, match->name);
        bool follows = leader && measure_is_timed(measure_of(match)) &&
                       match->verdict.word == leader->verdict.word;
        if (!match_is_main(match) && verdict_differs(&match->verdict) && !follows)
            g_ptr_array_add(rows, match);
    }
    g_ptr_array_sort(rows, compare_matches);
    return rows;
}

static bool has_ratio(const Match *match)
{
    return match->before->summary.mean > 0 && match->after->summary.mean > 0;
}

static void add_figures(Table *table, const Match *match, bool with_metric, bool paired)
{
    Verdict shown = shown_verdict(match), directed = directed_verdict(match);
    Tone tone = verdict_differs(&directed) ? verdict_tone(&directed) : TONE_PLAIN;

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
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < rows->len; i++) {
        const Match *match = rows->pdata[i];
        with_metric |= !g_str_equal(measure_of(match)->metric, "time");
        g_ptr_array_add(names, (char *)match->name);
    }
    size_t prefix = explain_shared_prefix(report, names);
    g_autofree char *alignment =
        g_strconcat(with_metric ? "ll" : "l", "rrrr", paired ? "rl" : "l", NULL);
    const char *headers[] = {"benchmark",
                             with_metric ? "metric" : NULL,
                             card->labels[1] ? card->labels[0] : "first command",
                             card->labels[1] ? card->labels[1] : "this one",
                             "change",
                             "interval",
                             paired ? "pairs" : NULL,
                             "verdict"};
    Table *table = report_table_without_header(report, alignment);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++)
        if (headers[i])
            table_cell(table, TONE_PLAIN, "%s", headers[i]);
    for (guint i = 0; i < MIN(rows->len, MOST_BENCHMARK_ROWS); i++) {
        table_cell(table, TONE_PLAIN, "%s", shown_name((char *)names->pdata[i] + prefix).text);
        add_figures(table, rows->pdata[i], with_metric, paired);
    }
    explain_rows_left_out(report, rows->len);
}

/* "NEW is slower in 2 of 40 benchmarks, most in `parse` (time +12.0%)." */
static char *difference_headline(const Scorecard *card, const GPtrArray *rows, VerdictWord word,
                                 guint count)
{
    const Match *top = NULL;
    for (guint i = 0; !top || directed_verdict(top).word != word; i++)
        top = rows->pdata[i];
    const char *said = word_for(top), *label = card->labels[1];
    if (!g_str_equal(said, verdict_word_name(word)))
        said = word == VERDICT_SLOWER ? "worse" : "better";
    ShownName name = shown_name(top->name);
    g_autofree char *size = g_strdup_printf(
        "%s %s", measure_of(top)->metric,
        has_ratio(top) ? format_change(shown_verdict(top).ratio).text : word_for(top));
    if (!label)
        return prose_printf("`%s` is %s than `%s` (%s).", name.text, said,
                            shown_name(card->labels[0]).text, size);
    if (rows->len == 1)
        return prose_printf("%s is %s in `%s` (%s).", label, said, name.text, size);
    return prose_printf("%s is %s in %u of %u benchmarks%s `%s` (%s).", label, said, count,
                        rows->len, count > 1 ? ", most in" : ":", name.text, size);
}

static char *headline(const Scorecard *card, const GPtrArray *rows, VerdictWord word, guint count)
{
    if (word == VERDICT_SLOWER || word == VERDICT_FASTER)
        return difference_headline(card, rows, word, count);
    if (!card->labels[1])
        return prose_printf("No command is shown to differ from `%s`.",
                            shown_name(card->labels[0]).text);
    if (word == VERDICT_INCONCLUSIVE)
        return g_strdup_printf("%s is not shown to be slower or faster.", card->labels[1]);
    return g_strdup_printf("%s is the same%s.", card->labels[1],
                           rows->len > 1 ? " in every benchmark" : "");
}

static void add_answer(Report *report, const Scorecard *card, const GPtrArray *rows)
{
    static const VerdictWord by_weight[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_INCONCLUSIVE,
                                            VERDICT_SAME};
    g_autoptr(GString) tally = g_string_new(NULL);
    for (size_t w = 0; w < G_N_ELEMENTS(by_weight); w++) {
        Verdict kind = {by_weight[w]};
        guint count = 0;
        for (guint i = 0; i < rows->len; i++)
            count += directed_verdict(rows->pdata[i]).word == kind.word;
        if (count && !tally->len) {
            g_autofree char *sentence = headline(card, rows, kind.word, count);
            report_answer(report, verdict_tone(&kind), "%s", sentence);
        }
        if (count)
            g_string_append_printf(tally, "%s%u %s", tally->len ? ", " : "", count,
                                   verdict_word_name(kind.word));
    }
    if (strchr(tally->str, ','))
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
        json_set_text(entry, "metric", measure_key(measure));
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
        json_set_text(entry, "metric", measure_key(&benchmark->measure));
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
        VerdictKey key = {match->name, measure_key(measure_of(match)), .aside = !main};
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

const Match *least_known_match(const Scorecard *card)
{
    const Match *worst = NULL;
    for (guint i = 0; i < card->matches->len; i++) {
        const Match *match = scorecard_at(card, i);
        if (match_is_main(match) && match->verdict.word == VERDICT_INCONCLUSIVE &&
            !match->cleared && (!worst || match->verdict.high > worst->verdict.high))
            worst = match;
    }
    return worst;
}

void explain_scorecard(Report *report, const Scorecard *card, const Policy *policy, bool paired)
{
    g_autoptr(GPtrArray) rows = main_rows(card);
    g_autoptr(GPtrArray) others = other_rows(card, rows);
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
