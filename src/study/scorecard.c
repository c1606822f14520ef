#include "study/scorecard.h"

#include "import/spelling.h"
#include "import/text.h"
#include "study/unpaired.h"
#include <math.h>

/* A file with more variants than this is a sweep, not a contest. */
enum { MOST_RIVALS = 12 };

static Scorecard *scorecard_new(const char *before_label, const char *after_label)
{
    Scorecard *card = g_new(Scorecard, 1);
    *card = (Scorecard){{before_label, after_label},
                        g_array_new(false, true, sizeof(Match)),
                        {g_ptr_array_new(), g_ptr_array_new()}};
    return card;
}

void scorecard_free(Scorecard *card)
{
    g_array_unref(card->matches);
    g_ptr_array_unref(card->unmatched[0]);
    g_ptr_array_unref(card->unmatched[1]);
    g_free(card);
}

Match *scorecard_at(const Scorecard *card, guint index)
{
    return &g_array_index(card->matches, Match, index);
}

bool match_is_main(const Match *match)
{
    return !match->before->secondary || !match->after->secondary;
}

static void add_match(Scorecard *card, const char *name, const Benchmark *before,
                      const Benchmark *after)
{
    Match match = {name, before, after, {.ratio = 1, .low = 0, .high = INFINITY}};
    g_array_append_val(card->matches, match);
}

/* The same metric; or a time for a throughput, if neither side has both. */
static Benchmark *counterpart(const Benchmark *benchmark, const BenchmarkSet *own,
                              const BenchmarkSet *other)
{
    const char *metric = benchmark->measure.metric;
    Benchmark *found = benchmark_set_find(other, benchmark->name, metric);
    if (found || !text_is_one_of(metric, "time|throughput"))
        return found;
    const char *inverse = g_str_equal(metric, "time") ? "throughput" : "time";
    return benchmark_set_find(own, benchmark->name, inverse)
               ? NULL
               : benchmark_set_find(other, benchmark->name, inverse);
}

/* Maps each spelling to the one Benchmark that has it, or to NULL if several do. */
static GHashTable *by_spelling(const GPtrArray *benchmarks)
{
    GHashTable *table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < benchmarks->len; i++) {
        Benchmark *benchmark = benchmarks->pdata[i];
        char *key = spelling_key(benchmark->name);
        g_hash_table_insert(table, key, g_hash_table_contains(table, key) ? NULL : benchmark);
    }
    return table;
}

/* Of those left over, `Parse` on one side is `parse` on the other. */
static void match_respelled(Scorecard *card)
{
    GPtrArray **left = card->unmatched;
    g_autoptr(GHashTable) before = by_spelling(left[0]);
    g_autoptr(GHashTable) after = by_spelling(left[1]);
    for (int side = 0; side < 2; side++) {
        guint kept = 0;
        for (guint i = 0; i < left[side]->len; i++) {
            g_autofree char *key = spelling_key(((Benchmark *)left[side]->pdata[i])->name);
            const Benchmark *from = g_hash_table_lookup(before, key);
            const Benchmark *to = g_hash_table_lookup(after, key);
            if (!from || !to || from->measure.metric != to->measure.metric)
                left[side]->pdata[kept++] = left[side]->pdata[i];
            else if (side == 0)
                add_match(card, from->name, from, to);
        }
        g_ptr_array_set_size(left[side], (int)kept);
    }
}

/* One command timed before a change and another after it need not have one name. */
static void match_lone_commands(Scorecard *card, const BenchmarkSet *before,
                                const BenchmarkSet *after)
{
    if (card->matches->len || card->unmatched[0]->len != 1 || card->unmatched[1]->len != 1 ||
        !before->rival_benchmarks || !after->rival_benchmarks)
        return;
    const Benchmark *from = card->unmatched[0]->pdata[0], *to = card->unmatched[1]->pdata[0];
    if (from->measure.metric != to->measure.metric)
        return;
    add_match(card, to->name, from, to);
    g_ptr_array_set_size(card->unmatched[0], 0);
    g_ptr_array_set_size(card->unmatched[1], 0);
}

Scorecard *scorecard_match(const BenchmarkSet *before, const BenchmarkSet *after)
{
    Scorecard *card = scorecard_new("OLD", "NEW");
    for (guint i = 0; i < before->benchmarks->len; i++) {
        Benchmark *from = before->benchmarks->pdata[i], *to = counterpart(from, before, after);
        if (to)
            add_match(card, from->name, from, to);
        else if (!from->secondary)
            g_ptr_array_add(card->unmatched[0], from);
    }
    for (guint i = 0; i < after->benchmarks->len; i++) {
        Benchmark *to = after->benchmarks->pdata[i];
        if (!to->secondary && !counterpart(to, after, before))
            g_ptr_array_add(card->unmatched[1], to);
    }
    match_respelled(card);
    match_lone_commands(card, before, after);
    return card;
}

static Scorecard *against_first_benchmark(const BenchmarkSet *set)
{
    const Benchmark *first = set->benchmarks->pdata[0];
    Scorecard *card = scorecard_new(first->name, NULL);
    for (guint i = 1; i < set->benchmarks->len; i++) {
        const Benchmark *later = set->benchmarks->pdata[i];
        const Benchmark *base = benchmark_set_find(set, first->name, later->measure.metric);
        if (base && base != later)
            add_match(card, later->name, base, later);
    }
    return card;
}

/* The Benchmark of the same family and metric under another variant, or NULL. */
static Benchmark *under_variant(const BenchmarkSet *set, const Benchmark *benchmark,
                                const char *variant)
{
    g_autofree char *name = benchmark_qualified_name(benchmark->family, variant);
    return benchmark_set_find(set, name, benchmark->measure.metric);
}

static Scorecard *between_variants(const BenchmarkSet *set, const char *first, const char *later,
                                   bool only_rival)
{
    Scorecard *card = scorecard_new(first, later);
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        int side = g_str_equal(benchmark->variant, later);
        if (!side && !g_str_equal(benchmark->variant, first))
            continue;
        Benchmark *other = under_variant(set, benchmark, side ? first : later);
        if (other && !side)
            add_match(card, only_rival ? other->family : other->name, benchmark, other);
        else if (!other && !benchmark->secondary)
            g_ptr_array_add(card->unmatched[side], benchmark);
    }
    return card;
}

static void keep_if_matched(GPtrArray *cards, Scorecard *card)
{
    if (card->matches->len)
        g_ptr_array_add(cards, card);
    else
        scorecard_free(card);
}

GPtrArray *scorecards_within(const BenchmarkSet *set)
{
    GPtrArray *cards = g_ptr_array_new_with_free_func((GDestroyNotify)scorecard_free);
    if (set->rival_benchmarks)
        keep_if_matched(cards, against_first_benchmark(set));
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    for (guint i = 0; set->rival_variants && i < set->benchmarks->len; i++) {
        char *variant = ((Benchmark *)set->benchmarks->pdata[i])->variant;
        if (*variant && !g_ptr_array_find_with_equal_func(variants, variant, g_str_equal, NULL))
            g_ptr_array_add(variants, variant);
        if (variants->len > MOST_RIVALS)
            return cards;
    }
    for (guint i = 1; i < variants->len; i++)
        keep_if_matched(cards, between_variants(set, variants->pdata[0], variants->pdata[i],
                                                variants->len == 2));
    return cards;
}

/* Bonferroni's bound needs no independence, and benchmarks of one session have none. */
void scorecards_judge(Scorecard *const *cards, guint count, const Policy *policy, double drift)
{
    guint all = 0, main = 0;
    for (guint c = 0; c < count; c++)
        for (guint i = 0; i < cards[c]->matches->len; i++)
            all++, main += match_is_main(scorecard_at(cards[c], i));
    for (guint c = 0; c < count; c++) {
        for (guint i = 0; i < cards[c]->matches->len; i++) {
            Match *match = scorecard_at(cards[c], i);
            Policy shared = *policy;
            shared.alpha /= match_is_main(match) ? main : all;
            match->verdict = judge_unpaired(match->before, match->after, &shared, drift);
        }
    }
}

double scorecard_geomean(const Scorecard *card, const char *metric, guint *count)
{
    double sum = 0;
    *count = 0;
    for (guint i = 0; i < card->matches->len; i++) {
        const Match *match = scorecard_at(card, i);
        if (match_is_main(match) && g_str_equal(match->before->measure.metric, metric) &&
            match->before->summary.mean > 0 && match->after->summary.mean > 0) {
            sum += log(match->verdict.ratio);
            ++*count;
        }
    }
    return *count ? exp(sum / *count) : NAN;
}
