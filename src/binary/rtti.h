/* C++'s type information and vtables, which keep their form when their symbols are stripped.
 * Itanium C++ ABI, "Virtual Table Layout" and "RTTI Layout". */
#pragma once

#include "binary/image.h"

/* The mangled name of the type whose type_info or vtable is at `address`, or NULL. */
const char *rtti_type_name(const Binary *binary, uint64_t address);
/* How far that type_info or vtable reaches from `address`, or 0 if it is neither. */
uint64_t rtti_extent(const Binary *binary, uint64_t address);
/* Whether the pointer at `place` is a type_info's, to its name. */
bool rtti_names_type(const Binary *binary, uint64_t place);
/* Where the vtable starts whose first function is at `address`, or 0. */
uint64_t rtti_vtable_start(const Binary *binary, uint64_t address);
