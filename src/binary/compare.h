/* Decides whether two functions, and what they refer to, are the same.
 * Every function here takes OLD's thing first and NEW's second. */
#pragma once

#include "binary/diff.h"
#include "binary/side.h"

/* A pair of functions that is being compared, and so counts as a pair meanwhile.
 * For data that belongs to no function, they are stand-ins without code. */
typedef struct Assumption {
    const Function *functions[2];
    const struct Assumption *outer;
} Assumption;

/* A claim that a variable which no name identifies is at these two addresses. */
typedef struct {
    uint64_t addresses[2];
    const Function *function; /* OLD's function that rests on it */
} Vote;

typedef struct {
    Side sides[2];
    const Assumption *assumed;
    guint depth;
    GHashTable *known; /* a pair of addresses to its Change */
    GPtrArray *trail;  /* those of `known` that were assumed the same on the way here */
    GArray *votes;
    GHashTable *differing; /* the pairs of nameless constants that were found to differ */
    GHashTable *doubted;   /* NEW's addresses of nameless variables that may be others */
} Comparer;

void comparer_init(Comparer *comparer, Binary *before, Binary *after);
void comparer_clear(Comparer *comparer);
void comparer_forget(Comparer *comparer);
/* A BinaryDiff's own, ready for another comparison. */
Comparer *binary_diff_comparer(BinaryDiff *diff);

static inline Change worse(Change a, Change b)
{
    return MAX(a, b);
}

Change compare_functions(Comparer *comparer, const Function *before, const Function *after);

/* One reference of each, made by instructions of the same shape. */
Change compare_references(Comparer *comparer, const Reference *a, const Reference *b);

/* What two addresses lead to. `size` is how many bytes are used there, or 0 if any may be. */
Change compare_targets(Comparer *comparer, uint64_t a, uint64_t b, guint size);

/* The same for addresses that an instruction takes, which may lie outside what they stand for. */
Change compare_taken_addresses(Comparer *comparer, uint64_t a, uint64_t b);

/* Whether the address ends an array that the function also starts, and is only compared with. */
bool ends_array(Comparer *comparer, const Reference *a, const Reference *b);

/* For a loop that counts from 1, and so takes the address just before its string. */
bool compare_string_after(Comparer *comparer, const Reference *a, const Reference *b,
                          Change *change);

/* For a range over a string, whose start is derived from its end. Revises `change`. */
bool compare_string_before(Comparer *comparer, const Reference *a, const Reference *b,
                           Change *change);

/* Revises `change` for a nameless table that the function indexes from 1. */
Change compare_table_after(Comparer *comparer, const Reference *a, const Reference *b,
                           Change change);

/* Revises `change` for a table that the function reaches from its end. */
Change compare_table_before(Comparer *comparer, const Reference *a, const Reference *b,
                            Change change);

/* compare_targets() for numbers that may be addresses or constants. */
Change compare_numbers(Comparer *comparer, uint64_t a, uint64_t b);

/* compare_targets() for read-only data, for instructions, and for variables. */
Change compare_constants(Comparer *comparer, uint64_t a, uint64_t b, guint size);
Change compare_places(Comparer *comparer, uint64_t a, uint64_t b);
Change compare_variables(Comparer *comparer, uint64_t a, uint64_t b);

/* The same for `size` bytes and the pointers among them, and for data without a symbol. */
Change compare_bytes(Comparer *comparer, uint64_t a, uint64_t b, uint64_t size);
Change compare_nameless(Comparer *comparer, uint64_t a, uint64_t b);

/* Notes that these bytes hold addresses or offsets, and lead to the same. */
void comparer_followed(Comparer *comparer, uint64_t a, uint64_t b, uint64_t size);

/* Whether OLD's function in hand has an x86-64 jump table there. */
bool jump_table_starts_at(Comparer *comparer, uint64_t address);
/* The result for the jump tables that start there, or false if they are none. */
bool compare_jump_tables(Comparer *comparer, const uint64_t addresses[2], const uint64_t extents[2],
                         Change *change);
bool compare_aarch64_jump_tables(Comparer *comparer, const Reference *a, const Reference *b,
                                 Change *change);

/* Whether both are one string of Rust or Go, given its length. */
bool same_counted_string(Comparer *comparer, uint64_t a, uint64_t b, uint64_t length);
/* The largest number loaded near OLD's reference that could be that length, or 0. */
uint64_t counted_length_near(Comparer *comparer, const Reference *reference);

/* Whether the symbols at two addresses have a name in common. */
bool share_a_name(const Comparer *comparer, uint64_t a, uint64_t b, bool labels_only);

/* The functions whose Votes contradict the others'. Adds to `doubted`. */
GHashTable *comparer_outvoted(Comparer *comparer);

/* Keys for `known` and `differing`. */
typedef struct {
    uint64_t a, b;
} AddressPair;
