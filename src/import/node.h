/* Other programs' JSON, read only. A value takes 16 bytes and strings stay in the text, where a
 * tree of json-c's takes ten times the memory and several times as long. */
#pragma once

#include "base/error.h"

typedef struct Node Node;

typedef enum {
    NODE_NULL,
    NODE_FALSE,
    NODE_TRUE,
    NODE_NUMBER,
    NODE_TEXT,
    NODE_ARRAY,
    NODE_OBJECT
} NodeKind;

/* Overwrites `text`, which must outlive the result. A bare NaN or Infinity is read as NaN. Errors
 * start with `name:line:column`. */
Node *node_parse(char *text, const char *name, GError **error);
void node_free(Node *root);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_free)

/* All of these accept NULL, give NULL for a null, and never coerce between kinds. */

NodeKind node_kind(const Node *node);
const char *node_as_text(const Node *node); /* or NULL */
double node_as_number(const Node *node);    /* or NaN */

size_t node_length(const Node *array); /* 0 unless an array */
const Node *node_at(const Node *array, size_t index);

size_t node_members(const Node *object); /* 0 unless an object */
const char *node_key(const Node *object, size_t index);
const Node *node_member(const Node *object, size_t index);

const Node *node_get(const Node *object, const char *key);
const char *node_get_text(const Node *object, const char *key);
double node_get_number(const Node *object, const char *key);
bool node_get_flag(const Node *object, const char *key);
