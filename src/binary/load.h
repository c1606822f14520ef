/* The steps that turn an ELF file into a Binary. */
#pragma once

#include "binary/image.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

typedef struct {
    Binary *binary;
    Elf *elf;
    size_t section_count;
    uint64_t *section_addresses; /* by index in the file; 0 for what is not loaded */
    Span tls_image;              /* where a linked file has its thread-local initial values */
} Loader;

/* The first section of that type, or NULL. */
Elf_Scn *elf_section_of_type(Elf *elf, GElf_Word type);
Elf_Scn *elf_section_named(Elf *elf, const char *name);
/* In hexadecimal, or NULL. */
char *elf_build_id(Elf *elf);

typedef struct {
    Elf *elf;
    Elf_Data *symbols, *large_indexes;
    size_t names, count;
} SymbolTable;

/* Empty if `section` is NULL or damaged. */
SymbolTable symbol_table_open(Elf *elf, Elf_Scn *section);
/* Where a symbol lies in the Binary's address space; an undefined one is `imported` in any case. */
uint64_t symbol_table_address(Loader *loader, const SymbolTable *table, size_t index,
                              bool imported);

/* `full_table` is the file that has the full symbol table, if any has. */
void load_symbols(Loader *loader, Elf *full_table);
void load_pointers(Loader *loader);
void load_frames(Loader *loader);
void load_functions(Loader *loader);
