#include "binary/names.h"

#include "binary/hash.h"
#include <glib.h>
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

typedef struct {
    size_t length;
    bool part, cold;
} Stem;

static bool word_is(const char *word, size_t length, const char *expected)
{
    return length == strlen(expected) && memcmp(word, expected, length) == 0;
}

static bool is_clone_suffix(const char *word, size_t length)
{
    static const char *const suffixes[] = {"isra",  "constprop", "lto_priv",    "part",
                                           "cold",  "llvm",      "__uniq",      "localalias",
                                           "clone", "argprom",   "specialized", "llvm_moved"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (word_is(word, length, suffixes[i]))
            return true;
    return length > 0 && strspn(word, "0123456789") >= length;
}

static Stem stem_of(const char *symbol)
{
    /* A symbol version follows an @. */
    Stem stem = {.length = *symbol ? 1 + strcspn(symbol + 1, "@") : 0};
    for (const char *dot; (dot = memrchr(symbol, '.', stem.length)) && dot > symbol;) {
        size_t length = stem.length - (dot + 1 - symbol);
        if (!is_clone_suffix(dot + 1, length))
            break;
        stem.part |= word_is(dot + 1, length, "part");
        stem.cold |= word_is(dot + 1, length, "cold");
        stem.length = dot - symbol;
    }
    return stem;
}

/* Rust's first mangling ends with 17h, sixteen digits and E. */
enum { RUST_HASH_LENGTH = 20 };

static bool has_rust_hash(const char *symbol, size_t length)
{
    return length > RUST_HASH_LENGTH && g_str_has_prefix(symbol, "_ZN") &&
           memcmp(symbol + length - RUST_HASH_LENGTH, "17h", 3) == 0 && symbol[length - 1] == 'E';
}

bool symbol_is_rust_or_go(const char *symbol)
{
    size_t length = stem_of(symbol).length;
    return g_str_has_prefix(symbol, "_R") || has_rust_hash(symbol, length) ||
           memchr(symbol, '.', length);
}

uint64_t symbol_key(const char *symbol)
{
    if (g_str_has_prefix(symbol, "_R")) {
        g_autofree char *name = symbol_display_name(symbol, true);
        return hash_text(name) | 1;
    }
    Stem stem = stem_of(symbol);
    if (has_rust_hash(symbol, stem.length))
        stem.length -= RUST_HASH_LENGTH;
    return hash_mix(hash_bytes(symbol, stem.length), stem.part + 2 * stem.cold) | 1;
}

char *symbol_cold_parent(const char *symbol)
{
    return stem_of(symbol).cold ? g_strndup(symbol, g_strrstr(symbol, ".cold") - symbol) : NULL;
}

char *symbol_display_name(const char *symbol, bool with_parameters)
{
    Stem stem = stem_of(symbol);
    g_autofree char *mangled = g_strndup(symbol, stem.length);
    char *plain = cplus_demangle(mangled, DMGL_AUTO | DMGL_ANSI | DMGL_PARAMS * with_parameters);
    g_autofree char *name = g_strconcat(plain ? plain : mangled, stem.part ? ".part" : "",
                                        stem.cold ? ".cold" : "", NULL);
    free(plain);
    return g_utf8_make_valid(name, -1);
}

char *name_without_arguments(const char *name)
{
    GString *brief = g_string_new(NULL);
    for (guint depth = 0; *name; name++) {
        bool opens =
            *name == '<' &&
            (depth || (brief->len && !g_str_has_suffix(brief->str, "operator") && name[-1] != '<'));
        if (opens && depth++ == 0)
            g_string_append(brief, "<…");
        if (depth && *name == '>' && name[-1] != '-')
            depth--;
        if (!depth)
            g_string_append_c(brief, *name);
    }
    return g_string_free(brief, false);
}
