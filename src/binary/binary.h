/* A file of machine code, and the functions in it.
 * Addresses are those that the file was linked for, not those of a running process. */
#pragma once

#include "base/error.h"
#include <stdint.h>

typedef enum { ARCH_X86_64, ARCH_AARCH64 } Arch;

#ifdef __aarch64__
#define ARCH_NATIVE ARCH_AARCH64
#else
#define ARCH_NATIVE ARCH_X86_64
#endif

typedef struct Binary Binary;

/* Owned by its Binary, so pointers identify functions. */
typedef struct {
    Binary *binary;
    guint index;        /* for binary_function() */
    const char *symbol; /* as the file spells it; NULL if only the unwind table knows it */
    const char *file;   /* the source file of a static function, or NULL */
    uint64_t address, size;
    const uint8_t *code;
} Function;

/* An ELF executable, shared library or object file. A stripped one gets its symbols from a
 * separate debug file if there is one. No file stays mapped. */
Binary *binary_open(const char *path, GError **error);
/* The same from memory, such as the vDSO. The bytes are copied. */
Binary *binary_from_memory(const char *name, const void *data, size_t size, GError **error);

/* Code that a JIT compiler made. */
typedef struct {
    const char *name;
    uint64_t address, size;
    const uint8_t *code;
} RawCode;

/* Function i is codes[i], copied. Calls between them are shown and compared by name. */
Binary *binary_from_code(const char *name, Arch arch, const RawCode *codes, guint count);

void binary_free(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

Arch binary_arch(const Binary *binary);
const char *arch_name(Arch arch);
/* Whether a full symbol table was found, in the file or apart from it. */
bool binary_has_symbols(const Binary *binary);

/* Where else to look for debug files, before /usr/lib/debug. Ends with NULL; borrowed. */
void binary_set_debug_folders(char *const *folders);

const Function *binary_function(const Binary *binary, guint index);

/* The function that holds `address`, or NULL. */
const Function *binary_function_at(const Binary *binary, uint64_t address);
/* The Functions with that symbol, name (with or without parameters), FILE:NAME or 0xADDRESS. */
GPtrArray *binary_functions_named(Binary *binary, const char *name);
/* The same, but fails unless exactly one fits. */
const Function *binary_find_function(Binary *binary, const char *name, GError **error);

/* Demangled, and without the suffixes of LTO and cloning except `.part` and `.cold`.
 * A function without a symbol is `sub_ADDRESS`. Lives as long as the Binary. */
const char *function_name(const Function *function);

/* The same, but a long one loses its parameters and, if need be, its templates' arguments. */
char *function_brief_name(const Function *function);

/* Its address or, in an object file, its offset in its section. */
uint64_t function_shown_address(const Function *function);

/* False without DWARF. `path` lives as long as the Binary. */
bool binary_source_line(Binary *binary, uint64_t address, const char **path, int *line);
