/* Which functions of two Binaries hold the same code. */
#pragma once

#include "binary/binary.h"

typedef enum {
    FUNCTION_IDENTICAL,
    FUNCTION_MOVED, /* the same instructions at other addresses */
    FUNCTION_CHANGED,
    FUNCTION_ADDED,
    FUNCTION_REMOVED,
    FUNCTION_STATUS_COUNT
} FunctionStatus;

/* Why a function counts as changed. */
typedef enum {
    CHANGE_NONE,
    CHANGE_UNSURE,       /* no difference was proved, and sameness was not either */
    CHANGE_COLD_PART,    /* only in the part that the compiler split off as `.cold` */
    CHANGE_HANDLERS,     /* same instructions; its exception table differs */
    CHANGE_DATA,         /* same instructions; read-only data that they use differ */
    CHANGE_TARGET,       /* same instructions; they refer to another function or variable */
    CHANGE_INSTRUCTIONS, /* an immediate counts */
} Change;

typedef struct {
    const Function *sides[2]; /* OLD and NEW; one is NULL if it was added or removed */
    FunctionStatus status;
    Change change;
} FunctionPair;

typedef struct BinaryDiff BinaryDiff;

/* Borrows the Binaries, which may be one and the same. Fails for two architectures.
 * Takes some tens of milliseconds for each megabyte of code. */
BinaryDiff *binary_diff_new(Binary *before, Binary *after, GError **error);
void binary_diff_free(BinaryDiff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BinaryDiff, binary_diff_free)

Binary *binary_diff_side(const BinaryDiff *diff, guint side);
guint binary_diff_size(const BinaryDiff *diff);
const FunctionPair *binary_diff_at(const BinaryDiff *diff, guint index);
guint binary_diff_count(const BinaryDiff *diff, FunctionStatus status);

/* The pair that a function of either Binary belongs to. Never NULL. */
const FunctionPair *binary_diff_find(const BinaryDiff *diff, const Function *function);

/* Compares any function of OLD with any of NEW, whatever their names. */
FunctionPair binary_diff_compare(BinaryDiff *diff, const Function *before, const Function *after);

/* Whether no function was changed, added or removed. */
bool binary_diff_same_functions(const BinaryDiff *diff);

typedef enum {
    DIFFERENCE_VARIABLE, /* its size or initial value */
    DIFFERENCE_EXPORT,
    DIFFERENCE_LIST,    /* a section that is walked in order, such as the constructors */
    DIFFERENCE_SECTION, /* bytes that nothing was seen to use */
    DIFFERENCE_UNWIND,
    DIFFERENCE_VERSION, /* of an imported symbol */
    DIFFERENCE_LOADING,
    DIFFERENCE_SEARCH_PATH,
} DifferenceKind;

/* Something that can change what a program does, and belongs to no function. */
typedef struct {
    DifferenceKind kind;
    char *name;
    char *values[2];      /* OLD's and NEW's, or NULL if they are no text */
    const Function *user; /* one of NEW's that uses it, or NULL */
    bool unsure;
} Difference;

/* The Differences, sure ones first. All kinds are sought only if the functions are the same. */
const GArray *binary_diff_data(BinaryDiff *diff);

/* Whether the functions are the same, and so is all data but for where libraries are sought. */
bool binary_diff_same_code(BinaryDiff *diff);

const char *function_status_name(FunctionStatus status);
/* The side whose name it goes by: NEW, unless only OLD has it or has a name for it. */
const Function *function_pair_namesake(const FunctionPair *pair);
const char *function_pair_name(const FunctionPair *pair);
