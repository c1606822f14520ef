/* What compilers add to a name, and how people read it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Equal for `f`, `f.isra.0` and `f.lto_priv.3`, and for Rust names with other hashes;
 * `f.part` and `f.cold` each have their own. Never 0. */
uint64_t symbol_key(const char *symbol);

/* For a `.cold` part, the symbol that it was split from; else NULL. */
char *symbol_cold_parent(const char *symbol);

/* Their strings have lengths, and no NUL at the end. */
bool symbol_is_rust_or_go(const char *symbol);

/* See function_name(). */
char *symbol_display_name(const char *symbol, bool with_parameters);

/* `a::b<…>::c`. An operator's brackets stay, and so do those that start a name in Rust. */
char *name_without_arguments(const char *name);
