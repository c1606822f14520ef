#include "base/files.h"
#include "support/world.h"
#include <math.h>

static const BisectPlan USUAL = {.probes = 8}, ALL = {.all = true, .probes = 32};

/* One word for each Shift: "40" for a commit, "39..45" for a range, "slide" or "vague". */
static char *summarise(const Bisection *bisection)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < bisection->shifts->len; i++) {
        const Shift *shift = &g_array_index(bisection->shifts, Shift, i);
        g_string_append_printf(text, "%s%c", i ? " " : "", shift->change > 0 ? '+' : '-');
        if (shift->kind == SHIFT_RANGE)
            g_string_append_printf(text, "%s..", shift_commit(shift, shift->from)->id);
        g_string_append(text, shift->kind == SHIFT_SLIDE   ? "slide"
                              : shift->kind == SHIFT_VAGUE ? "vague"
                                                           : shift_commit(shift, shift->to)->id);
    }
    return g_string_free(text, false);
}

/* Most seeds must give exactly the `expected` summary. One may hit a long burst of noise. */
static void expect_outcome(World model, BisectPlan plan, const char *expected)
{
    guint right = 0;
    for (guint seed = 1; seed <= 6; seed++) {
        g_auto(World) world = model;
        world_open(&world, seed);
        g_autoptr(Bisection) bisection = history_bisection(&world, plan);
        g_assert_true(bisection_run(bisection, NULL));
        g_autofree char *outcome = summarise(bisection);
        right += g_str_equal(outcome, expected);
        g_test_message("seed %u: '%s' after %u builds and %u pairs", seed, outcome,
                       world.trials->builds, world.trials->pairs);
    }
    g_assert_cmpuint(right, >=, 5);
}

static World world_of(const History *history)
{
    return (World){history_seconds, history, .build_s = 0.2, .noise = 0.01};
}

static void expect_history(History history, BisectPlan plan, const char *expected)
{
    expect_outcome(world_of(&history), plan, expected);
}

static void test_probability_is_honest(void)
{
    Tally tally = history_tally((World){.noise = 0.01, .build_s = 0.2}, 1000, 150);
    g_assert_cmpuint(tally.named, >=, 145);
    /* So few searches cannot tell one miss from none; the benchmark runs thousands. */
    g_assert_cmpfloat(tally.right + 1, >=, tally.stated);
}

static void test_costly_builds_are_spared(void)
{
    Tally cheap = history_tally((World){.noise = 0.02, .build_s = 0.01}, 1000, 12);
    Tally costly = history_tally((World){.noise = 0.02, .build_s = 600}, 1000, 12);
    g_assert_cmpfloat(costly.builds, <, cheap.builds);

    /* The ends, ten halvings, and the checks for changes that were undone. */
    g_assert_cmpfloat(costly.builds / costly.searches, <, 2 + 10 + 7);
}

static void test_first_and_last_commit(void)
{
    expect_history((History){100, {{1, 0, 1.08}}}, USUAL, "+1");
    expect_history((History){100, {{99, 0, 0.9}}}, USUAL, "-99");
    expect_history((History){2, {{1, 0, 1.08}}}, USUAL, "+1");
}

static void test_several_changes(void)
{
    expect_history((History){128, {{30, 0, 1.07}, {60, 0, 1 / 1.07}, {95, 0, 1.07}}}, USUAL,
                   "+30 -60 +95");
    expect_history((History){128, {{20, 0, 1.1}, {100, 0, 1.1}}}, USUAL, "+20 +100");
    expect_history((History){128, {{50, 0, 2}, {53, 0, 1.08}}}, USUAL, "+50 +53");
    expect_history((History){128, {{40, 0, 0.8}, {41, 0, 1.5}}}, USUAL, "-40 +41");
}

static void test_even_stairs_are_no_slide(void)
{
    expect_history((History){128, {{16, 0, 1.1}, {48, 0, 1.1}, {80, 0, 1.1}, {112, 0, 1.1}}}, USUAL,
                   "+16 +48 +80 +112");
}

static void test_equal_ends(void)
{
    History undone = {128, {{70, 0, 1.1}, {76, 0, 1 / 1.1}}};
    expect_history(undone, USUAL, "");
    expect_history(undone, ALL, "+70 -76");
}

static void test_nothing_is_invented(void)
{
    History flat = {200};
    guint invented = 0;
    for (guint seed = 1; seed <= 40; seed++) {
        g_auto(World) world = world_of(&flat);
        world.noise = 0.015 * (seed % 3);
        world_open(&world, seed);
        g_autoptr(Bisection) bisection = history_bisection(&world, ALL);
        g_assert_true(bisection_run(bisection, NULL));
        for (guint i = 0; i < bisection->shifts->len; i++)
            invented += g_array_index(bisection->shifts, Shift, i).kind != SHIFT_VAGUE;
    }
    g_assert_cmpuint(invented, ==, 0);
}

static void test_slides(void)
{
    expect_history((History){128, {{1, 127, 1.002}}}, USUAL, "+slide");
    expect_history((History){128, {{40, 70, 0.994}}}, USUAL, "-slide");
    expect_history((History){32, {{1, 31, 1.02}}}, USUAL, "+slide");
    expect_history((History){32, {{5, 25, 1.06}}}, USUAL, "+slide");
    expect_history((History){128, {{1, 60, 1.003}, {100, 0, 1.1}}}, USUAL, "+slide +100");
}

static void test_broken_commits(void)
{
    expect_history((History){128, {{80, 0, 1.08}}, 55, 70}, USUAL, "+80");
    expect_history((History){128, {{71, 0, 1.08}}, 71, 75}, USUAL, "+70..76");
    expect_history((History){1000, {{500, 0, 1.08}}, 300, 700}, USUAL, "+299..701");
}

static double stalls_from_20(const World *world, const char *id)
{
    (void)world;
    return g_ascii_strtoull(id, NULL, 10) >= 20 ? 0.25 : 0;
}

static void test_stalls(void)
{
    History history = {32};
    World world = world_of(&history);
    world.stall = stalls_from_20;
    expect_outcome(world, USUAL, "+20");
}

/* Commit 10 merges a branch of "b0" to "b15"; from World.data on, its commits are slow. */
static double merged_seconds(const World *world, const char *id)
{
    const History *history = world->data;
    if (*id != 'b')
        return history_seconds(world, id);
    return g_ascii_strtoull(id + 1, NULL, 10) >= history->steps[1].last ? 0.033 : 0.03;
}

static GPtrArray *list_branch(void *data, const char *parent, const char *commit, GError **error)
{
    (void)data, (void)parent, (void)error;
    GPtrArray *branches = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    if (g_str_equal(commit, "10"))
        g_ptr_array_add(branches, g_strsplit("3 b1 b2 b3 b4 b5 b6 b7 b8 b9", " ", -1));
    return branches;
}

static void test_merges(void)
{
    BisectPlan plan = {.probes = 8, .branches = list_branch};
    History history = {32, {{10, 0, 1.1}, {0, 6}}};
    World world = world_of(&history);
    world.seconds = merged_seconds;
    expect_outcome(world, plan, "+b6");
    history.steps[1].last = 99;
    expect_outcome(world, plan, "+10");
}

/* Returns the pairs that this attempt added to those in the journal. */
static guint attempt(const char *folder, guint stop_after, guint *recovered, char **outcome)
{
    History history = {128, {{30, 0, 1.1}, {90, 0, 1.1}}, 60, 66};
    g_auto(World) world = world_of(&history);
    world.stop_after = stop_after;
    world_open(&world, 1 + stop_after);
    g_autoptr(Journal) journal = journal_open(folder, "key", NULL);
    trials_keep_journal(world.trials, journal);
    g_autoptr(Bisection) bisection = history_bisection(&world, USUAL);
    if (bisection_run(bisection, NULL))
        *outcome = summarise(bisection);
    *recovered = world.trials->recovered_pairs;
    return world.trials->pairs - *recovered;
}

static void test_resume(void)
{
    g_autoptr(TempDir) folder = temp_dir_new(NULL);
    g_autofree char *outcome = NULL;
    guint measured = 0, attempts = 0;
    for (; !outcome; attempts++) {
        guint recovered, added = attempt(folder, 40 + attempts, &recovered, &outcome);
        g_assert_cmpuint(recovered, ==, measured);
        measured += added;
        g_assert_cmpuint(attempts, <, 30);
    }
    g_assert_cmpuint(attempts, >, 2);
    g_assert_cmpstr(outcome, ==, "+30 +90");
}

/* The third attempt shows that what was recovered is counted once. */
static void test_a_kill_inside_a_block_keeps_its_pairs(void)
{
    g_autoptr(TempDir) folder = temp_dir_new(NULL);
    for (guint attempt = 0; attempt < 3; attempt++) {
        g_auto(World) world = {history_seconds, &(History){2}};
        world_open(&world, 1);
        Trials *trials = world.trials;
        g_autoptr(Journal) journal = journal_open(folder, "key", NULL);
        trials_keep_journal(trials, journal);
        g_assert_cmpuint(trials->recovered_pairs, ==, 4 * attempt);
        g_assert_cmpuint(trials->blocks, ==, attempt);
        trials->block_pairs = 5;
        g_assert_true(trials_sample(trials, trials_candidate(trials, "0"),
                                    trials_candidate(trials, "1"), NULL));
        /* A kill during the fifth pair leaves all but the last line. */
        g_autoptr(GPtrArray) files = tree_list(folder, NULL);
        g_autofree char *path = g_build_filename(folder, files->pdata[0], NULL), *text = NULL;
        g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
        g_assert_no_errno(truncate(path, strrchr(g_strchomp(text), '\n') + 1 - text));
    }
}

static void test_journal_survives_a_torn_write(void)
{
    g_autoptr(TempDir) folder = temp_dir_new(NULL);
    g_autoptr(json_object) record = json_object_new_object();
    for (guint round = 0; round < 3; round++) {
        g_autoptr(Journal) journal = journal_open(folder, "key", NULL);
        g_assert_cmpuint(json_length(journal_records(journal)), ==, round);
        g_assert_null(journal_open(folder, "key", NULL));
        g_assert_true(journal_append(journal, record, NULL));
        g_autoptr(GPtrArray) files = tree_list(folder, NULL);
        g_autofree char *path = g_build_filename(folder, files->pdata[0], NULL);
        FILE *file = fopen(path, "a");
        g_assert_nonnull(file);
        fputs("{\"before\":", file);
        fclose(file);
    }
}

static void test_information_gain(void)
{
    g_assert_cmpfloat_with_epsilon(information_gain(0.5, 20), G_LN2, 1e-6);
    /* For a weak signal it is p (1 - p) d^2 / 2. */
    g_assert_cmpfloat_with_epsilon(information_gain(0.2, 0.1), 0.2 * 0.8 * 0.01 / 2, 1e-5);
    g_assert_cmpfloat(information_gain(1, 3), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/bisect/probability-is-honest", test_probability_is_honest);
    g_test_add_func("/bisect/costly-builds-are-spared", test_costly_builds_are_spared);
    g_test_add_func("/bisect/first-and-last-commit", test_first_and_last_commit);
    g_test_add_func("/bisect/several-changes", test_several_changes);
    g_test_add_func("/bisect/even-stairs-are-no-slide", test_even_stairs_are_no_slide);
    g_test_add_func("/bisect/equal-ends", test_equal_ends);
    g_test_add_func("/bisect/nothing-is-invented", test_nothing_is_invented);
    g_test_add_func("/bisect/slides", test_slides);
    g_test_add_func("/bisect/broken-commits", test_broken_commits);
    g_test_add_func("/bisect/stalls", test_stalls);
    g_test_add_func("/bisect/merges", test_merges);
    g_test_add_func("/bisect/resume", test_resume);
    g_test_add_func("/bisect/a-kill-inside-a-block", test_a_kill_inside_a_block_keeps_its_pairs);
    g_test_add_func("/bisect/journal-survives-a-torn-write", test_journal_survives_a_torn_write);
    g_test_add_func("/bisect/information-gain", test_information_gain);
    return g_test_run();
}
