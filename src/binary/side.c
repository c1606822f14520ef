#include "binary/side.h"

#include "binary/hash.h"

void side_init(Side *side, Binary *binary)
{
    *side = (Side){
        .binary = binary,
        .partners = g_new0(const Function *, binary->functions->len + 1),
        .bytes = g_byte_array_sized_new(1),
        .references = g_array_new(false, false, sizeof(Reference)),
        .paddings = g_array_sized_new(false, false, sizeof(Padding), 1),
        .followed = g_array_new(false, false, sizeof(Span)),
        .slots = g_hash_table_new(NULL, NULL),
        .codes = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)code_free),
    };
}

void side_clear(Side *side)
{
    g_free(side->partners);
    g_free(side->shapes);
    g_byte_array_unref(side->bytes);
    g_array_unref(side->references);
    g_array_unref(side->paddings);
    g_array_unref(side->followed);
    g_hash_table_unref(side->slots);
    g_hash_table_unref(side->codes);
    g_clear_pointer(&side->anchors, g_array_unref);
    g_clear_pointer(&side->keys, g_hash_table_unref);
}

static void *scan(void *data)
{
    Side *side = data;
    g_autofree FormCache *forms = x86_cache_new();
    g_autoptr(Code) code = code_new_empty(forms);
    side->shapes = g_new(Shape, side->binary->functions->len + 1);
    for (guint i = 0; i < side->binary->functions->len; i++) {
        code_decode(code, binary_function(side->binary, i));
        Shape *shape = &side->shapes[i];
        *shape = (Shape){
            .hash = hash_bytes(code->shape->data, code->shape->len),
            .bytes = side->bytes->len,
            .byte_count = code->shape->len,
            .references = side->references->len,
            .reference_count = code->references->len,
            .paddings = side->paddings->len,
            .padding_count = code->paddings->len,
            .undecoded = code->undecoded,
        };
        g_byte_array_append(side->bytes, code->shape->data, code->shape->len);
        g_array_append_vals(side->references, code->references->data, code->references->len);
        g_array_append_vals(side->paddings, code->paddings->data, code->paddings->len);
        shape->handlers = code_handlers(code, side->references, side->slots, &shape->undecoded);
        shape->handler_count = side->references->len - shape->references - shape->reference_count;
    }
    return NULL;
}

void sides_scan(Side sides[2])
{
    if (sides[0].shapes)
        return;
    GThread *helper = g_thread_try_new("scan", scan, &sides[1], NULL);
    scan(&sides[0]);
    if (helper)
        g_thread_join(helper);
    else
        scan(&sides[1]);
}

guint side_reference_index(const Side *side, const Shape *shape, guint instruction)
{
    guint low = 0, high = shape->reference_count;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (side_reference(side, shape, middle)->instruction < instruction)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool sides_same_shape(const Side sides[2], const Function *before, const Function *after)
{
    const Shape *a = side_shape(&sides[0], before), *b = side_shape(&sides[1], after);
    return a->hash == b->hash && a->byte_count == b->byte_count &&
           a->reference_count == b->reference_count &&
           !memcmp(sides[0].bytes->data + a->bytes, sides[1].bytes->data + b->bytes, a->byte_count);
}

bool sides_same_padding(const Side sides[2], const Function *before, const Function *after)
{
    const Shape *a = side_shape(&sides[0], before), *b = side_shape(&sides[1], after);
    if (before->size != after->size || a->padding_count != b->padding_count)
        return false;
    for (guint i = 0; i < a->padding_count; i++) {
        const Padding *x = &g_array_index(sides[0].paddings, Padding, a->paddings + i);
        const Padding *y = &g_array_index(sides[1].paddings, Padding, b->paddings + i);
        if (x->before != y->before || x->length != y->length)
            return false;
    }
    return true;
}

const Code *side_code(Side *side, const Function *function)
{
    Code *code = g_hash_table_lookup(side->codes, function);
    if (!code)
        g_hash_table_insert(side->codes, (void *)function, code = code_new(function));
    return code;
}

guint side_key_count(Side *side, uint64_t key)
{
    if (!side->keys) {
        side->keys = g_hash_table_new(NULL, NULL);
        for (guint i = 0; i < side->binary->symbols->len; i++) {
            void *each = GSIZE_TO_POINTER(g_array_index(side->binary->symbols, Symbol, i).key);
            gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(side->keys, each));
            g_hash_table_insert(side->keys, each, GSIZE_TO_POINTER(count + 1));
        }
    }
    return GPOINTER_TO_SIZE(g_hash_table_lookup(side->keys, GSIZE_TO_POINTER(key)));
}
