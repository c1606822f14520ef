/* Link maps, the scripts drawn from them, and dependency rules. */
#include "build/arrange.h"
#include "build/inputs.h"

static const char gnu_map[] =
    "Discarded input sections\n"
    " .text.dead     0x0000000000000000       0x10 main.o\n"
    ".text           0x0000000000001000      0x400\n"
    " *(.text.unlikely .text.*_unlikely .text.unlikely.*)\n"
    " .text.unlikely.a_rather_long_name\n"
    "                0x0000000000001000        0x5 main.o\n"
    " .text          0x0000000000001010        0x0 empty.o\n"
    " .text          0x0000000000001010       0x30 /my libs/lib-x.a(vm.o)\n"
    "                0x0000000000001010                vm_run\n"
    " .text.twice    0x0000000000001040        0x4 a.o\n"
    " .text.twice    0x0000000000001050        0x4 b.o\n"
    " .rodata.str1.1 0x0000000000002000        0x9 main.o\n"
    " .data.rel.ro.t 0x0000000000003000        0x8 main.o\n"
    " .bss.count     0x0000000000004000        0x8 main.o\n";

static const char lld_map[] =
    "             VMA              LMA     Size Align Out     In      Symbol\n"
    "            1000             1000      400    16 .text\n"
    "            1000             1000        5     1         "
    "main.o:(.text.unlikely.a_rather_long_name)\n"
    "            1010             1010       30    16         /my libs/lib-x.a(vm.o):(.text)\n"
    "            1010             1010       30     1                 vm_run\n"
    "            1040             1040        4    16         a.o:(.text.twice)\n"
    "            1050             1050        4    16         b.o:(.text.twice)\n"
    "            2000             2000        9     1         <internal>:(.rodata)\n"
    "            4000             4000        8     8         main.o:(.bss.count)\n";

static void test_maps(void)
{
    const char *maps[] = {gnu_map, lld_map};
    for (size_t i = 0; i < G_N_ELEMENTS(maps); i++) {
        g_autoptr(GHashTable) pieces = pieces_from_map(maps[i]);
        g_assert_cmpuint(g_hash_table_size(pieces), ==, 4);
        const Piece *cold = g_hash_table_lookup(pieces, "*(.text.unlikely.a_rather_long_name)");
        const Piece *member = g_hash_table_lookup(pieces, "*lib?x.a:vm.o(.text)");
        const Piece *twice = g_hash_table_lookup(pieces, "*(.text.twice)");
        const Piece *count = g_hash_table_lookup(pieces, "*(.bss.count)");
        g_assert_cmpuint(cold->group, <, member->group);
        g_assert_cmpuint(member->size, ==, 0x30);
        g_assert_cmpuint(twice->size, ==, 0x14);
        g_assert_cmpint(count->region, ==, REGION_BSS);
    }
}

/* Functions f0 to f19, of which `missing` is left out and `grown` is larger. */
static GHashTable *program(int missing, int grown)
{
    g_autoptr(GString) map = g_string_new("");
    for (int i = 0; i < 20; i++)
        if (i != missing)
            g_string_append_printf(map, " .text.f%d 0x1000 0x%x a.o\n", i,
                                   7 + 29 * i + (i == grown ? 41 : 0));
    return pieces_from_map(map->str);
}

/* Where a linker would put f0, if all functions are aligned to 16. */
static guint64 address_of_first(GHashTable *pieces, GHashTable *other, guint32 seed)
{
    g_autofree char *script = arrange_script(pieces, other, LINKER_GNU, seed);
    g_auto(GStrv) lines = g_strsplit(script, "\n", 0);
    guint64 at = 0;
    for (char **line = lines; *line; line++) {
        const Piece *piece = g_hash_table_lookup(pieces, g_strstrip(*line));
        if (piece || g_str_equal(*line, ". = ALIGN(16);"))
            at += -at % 16;
        if (g_str_equal(*line, "*(.text.f0)"))
            return at;
        at += piece ? piece->size : 0;
        at += g_str_has_prefix(*line, ". += ") ? g_ascii_strtoull(*line + 5, NULL, 10) : 0;
    }
    g_assert_not_reached();
}

static void test_sides_agree_and_offsets_are_even(void)
{
    enum { SEEDS = 800, BINS = 4 };
    g_autoptr(GHashTable) before = program(3, -1), after = program(5, 7);
    guint in_line[BINS] = {0}, in_page[BINS] = {0};
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        guint64 address = address_of_first(before, after, seed);
        g_assert_cmpuint(address, ==, address_of_first(after, before, seed));
        in_line[address / 16 % BINS]++;
        in_page[address / 1024 % BINS]++;
    }
    for (int bin = 0; bin < BINS; bin++) {
        g_assert_cmpfloat_with_epsilon(in_line[bin], 200, 45);
        g_assert_cmpfloat_with_epsilon(in_page[bin], 200, 45);
    }
}

static void test_rules(void)
{
    g_autoptr(GPtrArray) words = rule_prerequisites("a.o: my\\ file.c \\\n /x/$$y.h\n/x/z.h:\n");
    g_assert_cmpuint(words->len, ==, 2);
    g_assert_cmpstr(words->pdata[0], ==, "my file.c");
    g_assert_cmpstr(words->pdata[1], ==, "/x/$y.h");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/arrange/maps", test_maps);
    g_test_add_func("/arrange/offsets", test_sides_agree_and_offsets_are_even);
    g_test_add_func("/arrange/rules", test_rules);
    return g_test_run();
}
