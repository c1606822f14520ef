/* Functions, and places in them. */
#include "binary/compare.h"

#include "binary/hash.h"
#include "binary/names.h"

static guint hash_pair(const void *key)
{
    const AddressPair *pair = key;
    return hash_mix(hash_mix(0, pair->a), pair->b);
}

static gboolean equal_pairs(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(AddressPair)) == 0;
}

void comparer_init(Comparer *comparer, Binary *before, Binary *after)
{
    *comparer = (Comparer){
        .known = g_hash_table_new_full(hash_pair, equal_pairs, g_free, NULL),
        .differing = g_hash_table_new_full(hash_pair, equal_pairs, g_free, NULL),
        .doubted = g_hash_table_new(NULL, NULL),
        .trail = g_ptr_array_new(),
        .votes = g_array_new(false, false, sizeof(Vote)),
    };
    side_init(&comparer->sides[0], before);
    side_init(&comparer->sides[1], after);
}

void comparer_clear(Comparer *comparer)
{
    side_clear(&comparer->sides[0]);
    side_clear(&comparer->sides[1]);
    g_hash_table_unref(comparer->known);
    g_hash_table_unref(comparer->differing);
    g_hash_table_unref(comparer->doubted);
    g_ptr_array_unref(comparer->trail);
    g_array_unref(comparer->votes);
}

void comparer_forget(Comparer *comparer)
{
    g_hash_table_remove_all(comparer->known);
    g_array_set_size(comparer->votes, 0);
}

void comparer_followed(Comparer *comparer, uint64_t a, uint64_t b, uint64_t size)
{
    g_array_append_val(comparer->sides[0].followed, ((Span){a, size}));
    g_array_append_val(comparer->sides[1].followed, ((Span){b, size}));
}

/* Nops that only one side has must be padding. */
static bool same_nops(const Side sides[2], const Shape *a, const Shape *b)
{
    const Padding *left = &g_array_index(sides[0].paddings, Padding, a->paddings);
    const Padding *right = &g_array_index(sides[1].paddings, Padding, b->paddings);
    for (guint i = 0, j = 0; i < a->padding_count || j < b->padding_count;) {
        uint32_t next_left = i < a->padding_count ? left[i].before : UINT32_MAX;
        uint32_t next_right = j < b->padding_count ? right[j].before : UINT32_MAX;
        Padding none = {.aligns = true};
        Padding x = next_left <= next_right ? left[i++] : none;
        Padding y = next_right <= next_left ? right[j++] : none;
        if ((x.length != y.length || x.count != y.count) && !(x.aligns && y.aligns))
            return false;
    }
    return true;
}

/* Some JIT compilers log a function before its bytes are in place. */
static bool is_blank(const Function *function)
{
    for (uint64_t i = 0; function->binary->is_raw && i < function->size; i++)
        if (function->code[i])
            return false;
    return function->binary->is_raw;
}

static Change compare_handlers(Comparer *comparer, const Shape *a, const Shape *b)
{
    if (a->handlers != b->handlers || a->handler_count != b->handler_count)
        return CHANGE_HANDLERS;
    Change change = CHANGE_NONE;
    for (guint i = a->reference_count; i < a->reference_count + a->handler_count; i++)
        change = worse(change,
                       compare_targets(comparer, side_reference(&comparer->sides[0], a, i)->target,
                                       side_reference(&comparer->sides[1], b, i)->target, 0));
    return MIN(change, CHANGE_HANDLERS);
}

Change compare_functions(Comparer *comparer, const Function *before, const Function *after)
{
    const Side *sides = comparer->sides;
    const Shape *a = side_shape(&sides[0], before), *b = side_shape(&sides[1], after);
    if (is_blank(before) || is_blank(after))
        return CHANGE_UNSURE;
    if (!sides_same_shape(sides, before, after) || !same_nops(sides, a, b))
        return CHANGE_INSTRUCTIONS;

    Assumption assumption = {{before, after}, comparer->assumed};
    comparer->assumed = &assumption;
    Change change = worse(compare_handlers(comparer, a, b),
                          a->undecoded || b->undecoded ? CHANGE_UNSURE : CHANGE_NONE);
    for (guint i = 0; i < a->reference_count && change != CHANGE_INSTRUCTIONS; i++)
        change = worse(change, compare_references(comparer, side_reference(&sides[0], a, i),
                                                  side_reference(&sides[1], b, i)));
    comparer->assumed = assumption.outer;
    return change;
}

static bool is_cold(const Function *function)
{
    g_autofree char *parent = function->symbol ? symbol_cold_parent(function->symbol) : NULL;
    return parent != NULL;
}

/* Partners correspond. So do copies that nothing tells apart, and the cold parts of a pair. */
static bool correspond(Comparer *comparer, const Function *before, const Function *after)
{
    enum { DEEPEST = 3 };
    guint depth = 0;
    for (const Assumption *each = comparer->assumed; each; each = each->outer, depth++)
        if (each->functions[0] == before && each->functions[1] == after)
            return true;
    if (before->binary->is_raw)
        return g_strcmp0(before->symbol, after->symbol) == 0;
    if (comparer->sides[0].partners[before->index] == after)
        return true;
    if (before->symbol && after->symbol) {
        if (share_a_name(comparer, before->address, after->address, false) &&
            side_key_count(&comparer->sides[0], symbol_key(before->symbol)) == 1 &&
            side_key_count(&comparer->sides[1], symbol_key(after->symbol)) == 1)
            return true;
        if (symbol_key(before->symbol) != symbol_key(after->symbol) &&
            !(is_cold(before) && is_cold(after)))
            return false;
    }
    return depth < DEEPEST && compare_functions(comparer, before, after) == CHANGE_NONE;
}

/* The function that holds an address, or that ends there: a switch's impossible cases do. */
static const Function *function_reached(const Comparer *comparer, guint which, uint64_t address)
{
    const Binary *binary = comparer->sides[which].binary;
    const Function *function = binary_function_at(binary, address);
    return function ? function : binary_function_at(binary, address - 1);
}

static bool same_place(Comparer *comparer, const Function *before, uint64_t a,
                       const Function *after, uint64_t b)
{
    if (!before || !after || !before->code || a - before->address > before->size ||
        b - after->address > after->size)
        return false;
    a -= before->address;
    b -= after->address;
    if ((a || b) && code_position(side_code(&comparer->sides[0], before), a) !=
                        code_position(side_code(&comparer->sides[1], after), b))
        return false;
    return correspond(comparer, before, after);
}

Change compare_places(Comparer *comparer, uint64_t a, uint64_t b)
{
    const Function *before = function_reached(comparer, 0, a);
    const Function *after = function_reached(comparer, 1, b);
    const Function *const *own = comparer->assumed ? comparer->assumed->functions : NULL;
    if (same_place(comparer, before, a, after, b) ||
        (own && same_place(comparer, own[0], a, own[1], b)) || share_a_name(comparer, a, b, true))
        return CHANGE_NONE;
    return before || after ? CHANGE_TARGET : CHANGE_UNSURE;
}

bool share_a_name(const Comparer *comparer, uint64_t a, uint64_t b, bool labels_only)
{
    enum { MOST_ALIASES = 256 };
    guint left_count, right_count;
    const Symbol *left = image_symbols_at(comparer->sides[0].binary, a, &left_count);
    const Symbol *right = image_symbols_at(comparer->sides[1].binary, b, &right_count);
    for (guint i = 0; i < MIN(left_count, MOST_ALIASES); i++)
        for (guint j = 0; j < MIN(right_count, MOST_ALIASES); j++)
            if (left[i].key == right[j].key && !(labels_only && (left[i].size || right[j].size)))
                return true;
    return false;
}
