#include "explain/jit_code.h"

#include "binary/loops.h"
#include "explain/code.h"
#include "profile/recording.h"
#include "study/jit_binary.h"

enum { MAX_ROWS = 36, MAX_TIERS = 12, MAX_LOOP_BYTES = 4 * MAX_ROWS };
#define HOT_SHARE 0.15

struct JitDiff {
    JitView views[2];
    Binary *binaries[2];
    BinaryDiff *diff;
};

JitDiff *jit_diff_new(JitView left, JitView right)
{
    if (!left.log || !right.log)
        return NULL;
    g_autoptr(JitDiff) diff = g_new(JitDiff, 1);
    *diff = (JitDiff){{left, right}, {jit_binary_new(left.log, left.label, NULL)}};
    diff->binaries[1] =
        right.log == left.log ? diff->binaries[0] : jit_binary_new(right.log, right.label, NULL);
    if (diff->binaries[0] && diff->binaries[1])
        diff->diff = binary_diff_new(diff->binaries[0], diff->binaries[1], NULL);
    return diff->diff ? g_steal_pointer(&diff) : NULL;
}

void jit_diff_free(JitDiff *diff)
{
    if (!diff)
        return;
    g_clear_pointer(&diff->diff, binary_diff_free);
    if (diff->binaries[1] != diff->binaries[0])
        g_clear_pointer(&diff->binaries[1], binary_free);
    g_clear_pointer(&diff->binaries[0], binary_free);
    g_free(diff);
}

FunctionPair jit_diff_compare(JitDiff *diff, const JitCode *left, const JitCode *right)
{
    return binary_diff_compare(diff->diff,
                               jit_binary_function(diff->binaries[0], diff->views[0].log, left),
                               jit_binary_function(diff->binaries[1], diff->views[1].log, right));
}

static GArray *heat_of(const JitView *view, const JitCode *code)
{
    GArray *heat = g_array_new(false, false, sizeof(Heat));
    for (guint i = 0; view->hits && i < view->hits->len; i++) {
        const Hit *hit = &g_array_index(view->hits, Hit, i);
        if (hit->pid == code->pid && hit->ip - code->address < code->size)
            g_array_append_vals(heat, &(Heat){hit->ip, hit->seconds}, 1);
    }
    return heat;
}

/* The smallest loop that holds most of the heat; its size is 0 if there is none. */
static Loop hot_loop(const Function *function, const GArray *heat)
{
    g_autoptr(GArray) loops = function_loops(function);
    Loop best = {0};
    for (guint l = 0; l < loops->len; l++) {
        const Loop *loop = &g_array_index(loops, Loop, l);
        guint inside = 0;
        for (guint i = 0; i < heat->len; i++)
            inside += g_array_index(heat, Heat, i).address - loop->address < loop->size;
        if (5 * inside > 4 * heat->len && (!best.size || loop->size < best.size))
            best = *loop;
    }
    return best;
}

/* In the whole method, one side's hot loop may line up with a cold copy of the other's, and what
 * it gained then looks unchanged. So the two loops are also compared on their own. */
static void explain_hot_loops(Report *report, const FunctionPair *pair, CodeView view)
{
    Loop loops[] = {hot_loop(pair->sides[0], view.heat[0]), hot_loop(pair->sides[1], view.heat[1])};
    if (!loops[0].size || !loops[1].size || loops[0].size == loops[1].size ||
        MAX(loops[0].size, loops[1].size) > MAX_LOOP_BYTES)
        return;
    RawCode codes[2];
    for (guint side = 0; side < 2; side++) {
        const Function *function = pair->sides[side];
        codes[side] = (RawCode){"the hot loop", loops[side].address, loops[side].size,
                                function->code + (loops[side].address - function->address)};
    }
    Arch arch = binary_arch(pair->sides[0]->binary);
    g_autoptr(Binary) left = binary_from_code(view.labels[0], arch, &codes[0], 1);
    g_autoptr(Binary) right = binary_from_code(view.labels[1], arch, &codes[1], 1);
    g_autoptr(BinaryDiff) diff = binary_diff_new(left, right, NULL);
    FunctionPair alone =
        binary_diff_compare(diff, binary_function(left, 0), binary_function(right, 0));
    explain_code(report, diff, &alone, view);
}

void explain_jit_codes(Report *report, JitDiff *diff, const JitCode *left, const JitCode *right)
{
    g_autoptr(GArray) left_heat = heat_of(&diff->views[0], left);
    g_autoptr(GArray) right_heat = heat_of(&diff->views[1], right);
    CodeView view = {{diff->views[0].label, diff->views[1].label},
                     {left_heat->len ? left_heat : NULL, right_heat->len ? right_heat : NULL},
                     MAX_ROWS};
    FunctionPair pair = jit_diff_compare(diff, left, right);
    explain_code(report, diff->diff, &pair, view);
    if (view.heat[0] && view.heat[1])
        explain_hot_loops(report, &pair, view);
}

/* One tier of one method: on each side, its code with most samples. */
typedef struct {
    const JitTier *tier;
    const JitCode *codes[2];
    guint best[2], samples[2];
} TierPair;

typedef struct {
    TierPair pairs[MAX_TIERS];
    guint count, samples[2];
} Tiers;

static void collect_tiers(Tiers *tiers, const JitView *view, guint side, const char *identity)
{
    for (guint i = 0; i < view->log->codes->len; i++) {
        const JitCode *code = view->log->codes->pdata[i];
        if (!code->tier || !code->bytes || !code->size || !g_str_equal(code->identity, identity))
            continue;
        TierPair *pair = tiers->pairs;
        while (pair->tier && pair->tier != code->tier && pair + 1 < tiers->pairs + MAX_TIERS)
            pair++;
        tiers->count += !pair->tier;
        pair->tier = code->tier;
        g_autoptr(GArray) heat = heat_of(view, code);
        pair->samples[side] += heat->len;
        tiers->samples[side] += heat->len;
        if (heat->len >= pair->best[side]) {
            pair->best[side] = heat->len;
            pair->codes[side] = code;
        }
    }
}

static int by_rank(const void *a, const void *b)
{
    return ((const TierPair *)a)->tier->rank - ((const TierPair *)b)->tier->rank;
}

/* Returns whether the code differs. */
static bool add_tier_row(Table *table, JitDiff *diff, const Tiers *tiers, const TierPair *pair)
{
    table_cell(table, TONE_PLAIN, "%s", pair->tier->name);
    for (guint side = 0; side < 2; side++) {
        if (!pair->codes[side])
            table_cell(table, TONE_QUIET, "-");
        else if (tiers->samples[side] == 0)
            table_cell(table, TONE_PLAIN, "%s", format_bytes(pair->codes[side]->size).text);
        else
            table_cell(table, TONE_PLAIN, "%s, %s of its time",
                       format_bytes(pair->codes[side]->size).text,
                       format_percent((double)pair->samples[side] / tiers->samples[side]).text);
    }
    if (!pair->codes[0] || !pair->codes[1]) {
        table_cell(table, TONE_WARNING, "only in %s", diff->views[!pair->codes[0]].label);
        return false;
    }
    FunctionPair result = jit_diff_compare(diff, pair->codes[0], pair->codes[1]);
    bool changed = result.status == FUNCTION_CHANGED;
    table_cell(table, changed ? TONE_WARNING : TONE_PLAIN, "%s",
               changed ? change_phrase(result.change) : "the same");
    return changed;
}

static const TierPair *hottest_tier(const Tiers *tiers, guint side)
{
    const TierPair *best = NULL;
    for (const TierPair *pair = tiers->pairs; pair < tiers->pairs + tiers->count; pair++)
        if (pair->codes[side] && (!best || pair->samples[side] >= best->samples[side]))
            best = pair;
    return best;
}

bool explain_method_tiers(Report *report, JitView left, JitView right, const char *identity)
{
    return explain_method_tier(report, left, right, identity, NULL);
}

bool explain_method_tier(Report *report, JitView left, JitView right, const char *identity,
                         const JitTier *only)
{
    Tiers tiers = {0};
    if (!left.log || !right.log)
        return false;
    collect_tiers(&tiers, &left, 0, identity);
    collect_tiers(&tiers, &right, 1, identity);
    qsort(tiers.pairs, tiers.count, sizeof(TierPair), by_rank);
    const TierPair *hottest[] = {hottest_tier(&tiers, 0), hottest_tier(&tiers, 1)};
    g_autoptr(JitDiff) diff = hottest[0] && hottest[1] ? jit_diff_new(left, right) : NULL;
    if (!diff)
        return false;

    Table *table = report_table(report, "lrrl", "tier", left.label, right.label, "code");
    bool shown = false;
    for (const TierPair *pair = tiers.pairs; pair < tiers.pairs + tiers.count; pair++) {
        bool hot = pair->samples[0] >= HOT_SHARE * tiers.samples[0] ||
                   pair->samples[1] >= HOT_SHARE * tiers.samples[1];
        if (add_tier_row(table, diff, &tiers, pair) && (only ? pair->tier == only : hot)) {
            explain_jit_codes(report, diff, pair->codes[0], pair->codes[1]);
            shown = true;
        }
    }
    if (!shown && !only && hottest[0] != hottest[1])
        explain_jit_codes(report, diff, hottest[0]->codes[0], hottest[1]->codes[1]);
    return true;
}
