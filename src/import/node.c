/* YAJL reads the syntax, and its events are kept here. */
#include "import/node.h"

#include "import/numeral.h"
#include "import/text.h"
#include <math.h>
#include <string.h>
#include <yajl/yajl_parse.h>

enum { MOST_NESTING = 512, MOST_ITEMS = 1 << 27 };

typedef struct Items Items;

struct Node {
    unsigned kind : 3, count : 29;
    guint32 key; /* in an object: where its key is in the text */
    union {
        double number;
        const char *text;
        Items *items;
    };
};

struct Items {
    const char *text; /* that the keys are in */
    Node nodes[];
};

typedef struct {
    yajl_handle parser;
    char *text;
    char *piece, *piece_end; /* the part of it that the parser was last given */
    Node *pending;           /* the open containers, each followed by its items so far */
    size_t count, capacity;
    size_t open[MOST_NESTING], depth;
    guint32 key;
    guint false_lines; /* line feeds that escapes have left in the text */
    const char *problem;
} Builder;

static int push(Builder *builder, Node node)
{
    if (builder->count == MOST_ITEMS) {
        builder->problem = "more than the limit of 134 million values in one list";
        return false;
    }
    if (builder->count == builder->capacity) {
        builder->capacity = MAX(256, 2 * builder->capacity);
        builder->pending = g_renew(Node, builder->pending, builder->capacity);
    }
    node.key = builder->key;
    builder->pending[builder->count++] = node;
    return true;
}

/* Ends the string with a NUL where its closing quotation mark was. One with escapes comes from the
 * parser's buffer and is shorter than it was. */
static const char *keep_text(Builder *builder, const unsigned char *bytes, size_t size)
{
    char *end = builder->piece + yajl_get_bytes_consumed(builder->parser) - 1, *start = end - size;
    if (start != (const char *)bytes) {
        memmove(start, bytes, size);
        builder->false_lines += text_line_at(start, end) - 1;
    }
    *end = 0;
    return start;
}

static int on_null(void *builder)
{
    return push(builder, (Node){NODE_NULL});
}

static int on_boolean(void *builder, int value)
{
    return push(builder, (Node){value ? NODE_TRUE : NODE_FALSE});
}

static int on_number(void *data, const char *digits, size_t size)
{
    /* Elsewhere than in the text, the parser has joined a number from two pieces, and nothing ends
     * it. */
    Builder *builder = data;
    bool in_place = digits >= builder->piece && digits < builder->piece_end;
    g_autofree char *copy = in_place ? NULL : g_strndup(digits, size);
    double number = decimal_read(in_place ? digits : copy, NULL);
    return push(builder, (Node){NODE_NUMBER, .number = isfinite(number) ? number : NAN});
}

static int on_text(void *builder, const unsigned char *bytes, size_t size)
{
    return push(builder, (Node){NODE_TEXT, .text = keep_text(builder, bytes, size)});
}

static int on_key(void *data, const unsigned char *bytes, size_t size)
{
    Builder *builder = data;
    builder->key = keep_text(builder, bytes, size) - builder->text;
    return true;
}

static int open_container(Builder *builder, NodeKind kind)
{
    if (builder->depth == MOST_NESTING) {
        builder->problem = "the nesting is too deep";
        return false;
    }
    builder->open[builder->depth++] = builder->count;
    return push(builder, (Node){kind});
}

static int on_object(void *builder)
{
    return open_container(builder, NODE_OBJECT);
}

static int on_array(void *builder)
{
    return open_container(builder, NODE_ARRAY);
}

static int on_end(void *data)
{
    Builder *builder = data;
    size_t first = builder->open[--builder->depth] + 1, count = builder->count - first;
    Node *container = &builder->pending[first - 1];
    builder->count = first;
    if (count) {
        container->count = count;
        container->items = g_malloc(sizeof(Items) + count * sizeof(Node));
        container->items->text = builder->text;
        memcpy(container->items->nodes, container + 1, count * sizeof(Node));
    }
    return true;
}

static void node_clear(Node *node)
{
    for (size_t i = 0; i < node->count; i++)
        if (node->items->nodes[i].count)
            node_clear(&node->items->nodes[i]);
    if (node->count)
        g_free(node->items);
}

void node_free(Node *root)
{
    node_clear(root);
    g_free(root);
}

/* Google Benchmark and Python write NaN and Infinity, which JSON lacks. Returns the first such word
 * outside a string, or the end of the text. */
static char *find_bare_word(char *at, size_t *size)
{
    static const char *const words[] = {"nan", "infinity", "inf"};
    while (*(at += strcspn(at, "\"NnIi"))) {
        if (*at == '"')
            for (at++; *at && *at != '"'; at++)
                at += at[0] == '\\' && at[1];
        else
            for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
                if (g_ascii_strncasecmp(at, words[i], *size = strlen(words[i])) == 0)
                    return at;
        at += *at != 0;
    }
    *size = 0;
    return at;
}

/* The place of the fault, or NULL. */
static const char *feed(Builder *builder)
{
    static const char overflow[] = "1e999 ";
    for (size_t size;; builder->piece += size) {
        char *word = builder->piece_end = find_bare_word(builder->piece, &size);
        if (yajl_parse(builder->parser, (guchar *)builder->piece, word - builder->piece))
            return builder->piece + MAX(yajl_get_bytes_consumed(builder->parser), 1) - 1;
        builder->piece = word;
        if (!size)
            break;
        if (yajl_parse(builder->parser, (const guchar *)overflow, strlen(overflow)))
            return word;
    }
    if (yajl_complete_parse(builder->parser) == yajl_status_ok)
        return NULL;
    builder->problem = "the text ends too early";
    return builder->piece;
}

static void describe_fault(const Builder *builder, const char *place, const char *name,
                           GError **error)
{
    guchar *message = yajl_get_error(builder->parser, false, NULL, 0);
    const char *reason = strstr(g_strchomp((char *)message), "error: ");
    reason = reason ? reason + strlen("error: ") : (char *)message;
    const char *line_end = memrchr(builder->text, '\n', place - builder->text);
    (void)fail(error, "%s:%u:%td: invalid JSON: %s", name,
               text_line_at(builder->text, place) - builder->false_lines,
               line_end ? place - line_end : place - builder->text + 1,
               builder->problem ? builder->problem : reason);
    yajl_free_error(builder->parser, message);
}

Node *node_parse(char *text, const char *name, GError **error)
{
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_text,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
    Builder builder = {.text = text, .piece = text};
    builder.parser = yajl_alloc(&callbacks, NULL, &builder);
    yajl_config(builder.parser, yajl_dont_validate_strings, true);
    const char *fault = feed(&builder);
    if (fault)
        describe_fault(&builder, fault, name, error);
    Node *root = fault ? NULL : g_memdup2(builder.pending, sizeof(Node));
    for (size_t i = 0; fault && i < builder.count; i++)
        node_clear(&builder.pending[i]);
    g_free(builder.pending);
    yajl_free(builder.parser);
    return root;
}

NodeKind node_kind(const Node *node)
{
    return node ? node->kind : NODE_NULL;
}

const char *node_as_text(const Node *node)
{
    return node_kind(node) == NODE_TEXT ? node->text : NULL;
}

double node_as_number(const Node *node)
{
    return node_kind(node) == NODE_NUMBER ? node->number : NAN;
}

static const Node *item(const Node *container, size_t index)
{
    const Node *node = &container->items->nodes[index];
    return node->kind == NODE_NULL ? NULL : node;
}

size_t node_length(const Node *array)
{
    return node_kind(array) == NODE_ARRAY ? array->count : 0;
}

const Node *node_at(const Node *array, size_t index)
{
    return index < node_length(array) ? item(array, index) : NULL;
}

size_t node_members(const Node *object)
{
    return node_kind(object) == NODE_OBJECT ? object->count : 0;
}

const char *node_key(const Node *object, size_t index)
{
    return object->items->text + object->items->nodes[index].key;
}

const Node *node_member(const Node *object, size_t index)
{
    return index < node_members(object) ? item(object, index) : NULL;
}

const Node *node_get(const Node *object, const char *key)
{
    for (size_t i = 0; i < node_members(object); i++)
        if (*node_key(object, i) == *key && strcmp(node_key(object, i), key) == 0)
            return item(object, i);
    return NULL;
}

const char *node_get_text(const Node *object, const char *key)
{
    return node_as_text(node_get(object, key));
}

double node_get_number(const Node *object, const char *key)
{
    return node_as_number(node_get(object, key));
}

bool node_get_flag(const Node *object, const char *key)
{
    return node_kind(node_get(object, key)) == NODE_TRUE;
}
