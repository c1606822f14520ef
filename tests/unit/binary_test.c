#include "binary/align.h"
#include "binary/loops.h"
#include "explain/code.h"

static guint longest_common(const uint64_t *a, guint a_count, const uint64_t *b, guint b_count)
{
    g_autofree guint *row = g_new0(guint, b_count + 1);
    for (guint i = 0; i < a_count; i++) {
        for (guint j = 0, diagonal = 0; j < b_count; j++) {
            guint above = row[j + 1];
            row[j + 1] = a[i] == b[j] ? diagonal + 1 : MAX(above, row[j]);
            diagonal = above;
        }
    }
    return row[b_count];
}

static void test_alignment_is_ordered_and_longest(void)
{
    enum { LONG = 4000 };
    static uint64_t a[LONG], b[LONG];
    static guint matches[LONG];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint trial = 0; trial < 2000; trial++) {
        bool is_long = trial < 2; /* long enough to restart the search */
        guint a_count = is_long ? LONG : g_rand_int_range(random, 0, 30);
        guint b_count = is_long ? LONG - 900 * trial : g_rand_int(random) % 30;
        for (guint i = 0; i < MAX(a_count, b_count); i++) {
            a[i] = g_rand_int_range(random, 0, 4);
            b[i] = g_rand_int_range(random, 0, 4);
        }
        align_sequences(a, a_count, b, b_count, matches);
        guint matched = 0;
        for (guint i = 0, next = 0; i < a_count; i++) {
            if (matches[i] == UNMATCHED)
                continue;
            g_assert_true(matches[i] >= next && matches[i] < b_count && a[i] == b[matches[i]]);
            next = matches[i] + 1;
            matched++;
        }
        g_assert_cmpfloat(matched, >=,
                          longest_common(a, a_count, b, b_count) * (is_long ? 0.9 : 1));
    }
}

/* xor eax, eax; outer: mov ecx, 9; inner: add eax, ecx; dec ecx; jnz inner; dec edi; jnz outer; ret
 */
static const uint8_t nested[] = {0x31, 0xc0, 0xb9, 9,    0,    0,    0,    0x01, 0xc8,
                                 0xff, 0xc9, 0x75, 0xfa, 0xff, 0xcf, 0x75, 0xf1, 0xc3};

static Binary *nested_at(const uint8_t *code, uint64_t address)
{
    return binary_from_code("code", ARCH_X86_64, &(RawCode){"f", address, sizeof nested, code}, 1);
}

static void test_loops_against_lines(void)
{
    g_autoptr(Binary) binary = nested_at(nested, 0x1000 + 22);
    g_autoptr(GArray) loops = function_loops(binary_function(binary, 0));
    g_assert_cmpuint(loops->len, ==, 2);
    const Loop *outer = &g_array_index(loops, Loop, 0), *inner = &g_array_index(loops, Loop, 1);
    g_assert_true(!outer->innermost && outer->size == 15);
    g_assert_true(inner->innermost && inner->address == 0x1000 + 29 && inner->size == 6);
    g_assert_cmpuint(loop_lines(inner, 32), ==, 2);
    g_assert_cmpuint(loop_lines(inner, 64), ==, 1);
}

static void test_every_flipped_bit_is_a_change(void)
{
    g_autoptr(Binary) before = nested_at(nested, 0x1000);
    for (guint bit = 0; bit <= 8 * sizeof nested; bit++) {
        uint8_t code[sizeof nested + 1] = {0};
        memcpy(code, nested, sizeof nested);
        code[bit / 8] ^= 1 << bit % 8; /* the last one lies outside the function */
        g_autoptr(Binary) after = nested_at(code, 0x2000);
        g_autoptr(BinaryDiff) diff = binary_diff_new(before, after, NULL);
        g_assert_cmpint(binary_diff_at(diff, 0)->status, ==,
                        bit < 8 * sizeof nested ? FUNCTION_CHANGED : FUNCTION_MOVED);
    }
}

static void test_blank_code_is_never_the_same(void)
{
    static const uint8_t blank[sizeof nested];
    g_autoptr(Binary) before = nested_at(blank, 0x1000), after = nested_at(blank, 0x2000);
    g_autoptr(BinaryDiff) diff = binary_diff_new(before, after, NULL);
    g_assert_cmpint(binary_diff_at(diff, 0)->change, ==, CHANGE_UNSURE);
}

static void test_heat_lands_on_its_instruction(void)
{
    g_autoptr(Binary) before = nested_at(nested, 0x1000), after = nested_at(nested, 0x2000);
    g_autoptr(BinaryDiff) diff = binary_diff_new(before, after, NULL);
    g_autoptr(GArray) heat = g_array_new(false, false, sizeof(Heat));
    g_array_append_vals(heat, (Heat[]){{0x2007, 2}, {0x2007, 1}, {0x2009, 1}, {0x9000, 5}}, 4);
    g_autoptr(Report) report = report_new();
    explain_code(report, diff, binary_diff_at(diff, 0), (CodeView){.heat = {NULL, heat}});
    const GArray *rows = ((Block *)report->blocks->pdata[0])->side_by_side->rows;
    const DiffRow *row = &g_array_index(rows, DiffRow, 2);
    g_assert_cmpstr(row->text[1], ==, "   7  add eax, ecx");
    g_assert_true(row->heat[0] == 0 && row->heat[1] == 0.75);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/binary/alignment-is-ordered-and-longest",
                    test_alignment_is_ordered_and_longest);
    g_test_add_func("/binary/loops-against-lines", test_loops_against_lines);
    g_test_add_func("/binary/every-flipped-bit-is-a-change", test_every_flipped_bit_is_a_change);
    g_test_add_func("/binary/heat-lands-on-its-instruction", test_heat_lands_on_its_instruction);
    g_test_add_func("/binary/blank-code-is-never-the-same", test_blank_code_is_never_the_same);
    return g_test_run();
}
