#include "pgo/compile.h"
#include "pgo/flow.h"
#include "pgo/folder.h"

static guint32 group_of(const guint32 *groups, guint32 block)
{
    while (groups[block] != block)
        block = groups[block];
    return block;
}

/* Marks a random spanning tree, with the entry and the exit as one block, as GCC does. */
static GcovFunction with_random_tree(const GcovFunction *graph)
{
    GcovFunction marked = {.blocks = graph->blocks, .arcs = g_array_copy(graph->arcs)};
    g_autofree guint32 *groups = g_new(guint32, graph->blocks);
    for (guint32 block = 0; block < graph->blocks; block++)
        groups[block] = block == BLOCK_EXIT ? BLOCK_ENTRY : block;
    guint count = graph->arcs->len;
    for (guint i = 0; i < 2 * count; i++) {
        guint index = i < count ? (guint)g_random_int_range(0, (int)count) : i - count;
        Arc *arc = &g_array_index(marked.arcs, Arc, index);
        if (group_of(groups, arc->from) != group_of(groups, arc->to)) {
            groups[group_of(groups, arc->from)] = group_of(groups, arc->to);
            arc->flags |= ARC_ON_TREE;
        }
    }
    return marked;
}

/* Block b has the arcs 2b - 3, to the next block, and 2b - 2, to any. */
static GcovFunction random_graph(guint32 blocks)
{
    GcovFunction graph = {.blocks = blocks, .arcs = g_array_new(false, false, sizeof(Arc))};
    g_array_append_vals(graph.arcs, &(Arc){BLOCK_ENTRY, 2}, 1);
    for (guint32 block = 2; block < blocks; block++) {
        Arc arcs[] = {{block, block + 1 < blocks ? block + 1 : BLOCK_EXIT},
                      {block, g_random_int_range(1, (int)blocks)}};
        g_array_append_vals(graph.arcs, arcs, 2);
    }
    return graph;
}

static gint64 *random_walks(const GcovFunction *graph)
{
    gint64 *flow = g_new0(gint64, graph->arcs->len);
    for (int walk = 0; walk < 20; walk++) {
        flow[0]++;
        for (guint32 block = 2; block != BLOCK_EXIT;) {
            guint index = 2 * block - 3 + (g_random_int_range(0, 8) == 0);
            flow[index]++;
            block = g_array_index(graph->arcs, Arc, index).to;
        }
    }
    return flow;
}

static void test_any_tree_gives_the_true_flow(void)
{
    g_random_set_seed(7);
    for (int trial = 0; trial < 300; trial++) {
        GcovFunction graph = random_graph(g_random_int_range(3, 30));
        g_autoptr(GArray) arcs = graph.arcs;
        g_autofree gint64 *truth = random_walks(&graph);
        GcovFunction marked = with_random_tree(&graph);
        g_autoptr(GArray) marked_arcs = marked.arcs;
        g_autofree gint64 *values = flow_recount(&graph, truth, &marked);
        Counters counters = {.count = flow_counted_arcs(&marked), .values = values};
        g_autofree gint64 *solved = flow_solve(&marked, &counters);
        g_assert_cmpmem(solved, arcs->len * sizeof *solved, truth, arcs->len * sizeof *truth);
        g_assert_cmpint(flow_impossible_arc(&marked, solved), ==, -1);

        counters.count++;
        g_assert_null(flow_solve(&marked, &counters));
        g_array_index(marked_arcs, Arc, 1).to ^= 1;
        g_assert_null(flow_recount(&graph, truth, &marked));
    }
}

static void test_a_call_may_return_twice(void)
{
    Arc arcs[] = {{0, 2}, {2, 3}, {2, 1, ARC_FAKE | ARC_ON_TREE}, {3, 1, ARC_ON_TREE}};
    g_autoptr(GArray) array = g_array_append_vals(g_array_new(0, 0, sizeof(Arc)), arcs, 4);
    GcovFunction graph = {.blocks = 4, .arcs = array};
    g_autofree gint64 *flow =
        flow_solve(&graph, &(Counters){.count = 2, .values = (gint64[]){1, 2}});
    g_assert_cmpint(flow[2], ==, -1);
    g_assert_cmpint(flow_impossible_arc(&graph, flow), ==, -1);
    g_array_index(array, Arc, 2).flags = ARC_ON_TREE;
    g_assert_cmpint(flow_impossible_arc(&graph, flow), ==, 2);
}

static void check_counts(const guint32 *words, size_t count, bool big_endian)
{
    g_autofree guint32 *stored = g_new(guint32, count);
    for (size_t i = 0; i < count; i++)
        stored[i] = big_endian ? GUINT32_TO_BE(words[i]) : GUINT32_TO_LE(words[i]);
    g_autoptr(GBytes) bytes = g_bytes_new(stored, count * 4);
    g_autoptr(GcovFile) file = gcov_parse(bytes, GCOV_COUNTS, "x.gcda", NULL);
    const GcovFunction *function = gcov_find(file, 7);
    g_assert_cmpint(gcov_counters(function, GCOV_TAG_ARC_COUNTERS)->values[0], ==, (2LL << 32) + 5);
    g_assert_cmpuint(gcov_counters(function, GCOV_TAG_CALL_COUNTERS)->count, ==, 2);
    g_autoptr(GBytes) written = gcov_format_counts(file);
    g_assert_true(g_bytes_equal(written, bytes));
    for (size_t size = 0; size < count * 4; size++) {
        g_autoptr(GBytes) part = g_bytes_new(stored, size);
        g_assert_null(gcov_parse(part, GCOV_COUNTS, "x.gcda", NULL));
    }
}

static void test_both_layouts_and_byte_orders(void)
{
    // clang-format off
    const guint32 gcc11[] = {GCOV_COUNTS, 0x4231332a, 9, GCOV_TAG_SUMMARY, 2, 1, 5,
        GCOV_TAG_FUNCTION, 3, 7, 8, 9, GCOV_TAG_ARC_COUNTERS, 2, 5, 2, GCOV_TAG_CALL_COUNTERS, -4, 0};
    const guint32 gcc14[] = {GCOV_COUNTS, 0x4234322a, 9, 3, GCOV_TAG_SUMMARY, 8, 1, 5,
        GCOV_TAG_FUNCTION, 12, 7, 8, 9, GCOV_TAG_ARC_COUNTERS, 8, 5, 2, GCOV_TAG_CALL_COUNTERS, -16, 0};
    // clang-format on
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        check_counts(gcc11, G_N_ELEMENTS(gcc11), big_endian);
        check_counts(gcc14, G_N_ELEMENTS(gcc14), big_endian);
    }
    g_assert_cmpstr(gcov_version(&(GcovFile){.version = 0x3430382a}).text, ==, "4.8");
    g_assert_cmpstr(gcov_version(&(GcovFile){.version = 0x42353065}).text, ==,
                    "15.0 (experimental)");
}

static GPtrArray *entries_named(const char *const *names)
{
    GPtrArray *entries = gcov_entries_new();
    g_autoptr(GBytes) bytes = g_bytes_new("adcg*39A", 8);
    for (; *names; names++)
        gcov_entries_add(entries, *names, gcov_parse(bytes, GCOV_COUNTS, *names, NULL));
    return entries;
}

static void test_files_pair_by_the_end_of_their_path(void)
{
    g_autoptr(GPtrArray) wanted = entries_named(
        (const char *[]){"a/util.gcda", "b/util.gcda", "c/util.gcda", "l.gcda", NULL});
    g_autoptr(GPtrArray) offered =
        entries_named((const char *[]){"#x#c#util.gcda", "build/b/util.gcda", "all.gcda", NULL});
    g_autoptr(GHashTable) pairs = gcov_entries_pair(wanted, offered, true);
    g_assert_cmpuint(g_hash_table_size(pairs), ==, 2);
    g_assert_true(g_hash_table_lookup(pairs, wanted->pdata[1]) == offered->pdata[1]);
    g_assert_true(g_hash_table_lookup(pairs, wanted->pdata[2]) == offered->pdata[0]);
}

static void test_compiler_lines(void)
{
    g_autoptr(GPtrArray) jobs = compile_jobs_parse(
        "Target: t\ngcc version 12.2.0 (X) \n"
        " /l/cc1 -quiet -imultiarch t -MD o/a.d -D \"X=\\\"a b\\\"\" \"a b.c\" --param \"k=1\" "
        "-Wall"
        " -dumpdir ../o/p- -dumpbase \"a b.c\" -dumpbase-ext .c -O2 \"-fprofile-use=d\" -o t.s\n"
        " as -o a.o t.s\n");
    g_assert_cmpuint(jobs->len, ==, 1);
    const CompileJob *job = jobs->pdata[0];
    g_assert_cmpstr(job->source, ==, "a b.c");
    g_assert_cmpstrv(job->flags, ((const char *[]){"-DX=\"a b\"", "--param k=1", "-O2", NULL}));
    g_autofree char *name = compile_job_profile_name(job, "/w");
    g_assert_cmpstr(name, ==, "#w#^#o#p-a b.gcda");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/pgo/any-tree", test_any_tree_gives_the_true_flow);
    g_test_add_func("/pgo/returns-twice", test_a_call_may_return_twice);
    g_test_add_func("/pgo/layouts", test_both_layouts_and_byte_orders);
    g_test_add_func("/pgo/pairing", test_files_pair_by_the_end_of_their_path);
    g_test_add_func("/pgo/compiler-lines", test_compiler_lines);
    return g_test_run();
}
