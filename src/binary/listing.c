#include "binary/listing.h"

#include "binary/align.h"
#include "binary/compare.h"
#include "binary/disassemble.h"
#include "binary/hash.h"

typedef struct {
    const Code *code; /* NULL if the function is missing */
    GPtrArray *texts;
    guint count, next, next_padding;
} Column;

typedef struct {
    Comparer *comparer;
    const FunctionPair *pair;
    Column columns[2];
    guint *matches;
    GArray *rows;
} Lister;

/* Of the shape without its inner target, which any insertion would shift. */
static uint64_t shape_key(const Code *code, guint index)
{
    const Instruction *instruction = code_at(code, index);
    guint start = instruction->shape_offset + (instruction->target != NO_TARGET ? 4 : 0);
    guint end =
        index + 1 < code->instructions->len ? instruction[1].shape_offset : code->shape->len;
    return hash_bytes(code->shape->data + start, end - start);
}

static uint64_t *keys_of(const Column *column, bool mnemonic_only)
{
    uint64_t *keys = g_new(uint64_t, column->count + 1);
    for (guint i = 0; i < column->count; i++) {
        const char *text = column->texts->pdata[i];
        keys[i] = mnemonic_only ? hash_bytes(text, strcspn(text, " ")) : shape_key(column->code, i);
    }
    return keys;
}

/* Equal instructions first; between those, equal mnemonics, so that other registers line up. */
static guint *line_up(const Column columns[2])
{
    guint *matches = g_new(guint, columns[0].count + 1);
    g_autofree uint64_t *a = keys_of(&columns[0], false), *b = keys_of(&columns[1], false);
    g_autofree uint64_t *x = keys_of(&columns[0], true), *y = keys_of(&columns[1], true);
    align_sequences(a, columns[0].count, b, columns[1].count, matches);
    matches[columns[0].count] = columns[1].count;
    for (guint i = 0, j = 0; i < columns[0].count;) {
        guint end = i;
        while (matches[end] == UNMATCHED)
            end++;
        if (end > i)
            align_sequences(x + i, end - i, y + j, matches[end] - j, matches + i);
        for (; i < end; i++)
            matches[i] += matches[i] == UNMATCHED ? 0 : j;
        j = matches[i++] + 1;
    }
    return matches;
}

static const Reference *references_of(const Lister *lister, guint which, guint *count)
{
    const Side *side = &lister->comparer->sides[which];
    const Shape *shape = side_shape(side, lister->pair->sides[which]);
    guint first = side_reference_index(side, shape, lister->columns[which].next);
    *count = side_reference_index(side, shape, lister->columns[which].next + 1) - first;
    return *count ? side_reference(side, shape, first) : NULL;
}

/* Whether two branches lead to one row, or into the same stretch of changed rows. */
static bool targets_line_up(const Lister *lister, uint32_t left, uint32_t right)
{
    guint a = code_position(lister->columns[0].code, left) / POSITION_STEP;
    guint b = code_position(lister->columns[1].code, right) / POSITION_STEP;
    guint before = a, after = a;
    while (before > 0 && lister->matches[before - 1] == UNMATCHED)
        before--;
    while (lister->matches[after] == UNMATCHED)
        after++;
    return (before == 0 || b > lister->matches[before - 1]) && b <= lister->matches[after];
}

static bool differs(Lister *lister)
{
    Column *left = &lister->columns[0], *right = &lister->columns[1];
    if (!lister->pair->change || !left->code || !right->code)
        return false;
    if (shape_key(left->code, left->next) != shape_key(right->code, right->next))
        return true;
    uint32_t target = code_at(left->code, left->next)->target;
    if (target != NO_TARGET &&
        !targets_line_up(lister, target, code_at(right->code, right->next)->target))
        return true;
    /* Beside real changes, doubts would only be noise. */
    Change least = lister->pair->change == CHANGE_UNSURE ? CHANGE_UNSURE : CHANGE_DATA;
    guint counts[2];
    const Reference *a = references_of(lister, 0, &counts[0]),
                    *b = references_of(lister, 1, &counts[1]);
    for (guint i = 0; i < MIN(counts[0], counts[1]); i++)
        if (compare_references(lister->comparer, &a[i], &b[i]) >= least)
            return true;
    return counts[0] != counts[1];
}

/* The nops before the column's next instruction. */
static Padding take_padding(Column *column, Line *line)
{
    const GArray *all = column->code ? column->code->paddings : NULL;
    if (!all || column->next_padding == all->len ||
        g_array_index(all, Padding, column->next_padding).before != column->next)
        return (Padding){.aligns = true};
    Padding padding = g_array_index(all, Padding, column->next_padding++);
    const Instruction *last = column->next ? code_at(column->code, column->next - 1) : NULL;
    line->address = column->code->function->address + (last ? last->offset + last->length : 0);
    line->size = padding.length;
    line->text =
        padding.count == 1 && !padding.aligns
            ? g_strdup("nop")
            : g_strdup_printf("nop (%u byte%s)", padding.length, padding.length == 1 ? "" : "s");
    return padding;
}

static void add_padding_row(Lister *lister)
{
    ListingRow row = {0};
    Padding a = take_padding(&lister->columns[0], &row.sides[0]);
    Padding b = take_padding(&lister->columns[1], &row.sides[1]);
    row.changed = a.length != b.length && !(a.aligns && b.aligns);
    if (a.length || b.length)
        g_array_append_val(lister->rows, row);
}

static void add_row(Lister *lister, bool takes_left, bool takes_right)
{
    add_padding_row(lister);
    ListingRow row = {.changed = !takes_left || !takes_right || differs(lister)};
    for (guint which = 0; which < 2; which++) {
        Column *column = &lister->columns[which];
        if (!column->code || (which ? !takes_right : !takes_left))
            continue;
        const Instruction *instruction = code_at(column->code, column->next);
        row.sides[which] =
            (Line){column->code->function->address + instruction->offset, instruction->length,
                   g_strdup(column->texts->pdata[column->next++])};
    }
    g_array_append_val(lister->rows, row);
}

static void add_rows(Lister *lister)
{
    const Column *left = &lister->columns[0], *right = &lister->columns[1];
    while (left->next < left->count || right->next < right->count) {
        guint end = left->next;
        while (lister->matches[end] == UNMATCHED)
            end++;
        while (left->next < end || right->next < lister->matches[end])
            add_row(lister, left->next < end, right->next < lister->matches[end]);
        if (end < left->count)
            add_row(lister, true, true);
    }
    add_padding_row(lister);
}

static void clear_row(void *data)
{
    ListingRow *row = data;
    g_free(row->sides[0].text);
    g_free(row->sides[1].text);
}

GArray *listing_new(BinaryDiff *diff, const FunctionPair *pair)
{
    Lister lister = {binary_diff_comparer(diff), pair,
                     .rows = g_array_new(false, false, sizeof(ListingRow))};
    g_array_set_clear_func(lister.rows, clear_row);
    for (guint which = 0; which < 2; which++) {
        Column *column = &lister.columns[which];
        if (!pair->sides[which])
            continue;
        column->code = side_code(&lister.comparer->sides[which], pair->sides[which]);
        column->texts = code_disassemble(column->code);
        column->count = column->texts->len;
    }
    g_autofree guint *matches = line_up(lister.columns);
    lister.matches = matches;
    Assumption assumption = {{pair->sides[0], pair->sides[1]}};
    lister.comparer->assumed = &assumption;
    add_rows(&lister);
    lister.comparer->assumed = NULL;
    g_clear_pointer(&lister.columns[0].texts, g_ptr_array_unref);
    g_clear_pointer(&lister.columns[1].texts, g_ptr_array_unref);
    return lister.rows;
}
