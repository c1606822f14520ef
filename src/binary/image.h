/* The inside of a Binary, for this folder only: sections, symbols and pointers in one address
 * space. Object files are laid out in it as if linked. */
#pragma once

#include "binary/binary.h"
#include <gelf.h>

/* Thread-local variables and imported symbols have no address, so they are given one. */
#define TLS_BASE (UINT64_C(1) << 60)
#define TLS_SIZE (UINT64_C(1) << 40)
#define IMPORT_BASE (UINT64_C(2) << 60)
#define IMPORT_SPACING (UINT64_C(1) << 32)

typedef enum {
    SECTION_CODE,
    SECTION_STUBS,    /* the PLT */
    SECTION_CONSTANT, /* what is read-only once relocated */
    SECTION_GOT,
    SECTION_VARIABLE,
    SECTION_LINKER, /* relocations, symbols, notes, and unwind and exception tables */
} SectionKind;

typedef struct {
    uint64_t address, size;
    uint64_t offset; /* in the file */
    uint8_t *data;   /* NULL for variables that start as zero */
    const char *name;
    SectionKind kind;
    guint index, type; /* in the file */
} Section;

typedef struct {
    uint64_t address, size;
    const char *name, *file;
    uint64_t key; /* equal for names that differ only by what compilers number */
    bool is_function, is_local;
} Symbol;

typedef enum { POINTER_DIRECT, POINTER_GUESSED, POINTER_THROUGH_GOT, POINTER_TLS } PointerKind;

/* An address stored in data or, in an object file, left for the linker to put into code. */
typedef struct {
    uint64_t address, target;
    PointerKind kind;
    guint size; /* of its field */
} Pointer;

/* An entry of the unwind table. */
typedef struct {
    uint64_t address, size;
    uint64_t personality, personality_slot, exception_table; /* or 0 */
    uint64_t rules;                                          /* a hash of its instructions */
} Frame;

typedef struct DebugInfo DebugInfo;
typedef struct FormCache FormCache;

struct Binary {
    char *path;
    Arch arch;
    bool is_object;           /* not linked yet */
    bool is_fixed;            /* not position-independent, so any large number may be an address */
    bool is_raw;              /* from a JIT compiler: only the code is known */
    bool has_symbols;         /* more than the dynamic ones */
    bool has_counted_strings; /* some of it is in Rust or Go */
    int64_t tls_shift;        /* turns an offset from the thread pointer into one from TLS_BASE */
    uint64_t entry;
    uint64_t clone_table; /* an empty section, whose address GCC's start-up code takes */
    GArray *sections, *symbols, *pointers, *frames; /* each by address */
    GArray *functions;                              /* by address, unless raw */
    GArray *function_order;                         /* of Span, by address */
    GPtrArray *imports;                             /* names */
    GPtrArray *buffers;                             /* owns sections' data and raw code */
    GStringChunk *strings;
    GHashTable *names; /* Function to its display name */
    char *debug_path;  /* the file that has its DWARF, or NULL */
    DebugInfo *debug;
    FormCache *forms;
};

typedef struct {
    uint64_t address, size;
    guint index;
} Span;

Binary *image_new(const char *path, Arch arch);
/* Indexes the functions once all have been added. */
void image_finish(Binary *binary);

/* For arrays of structures that start with an address. */
int by_address(const void *left, const void *right);
/* How many elements of such a sorted array lie at or below `address`. */
guint count_up_to(const GArray *array, uint64_t address);

const Section *image_section_at(const Binary *binary, uint64_t address);
const Section *image_section_named(const Binary *binary, const char *name);
/* `size` bytes within one section, or NULL. */
const uint8_t *image_bytes(const Binary *binary, uint64_t address, uint64_t size);
/* Whether the range holds zeros, and no pointer. */
bool image_only_zeros(const Binary *binary, uint64_t address, uint64_t size);
/* The text at `address` and its length, if it is printable and ends with a NUL; else NULL. */
const char *image_text(const Binary *binary, uint64_t address, size_t *length);

/* The eight bytes there, or 0. */
uint64_t image_word(const Binary *binary, uint64_t address);
/* Where an entry leads in a table of 32-bit offsets from its start; 0 for an empty one. */
uint64_t image_table_entry(const Binary *binary, uint64_t table, uint64_t index);

/* The symbols that start at `address`, the preferred one first. */
const Symbol *image_symbols_at(const Binary *binary, uint64_t address, guint *count);
/* The preferred symbol whose extent holds `address`, or NULL. */
const Symbol *image_symbol_around(const Binary *binary, uint64_t address);
/* The first pointer in a range, or NULL. */
const Pointer *image_pointer_in(const Binary *binary, uint64_t address, uint64_t size);

/* The Frames that start within a function. */
const Frame *function_frames(const Function *function, guint *count);

/* Gives an imported symbol an address. */
uint64_t image_add_import(Binary *binary, const char *name);
/* The imported symbol that `address` lies near, or NULL. */
const char *image_import_at(const Binary *binary, uint64_t address, int64_t *offset);

static inline bool address_is_tls(uint64_t address)
{
    return address - TLS_BASE < TLS_SIZE;
}
