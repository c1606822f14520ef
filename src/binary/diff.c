#include "binary/diff.h"

#include "binary/data.h"
#include "binary/names.h"

struct BinaryDiff {
    Comparer comparer;
    bool copies; /* both sides are one program */
    GArray *pairs;
    GArray *votes;     /* those that can be trusted */
    GArray *data;      /* of Difference, once asked for */
    guint *pair_of[2]; /* by function */
    guint counts[FUNCTION_STATUS_COUNT];
};

static bool same_section(const Section *a, const Section *b)
{
    if (a->address != b->address || a->size != b->size || a->kind != b->kind)
        return false;
    return a->data && b->data ? memcmp(a->data, b->data, a->size) == 0 : a->data == b->data;
}

/* Stripping changes how code is divided, so a function may lie within one of the other's. */
static bool has_all_functions(const Binary *whole, const Binary *parts)
{
    for (guint i = 0; i < parts->functions->len; i++) {
        const Function *part = binary_function(parts, i),
                       *holder = binary_function_at(whole, part->address);
        if (!holder ||
            (part->symbol && holder->symbol && whole->has_symbols == parts->has_symbols &&
             !g_str_equal(part->symbol, holder->symbol)))
            return false;
    }
    return true;
}

/* Copies of one program need no decoding. */
static bool same_image(const Binary *a, const Binary *b)
{
    if (a == b)
        return true;
    if (a->is_raw || a->is_object || b->is_object || a->sections->len != b->sections->len ||
        a->entry != b->entry)
        return false;
    for (guint i = 0; i < a->sections->len; i++) {
        const Section *x = &g_array_index(a->sections, Section, i);
        if (!g_str_has_prefix(x->name, ".note") &&
            !same_section(x, &g_array_index(b->sections, Section, i)))
            return false;
    }
    return has_all_functions(a, b) && has_all_functions(b, a);
}

static FunctionPair judge_pair(Comparer *comparer, const Function *before, const Function *after)
{
    FunctionPair pair = {
        {before, after}, FUNCTION_CHANGED, compare_functions(comparer, before, after)};
    bool lies_alike = function_shown_address(before) == function_shown_address(after) &&
                      sides_same_padding(comparer->sides, before, after);
    if (!pair.change)
        pair.status = lies_alike ? FUNCTION_IDENTICAL : FUNCTION_MOVED;
    return pair;
}

static void mark_changed(FunctionPair *pair, Change change)
{
    if (pair->sides[0] && pair->sides[1]) {
        pair->status = FUNCTION_CHANGED;
        pair->change = worse(pair->change, change);
    }
}

static FunctionPair *pair_of(const BinaryDiff *diff, guint which, const Function *function)
{
    return &g_array_index(diff->pairs, FunctionPair, diff->pair_of[which][function->index]);
}

static void add_pair(BinaryDiff *diff, FunctionPair pair)
{
    for (guint which = 0; which < 2; which++)
        if (pair.sides[which])
            diff->pair_of[which][pair.sides[which]->index] = diff->pairs->len;
    g_array_append_val(diff->pairs, pair);
}

static void judge_all(BinaryDiff *diff)
{
    Side *sides = diff->comparer.sides;
    g_array_set_size(diff->pairs, 0);
    comparer_forget(&diff->comparer);
    for (guint i = 0; i < sides[1].binary->functions->len; i++) {
        const Function *after = binary_function(sides[1].binary, i), *before = sides[1].partners[i];
        add_pair(diff, before ? judge_pair(&diff->comparer, before, after)
                              : (FunctionPair){{NULL, after}, FUNCTION_ADDED});
    }
    for (guint i = 0; i < sides[0].binary->functions->len; i++)
        if (!sides[0].partners[i])
            add_pair(diff, (FunctionPair){{binary_function(sides[0].binary, i)}, FUNCTION_REMOVED});
}

/* A function whose cold part changed has changed. */
static void inherit_from_cold_parts(BinaryDiff *diff)
{
    const Side *side = &diff->comparer.sides[1];
    for (guint i = 0; i < side->binary->functions->len; i++) {
        const Function *function = binary_function(side->binary, i);
        FunctionPair *pair = pair_of(diff, 1, function);
        const Shape *shape = side_shape(side, function);
        for (guint k = 0;
             pair->status < FUNCTION_CHANGED && function->symbol && k < shape->reference_count;
             k++) {
            const Reference *reference = side_reference(side, shape, k);
            const Function *part = binary_function_at(side->binary, reference->target);
            if (!part || !part->symbol || !pair_of(diff, 1, part)->change)
                continue;
            g_autofree char *parent = symbol_cold_parent(part->symbol);
            if (parent && symbol_key(parent) == symbol_key(function->symbol))
                mark_changed(pair, MIN(pair_of(diff, 1, part)->change, CHANGE_COLD_PART));
        }
    }
}

static void compare_all(BinaryDiff *diff)
{
    enum { MOST_PASSES = 3 };
    Comparer *comparer = &diff->comparer;
    sides_scan(comparer->sides);
    sides_match(comparer->sides);
    /* A nameless constant that differs casts doubt on the one before it. */
    guint passes = 0, differing;
    do {
        differing = g_hash_table_size(comparer->differing);
        judge_all(diff);
    } while (++passes < MOST_PASSES && g_hash_table_size(comparer->differing) > differing);

    g_autoptr(GHashTable) outvoted = comparer_outvoted(comparer);
    for (guint i = 0; i < diff->pairs->len; i++) {
        FunctionPair *pair = &g_array_index(diff->pairs, FunctionPair, i);
        if (g_hash_table_contains(outvoted, pair->sides[0]))
            mark_changed(pair, CHANGE_UNSURE);
    }
    inherit_from_cold_parts(diff);
    for (guint i = 0; i < comparer->votes->len; i++) {
        const Vote *vote = &g_array_index(comparer->votes, Vote, i);
        if (pair_of(diff, 0, vote->function)->change < CHANGE_TARGET &&
            !g_hash_table_contains(outvoted, vote->function))
            g_array_append_val(diff->votes, *vote);
    }
}

static void pair_copies(BinaryDiff *diff)
{
    Side *sides = diff->comparer.sides;
    for (guint which = 0; which < 2; which++) {
        const Binary *other = sides[!which].binary;
        for (guint i = 0; i < sides[which].binary->functions->len; i++) {
            const Function *function = binary_function(sides[which].binary, i);
            sides[which].partners[i] =
                other == function->binary ? function : binary_function_at(other, function->address);
        }
    }
    for (guint i = 0; i < sides[1].binary->functions->len; i++)
        add_pair(diff, (FunctionPair){{sides[1].partners[i], binary_function(sides[1].binary, i)}});
    for (guint i = 0; i < sides[0].binary->functions->len; i++)
        if (sides[1].partners[sides[0].partners[i]->index]->index != i)
            add_pair(diff,
                     (FunctionPair){{binary_function(sides[0].binary, i), sides[0].partners[i]}});
}

BinaryDiff *binary_diff_new(Binary *before, Binary *after, GError **error)
{
    if (before->arch != after->arch) {
        (void)fail(error,
                   "%s is for %s and %s for %s; code of two architectures cannot be compared",
                   before->path, arch_name(before->arch), after->path, arch_name(after->arch));
        return NULL;
    }
    BinaryDiff *diff = g_new0(BinaryDiff, 1);
    comparer_init(&diff->comparer, before, after);
    diff->pairs = g_array_new(false, false, sizeof(FunctionPair));
    diff->votes = g_array_new(false, false, sizeof(Vote));
    diff->pair_of[0] = g_new(guint, before->functions->len);
    diff->pair_of[1] = g_new(guint, after->functions->len);
    diff->copies = same_image(before, after);
    if (diff->copies)
        pair_copies(diff);
    else
        compare_all(diff);
    for (guint i = 0; i < diff->pairs->len; i++)
        diff->counts[binary_diff_at(diff, i)->status]++;
    return diff;
}

void binary_diff_free(BinaryDiff *diff)
{
    if (!diff)
        return;
    comparer_clear(&diff->comparer);
    g_array_unref(diff->pairs);
    g_array_unref(diff->votes);
    g_clear_pointer(&diff->data, g_array_unref);
    g_free(diff->pair_of[0]);
    g_free(diff->pair_of[1]);
    g_free(diff);
}

Comparer *binary_diff_comparer(BinaryDiff *diff)
{
    sides_scan(diff->comparer.sides);
    comparer_forget(&diff->comparer);
    return &diff->comparer;
}

Binary *binary_diff_side(const BinaryDiff *diff, guint side)
{
    return diff->comparer.sides[side].binary;
}

guint binary_diff_size(const BinaryDiff *diff)
{
    return diff->pairs->len;
}

const FunctionPair *binary_diff_at(const BinaryDiff *diff, guint index)
{
    return &g_array_index(diff->pairs, FunctionPair, index);
}

guint binary_diff_count(const BinaryDiff *diff, FunctionStatus status)
{
    return diff->counts[status];
}

const FunctionPair *binary_diff_find(const BinaryDiff *diff, const Function *function)
{
    return pair_of(diff, function->binary != binary_diff_side(diff, 0), function);
}

FunctionPair binary_diff_compare(BinaryDiff *diff, const Function *before, const Function *after)
{
    if (pair_of(diff, 0, before)->sides[1] == after)
        return *pair_of(diff, 0, before);
    Comparer *comparer = binary_diff_comparer(diff);
    FunctionPair pair = judge_pair(comparer, before, after);
    /* One pair's votes prove nothing, except that within a file a variable has one address. */
    for (guint i = 0; i < comparer->votes->len; i++) {
        const Vote *vote = &g_array_index(comparer->votes, Vote, i);
        if (vote->addresses[0] != vote->addresses[1])
            mark_changed(&pair, diff->copies ? CHANGE_TARGET : CHANGE_UNSURE);
    }
    return pair;
}

bool binary_diff_same_functions(const BinaryDiff *diff)
{
    return diff->counts[FUNCTION_IDENTICAL] + diff->counts[FUNCTION_MOVED] == diff->pairs->len;
}

static int by_certainty_and_kind(const void *left, const void *right)
{
    const Difference *a = left, *b = right;
    return a->unsure != b->unsure ? a->unsure - b->unsure : (int)a->kind - (int)b->kind;
}

const GArray *binary_diff_data(BinaryDiff *diff)
{
    if (!diff->data && diff->copies)
        diff->data = g_array_new(false, false, sizeof(Difference));
    if (!diff->data) {
        GArray *votes = diff->comparer.votes;
        g_array_append_vals(g_array_set_size(votes, 0), diff->votes->data, diff->votes->len);
        diff->data = data_differences(&diff->comparer, binary_diff_same_functions(diff));
        g_array_sort(diff->data, by_certainty_and_kind);
        comparer_forget(&diff->comparer);
    }
    return diff->data;
}

bool binary_diff_same_code(BinaryDiff *diff)
{
    if (!binary_diff_same_functions(diff))
        return false;
    const GArray *data = binary_diff_data(diff);
    for (guint i = 0; i < data->len; i++)
        if (g_array_index(data, Difference, i).kind != DIFFERENCE_SEARCH_PATH)
            return false;
    return true;
}

const char *function_status_name(FunctionStatus status)
{
    static const char *const names[] = {"identical", "moved", "changed", "added", "removed"};
    return names[status];
}

const Function *function_pair_namesake(const FunctionPair *pair)
{
    bool only_old_is_named =
        pair->sides[0] && pair->sides[0]->symbol && pair->sides[1] && !pair->sides[1]->symbol;
    return pair->sides[pair->sides[1] && !only_old_is_named];
}

const char *function_pair_name(const FunctionPair *pair)
{
    return function_name(function_pair_namesake(pair));
}
