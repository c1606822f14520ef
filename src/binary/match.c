/* Pairs functions in rounds, from the surest evidence to the weakest. Whether a pair
 * is the same is decided afterwards, from its code. */
#include "binary/hash.h"
#include "binary/names.h"
#include "binary/rtti.h"
#include "binary/side.h"

/* What two functions must share to be paired in a round. */
enum {
    BY_KEY = 1 << 0, /* the name without clone suffixes */
    BY_SYMBOL = 1 << 1,
    BY_FILE = 1 << 2,
    BY_SHAPE = 1 << 3,
    BY_TARGETS = 1 << 4,
    BY_CODE = BY_SHAPE | BY_TARGETS,
    IN_ORDER = 1 << 5, /* several that share it are paired by address, instead of left alone */
};

typedef struct {
    uint64_t traits;
    const Function *function;
} Candidate;

typedef struct {
    Side *sides;
    GPtrArray *fresh;      /* OLD's functions whose callees have not been looked at since pairing */
    GHashTable *tables;    /* OLD's addresses of those that have been looked at */
    GHashTable *shapes[2]; /* the hashes that each side has */
    GHashTable *variables[2]; /* an address that a pair uses, to OLD's address for it */
    uint64_t *looks[2];       /* by function: its shape and, more deeply each round, its targets */
    guint paired;
} Matcher;

static void pair(Matcher *matcher, const Function *before, const Function *after)
{
    matcher->sides[0].partners[before->index] = after;
    matcher->sides[1].partners[after->index] = before;
    g_ptr_array_add(matcher->fresh, (void *)before);
    matcher->paired++;
}

static bool both_free(const Matcher *matcher, const Function *before, const Function *after)
{
    return before && after && !matcher->sides[0].partners[before->index] &&
           !matcher->sides[1].partners[after->index];
}

static uint64_t function_key(const Function *function)
{
    return function->binary->is_raw ? hash_text(function->symbol) : symbol_key(function->symbol);
}

/* Two names that differ are two functions, whatever their code. */
static bool may_pair(const Function *before, const Function *after)
{
    return !before->symbol || !after->symbol || function_key(before) == function_key(after);
}

static uint64_t target_traits(const Matcher *matcher, guint which, const Reference *reference)
{
    const Side *side = &matcher->sides[which];
    const Binary *binary = side->binary;
    int64_t offset;
    size_t length;
    const char *text;
    if (reference->kind > REFERENCE_MAYBE_ADDRESS)
        return 0;
    const Function *callee = binary_function_at(binary, reference->target);
    if (callee && side->partners[callee->index])
        return 1 + (which ? side->partners[callee->index] : callee)->index;
    if (callee)
        return matcher->looks[which][callee->index];
    if ((text = image_import_at(binary, reference->target, &offset)))
        return hash_text(text);
    const Section *section = image_section_at(binary, reference->target);
    if (section && section->kind == SECTION_CONSTANT && reference->kind == REFERENCE_ACCESS &&
        !image_pointer_in(binary, reference->target, reference->size)) {
        const uint8_t *constant = image_bytes(binary, reference->target, reference->size);
        return constant ? hash_bytes(constant, reference->size) : 0;
    }
    const Pointer *first = image_pointer_in(binary, reference->target, 1);
    uint64_t target =
        first && section && section->kind == SECTION_GOT ? first->target : reference->target;
    void *variable = g_hash_table_lookup(matcher->variables[which], GSIZE_TO_POINTER(target));
    if (variable)
        return GPOINTER_TO_SIZE(variable);
    if ((text = rtti_type_name(binary, target)) ||
        (first && (text = image_import_at(binary, first->target, &offset))))
        return hash_text(text);
    if ((text = image_text(binary, first ? first->target : reference->target, &length)) &&
        length >= 2)
        return hash_bytes(text, length);
    bool named = matcher->sides[0].binary->has_symbols == matcher->sides[1].binary->has_symbols;
    const Symbol *symbol = named ? image_symbol_around(binary, reference->target) : NULL;
    return symbol ? symbol->key : 0;
}

static uint64_t traits_of(const Matcher *matcher, guint which, const Function *function, int by)
{
    const Side *side = &matcher->sides[which];
    const Shape *shape = side_shape(side, function);
    uint64_t traits = by & BY_SHAPE ? shape->hash : 0;
    if (by & BY_KEY)
        traits = hash_mix(traits, function_key(function));
    if (by & BY_SYMBOL)
        traits = hash_mix(traits, hash_text(function->symbol));
    if (by & BY_FILE)
        traits = hash_mix(traits, hash_text(function->file));
    if (by & BY_TARGETS)
        traits = hash_mix(traits, shape->handlers);
    for (guint i = 0; by & BY_TARGETS && i < shape->reference_count + shape->handler_count; i++)
        traits = hash_mix(traits, target_traits(matcher, which, side_reference(side, shape, i)));
    return traits;
}

static GArray *candidates(const Matcher *matcher, guint which, int by)
{
    const Side *side = &matcher->sides[which];
    bool all_named = side->binary->has_symbols && matcher->sides[!which].binary->has_symbols;
    GArray *found = g_array_new(false, false, sizeof(Candidate));
    for (guint i = 0; i < side->binary->functions->len; i++) {
        const Function *function = binary_function(side->binary, i);
        bool wanted =
            by & (BY_KEY | BY_SYMBOL) ? function->symbol != NULL : !function->symbol || !all_named;
        if (wanted && !side->partners[i] &&
            (!(by & BY_SHAPE) || g_hash_table_contains(matcher->shapes[!which],
                                                       GSIZE_TO_POINTER(side->shapes[i].hash))))
            g_array_append_val(found,
                               ((Candidate){traits_of(matcher, which, function, by), function}));
    }
    g_array_sort(found, by_address); /* by traits, and otherwise in their order */
    return found;
}

static guint run_length(const GArray *found, guint first, uint64_t traits)
{
    guint end = first;
    while (end < found->len && g_array_index(found, Candidate, end).traits == traits)
        end++;
    return end - first;
}

static void match_candidates(Matcher *matcher, const GArray *left, const GArray *right,
                             bool in_order)
{
    for (guint i = 0, j = 0; i < left->len && j < right->len;) {
        const Candidate *a = &g_array_index(left, Candidate, i);
        const Candidate *b = &g_array_index(right, Candidate, j);
        uint64_t traits = MIN(a->traits, b->traits);
        guint before = run_length(left, i, traits), after = run_length(right, j, traits);
        guint count = in_order ? MIN(before, after) : before == 1 && after == 1;
        for (guint k = 0; k < count; k++)
            if (may_pair(a[k].function, b[k].function))
                pair(matcher, a[k].function, b[k].function);
        i += before;
        j += after;
    }
}

static void match_by(Matcher *matcher, int by)
{
    g_autoptr(GArray) left = candidates(matcher, 0, by), right = candidates(matcher, 1, by);
    match_candidates(matcher, left, right, by & IN_ORDER);
}

/* Functions with several names, where the preferred one is not the same on both sides. */
static void match_aliases(Matcher *matcher)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint which = 0; which < 2; which++) {
        const Side *side = &matcher->sides[which];
        for (guint i = 0; i < side->binary->functions->len; i++) {
            const Function *function = binary_function(side->binary, i);
            guint count = 0;
            const Symbol *aliases = side->partners[i]
                                        ? NULL
                                        : image_symbols_at(side->binary, function->address, &count);
            for (guint k = 0; k < count; k++) {
                const Function *before = g_hash_table_lookup(named, aliases[k].name);
                if (which == 0 && !aliases[k].is_local && aliases[k].is_function)
                    g_hash_table_insert(named, (char *)aliases[k].name, (void *)function);
                else if (which == 1 && both_free(matcher, before, function))
                    pair(matcher, before, function);
            }
        }
    }
}

static const Function *target_function(const Side *side, const Reference *reference)
{
    if (reference->kind > REFERENCE_MAYBE_ADDRESS)
        return NULL;
    const Function *function = binary_function_at(side->binary, reference->target);
    bool enters =
        function && (function->address == reference->target || reference->kind == REFERENCE_BRANCH);
    return enters ? function : NULL;
}

/* Functions that only tables point to, such as virtual ones, at the same place in both. */
static void match_table(Matcher *matcher, uint64_t a, uint64_t b)
{
    Side *sides = matcher->sides;
    const Binary *before = sides[0].binary, *after = sides[1].binary;
    if ((before->has_symbols && after->has_symbols) || !image_pointer_in(before, a, 64) ||
        !g_hash_table_add(matcher->tables, GSIZE_TO_POINTER(a)))
        return;
    uint64_t size = MIN(rtti_extent(before, a), rtti_extent(after, b));
    /* A class has the same virtual functions in the same slots, also if their code changed. */
    bool same_class = size && size == rtti_extent(before, a) && size == rtti_extent(after, b) &&
                      g_str_equal(rtti_type_name(before, a), rtti_type_name(after, b));
    if (!size)
        size = MIN(side_extent(&sides[0], a, false), side_extent(&sides[1], b, false));
    for (uint64_t at = 0; at < size;) {
        const Pointer *x = image_pointer_in(before, a + at, size - at);
        const Pointer *y = x ? image_pointer_in(after, b + (x->address - a), 1) : NULL;
        if (!y)
            return;
        const Function *left = binary_function_at(before, x->target),
                       *right = binary_function_at(after, y->target);
        if (both_free(matcher, left, right) && may_pair(left, right) &&
            (same_class || sides_same_shape(sides, left, right)))
            pair(matcher, left, right);
        at = x->address - a + 1;
    }
}

static bool is_variable(const Binary *binary, uint64_t address)
{
    const Section *section = image_section_at(binary, address);
    return section && section->kind == SECTION_VARIABLE;
}

static void match_variables(Matcher *matcher, uint64_t a, uint64_t b)
{
    if (!is_variable(matcher->sides[0].binary, a) || !is_variable(matcher->sides[1].binary, b) ||
        g_hash_table_contains(matcher->variables[0], GSIZE_TO_POINTER(a)) ||
        g_hash_table_contains(matcher->variables[1], GSIZE_TO_POINTER(b)))
        return;
    g_hash_table_insert(matcher->variables[0], GSIZE_TO_POINTER(a), GSIZE_TO_POINTER(a));
    g_hash_table_insert(matcher->variables[1], GSIZE_TO_POINTER(b), GSIZE_TO_POINTER(a));
}

/* What a pair with the same instructions refers to at the same place is a pair too. */
static void match_callees(Matcher *matcher)
{
    const Side *sides = matcher->sides;
    while (matcher->fresh->len) {
        const Function *before = g_ptr_array_steal_index_fast(matcher->fresh, 0);
        const Function *after = sides[0].partners[before->index];
        if (!sides_same_shape(sides, before, after))
            continue;
        const Shape *a = side_shape(&sides[0], before), *b = side_shape(&sides[1], after);
        for (guint i = 0; i < a->reference_count; i++) {
            const Function *left = target_function(&sides[0], side_reference(&sides[0], a, i));
            const Function *right = target_function(&sides[1], side_reference(&sides[1], b, i));
            if (both_free(matcher, left, right) && may_pair(left, right))
                pair(matcher, left, right);
            if (left || side_reference(&sides[0], a, i)->kind == REFERENCE_BRANCH)
                continue;
            uint64_t x = side_reference(&sides[0], a, i)->target,
                     y = side_reference(&sides[1], b, i)->target;
            match_variables(matcher, x, y);
            match_table(matcher, x, y);
        }
    }
}

static guint free_run(const Side *side, guint first)
{
    guint end = first;
    while (end < side->binary->functions->len && !side->partners[end])
        end++;
    return end - first;
}

/* As many nameless functions on both sides, after the same neighbour. */
static void match_neighbours(Matcher *matcher)
{
    const Side *sides = matcher->sides;
    for (guint i = 0; i < sides[0].binary->functions->len; i++) {
        guint count = free_run(&sides[0], i);
        if (count == 0)
            continue;
        guint j = i ? sides[0].partners[i - 1]->index + 1 : 0;
        for (guint k = 0, fits = free_run(&sides[1], j) == count; fits && k < count; k++) {
            const Function *before = binary_function(sides[0].binary, i + k);
            const Function *after = binary_function(sides[1].binary, j + k);
            if (may_pair(before, after))
                pair(matcher, before, after);
        }
        i += count;
    }
}

static GHashTable *shapes_of(const Side *side)
{
    GHashTable *hashes = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < side->binary->functions->len; i++)
        g_hash_table_add(hashes, GSIZE_TO_POINTER(side->shapes[i].hash));
    return hashes;
}

static uint64_t *first_looks(const Side *side)
{
    uint64_t *looks = g_new(uint64_t, side->binary->functions->len + 1);
    for (guint i = 0; i < side->binary->functions->len; i++)
        looks[i] = side->shapes[i].hash;
    return looks;
}

/* Copies of one shape are told apart by what they use, and that by what it uses in turn. */
static void match_by_code(Matcher *matcher)
{
    enum { MOST_ROUNDS = 8 };
    for (guint round = 0, idle = 0; round < MOST_ROUNDS && idle < 2; round++) {
        guint paired = matcher->paired;
        g_autoptr(GArray) left = candidates(matcher, 0, BY_CODE),
                          right = candidates(matcher, 1, BY_CODE);
        match_candidates(matcher, left, right, false);
        match_callees(matcher);
        idle = matcher->paired == paired ? idle + 1 : 0;
        for (guint which = 0; round > 0 && which < 2; which++) {
            const GArray *found = which ? right : left;
            for (guint i = 0; i < found->len; i++) {
                const Candidate *each = &g_array_index(found, Candidate, i);
                matcher->looks[which][each->function->index] = each->traits;
            }
        }
    }
}

void sides_match(Side sides[2])
{
    static const int by_name[] = {
        BY_KEY | BY_FILE,
        BY_KEY | BY_FILE | BY_CODE,
        BY_KEY | BY_FILE | BY_SHAPE,
        BY_SYMBOL | BY_FILE,
        BY_KEY | BY_FILE,
        BY_KEY | BY_CODE,
        BY_KEY | BY_SHAPE,
        BY_SYMBOL,
        BY_KEY,
    };
    static const int leftovers[] = {BY_KEY | BY_CODE, BY_KEY | BY_SHAPE, BY_CODE, BY_KEY | BY_FILE,
                                    BY_KEY};
    g_autoptr(GPtrArray) fresh = g_ptr_array_new();
    g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) old_shapes = shapes_of(&sides[0]), new_shapes = shapes_of(&sides[1]);
    g_autoptr(GHashTable) old_variables = g_hash_table_new(NULL, NULL),
                          new_variables = g_hash_table_new(NULL, NULL);
    g_autofree uint64_t *old_looks = first_looks(&sides[0]), *new_looks = first_looks(&sides[1]);
    Matcher matcher = {sides,
                       fresh,
                       tables,
                       {old_shapes, new_shapes},
                       {old_variables, new_variables},
                       {old_looks, new_looks}};
    for (size_t i = 0; i < G_N_ELEMENTS(by_name); i++)
        match_by(&matcher, by_name[i]);
    match_aliases(&matcher);
    match_by_code(&matcher);
    match_by(&matcher, BY_SHAPE);
    match_callees(&matcher);
    for (size_t i = 0; i < G_N_ELEMENTS(leftovers); i++)
        match_by(&matcher, leftovers[i] | IN_ORDER);
    match_neighbours(&matcher);
    match_by(&matcher, BY_SHAPE | IN_ORDER);
    match_neighbours(&matcher);
}
