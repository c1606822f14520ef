#include "build/pieces.h"

#include <stdbool.h>
#include <string.h>

#define SECTION "(?<section>\\.(?:text|rodata|data|bss)(?:\\.\\S*)?)"
/* GNU ld breaks the line after a long name, and lists what it discarded at address 0. */
#define GNU_LINE "^ " SECTION "\\s+0x0*[1-9a-f][0-9a-f]* +0x(?<size>[0-9a-f]+) (?<file>.+)$"
#define LLD_LINE \
    "^ *[0-9a-f]+ +[0-9a-f]+ +(?<size>[0-9a-f]+) +\\d+ +(?<file>\\S.*):\\(" SECTION "\\)$"

/* Merged constants, data that becomes read-only, and code whose order was asked for. */
#define FIXED_SECTION "\\.(str\\d+\\.\\d+|cst\\d+)$|^\\.data\\.rel\\.ro|^\\.text\\.sorted\\."
/* Names that every object file may have. */
#define COMMON_SECTION "^\\.\\w+(\\.(unlikely|exit|startup|split|hot|rel|rel\\.local)\\.?)?$"

enum { USUAL_ALIGNMENT = 16 };

typedef struct {
    GRegex *fixed, *common;
    GHashTable *pieces;
} Reader;

const char *region_name(Region region)
{
    static const char *const names[] = {".text", ".rodata", ".data", ".bss"};
    return names[region];
}

static bool is_under(const char *section, const char *parent)
{
    size_t length = strlen(parent);
    return strncmp(section, parent, length) == 0 && (!section[length] || section[length] == '.');
}

static Region region_of(const char *section)
{
    Region region = REGION_TEXT;
    while (region < REGION_BSS && !is_under(section, region_name(region)))
        region++;
    return region;
}

/* In the order of GNU ld's own script. */
static guint group_of(const char *section)
{
    static const char *const groups[] = {".text.unlikely", ".text.split", ".text.exit",
                                         ".text.startup", ".text.hot"};
    guint group = 0;
    while (group < G_N_ELEMENTS(groups) && !is_under(section, groups[group]))
        group++;
    return group;
}

/* The linkers disagree about quoting, so any odd character becomes a wildcard. */
static char *as_wildcard(char *text)
{
    return g_strcanon(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.$", '?');
}

/* "*main.o", or "*libfoo.a:bar.o" for "/usr/lib/libfoo.a(bar.o)". */
static char *file_pattern(const char *file)
{
    const char *member = g_str_has_suffix(file, ")") ? strrchr(file, '(') : NULL;
    g_autofree char *path = member ? g_strndup(file, member - file) : g_strdup(file);
    g_autofree char *name = as_wildcard(g_path_get_basename(path));
    if (!member)
        return g_strconcat("*", name, NULL);
    g_autofree char *inner = as_wildcard(g_strndup(member + 1, strlen(member) - 2));
    return g_strconcat("*", name, ":", inner, NULL);
}

static void piece_free(void *data)
{
    g_free(((Piece *)data)->pattern);
    g_free(data);
}

static void add_section(Reader *reader, const char *section, guint64 size, const char *file)
{
    if (size == 0 || *file == '<' || g_regex_match(reader->fixed, section, 0, NULL))
        return;
    g_autofree char *name = as_wildcard(g_strdup(section));
    g_autofree char *files =
        g_regex_match(reader->common, section, 0, NULL) ? file_pattern(file) : g_strdup("*");
    /* ThinLTO adds a hash of the module, which any edit changes. */
    char *hash = strstr(name, ".llvm.");
    g_autofree char *pattern =
        hash ? g_strdup_printf("%s(%.*s.llvm.*)", files, (int)(hash - name), name)
             : g_strdup_printf("%s(%s)", files, name);
    Piece *piece = g_hash_table_lookup(reader->pieces, pattern);
    if (!piece) {
        piece = g_new(Piece, 1);
        *piece = (Piece){g_steal_pointer(&pattern), region_of(section), group_of(section), 0};
        g_hash_table_insert(reader->pieces, piece->pattern, piece);
    }
    piece->size += -piece->size % USUAL_ALIGNMENT + size;
}

static void read_lines(Reader *reader, const char *map, const char *line_pattern)
{
    g_autoptr(GRegex) line =
        g_regex_new(line_pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(line, map, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *section = g_match_info_fetch_named(match, "section");
        g_autofree char *size = g_match_info_fetch_named(match, "size");
        g_autofree char *file = g_match_info_fetch_named(match, "file");
        add_section(reader, section, g_ascii_strtoull(size, NULL, 16), file);
    }
}

GHashTable *pieces_from_map(const char *map)
{
    g_autoptr(GRegex) fixed = g_regex_new(FIXED_SECTION, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) common = g_regex_new(COMMON_SECTION, G_REGEX_RAW, 0, NULL);
    Reader reader = {fixed, common,
                     g_hash_table_new_full(g_str_hash, g_str_equal, NULL, piece_free)};
    read_lines(&reader, map, GNU_LINE);
    if (g_hash_table_size(reader.pieces) == 0)
        read_lines(&reader, map, LLD_LINE);
    return reader.pieces;
}
