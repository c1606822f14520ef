/* One Binary as a comparison sees it: the shape of every function, and its partner. */
#pragma once

#include "binary/code.h"

/* The lasting part of a Code, as ranges of the Side's arrays. */
typedef struct {
    uint64_t hash;     /* of the bytes */
    uint64_t handlers; /* from code_handlers() */
    guint bytes, byte_count;
    guint references, reference_count;
    guint handler_count; /* the references that follow those of the instructions */
    guint paddings, padding_count;
    bool undecoded;
} Shape;

typedef struct {
    Binary *binary;
    const Function **partners; /* by function; NULL while it has none */
    Shape *shapes;             /* by function; NULL until sides_scan() */
    GByteArray *bytes;
    GArray *references, *paddings;
    GArray *anchors;   /* the addresses in data that anything refers to */
    GArray *followed;  /* the Spans without relocations that were compared by where they lead */
    GHashTable *slots; /* the pointers that exception tables use */
    GHashTable *codes; /* the functions that had to be decoded again */
    GHashTable *keys;  /* the keys of symbols, and how many addresses have each */
} Side;

void side_init(Side *side, Binary *binary);
void side_clear(Side *side);

/* Decodes every function of both, unless that was done. */
void sides_scan(Side sides[2]);

static inline const Shape *side_shape(const Side *side, const Function *function)
{
    return &side->shapes[function->index];
}

static inline const Reference *side_reference(const Side *side, const Shape *shape, guint index)
{
    return &g_array_index(side->references, Reference, shape->references + index);
}

/* Of the first reference that the instruction, or a later one, makes. */
guint side_reference_index(const Side *side, const Shape *shape, guint instruction);

bool sides_same_shape(const Side sides[2], const Function *before, const Function *after);

bool sides_same_padding(const Side sides[2], const Function *before, const Function *after);

const Code *side_code(Side *side, const Function *function);

/* Whether an instruction or, unless `from_code`, a pointer refers to exactly that address. */
bool side_is_anchor(Side *side, uint64_t address, bool from_code);

/* How many bytes an instruction reads at exactly that address, or 0. */
guint side_access_size(Side *side, uint64_t address);

/* How far a nameless constant at `address` can reach: to the next thing that is referred to or,
 * if `by_symbols`, named. */
uint64_t side_extent(Side *side, uint64_t address, bool by_symbols);

/* How many offsets to strings a table starts with. `strict` asks that most start a string. */
uint64_t string_table_length(const Binary *binary, uint64_t table, uint64_t extent, bool strict);

/* How many different things have a symbol with this key. */
guint side_key_count(Side *side, uint64_t key);

/* Pairs the functions, by name where they have one and otherwise by code and callers. */
void sides_match(Side sides[2]);
