#include "support/world.h"

#include "support/fixture.h"
#include "support/simulated.h"
#include <math.h>

static const guint32 recorded_us[] = {
#include "data/recorded_runs.inc"
};
static const double RECORDED_MEDIAN_US = 11834;

static double simulate_run(const Subject *subject, double now_s, gsl_rng *rng, void *data)
{
    (void)now_s;
    World *world = data;
    if (g_str_equal(subject->label, "build"))
        return world->build_s;
    world->runs++;
    /* In the order of recording, so that bursts and phases are kept. */
    double recorded = recorded_us[world->next_noise++ % G_N_ELEMENTS(recorded_us)];
    g_autofree char *key = g_strdup_printf("%s %u", subject->label, world->seed);
    double luck = (guint32)(g_str_hash(key) * 2654435761U) / (double)G_MAXUINT32 - 0.5;
    bool stalls = world->stall && gsl_rng_uniform(rng) < world->stall(world, subject->label);
    return world->seconds(world, subject->label) * recorded / RECORDED_MEDIAN_US *
           exp(world->noise * gsl_ran_tdist(rng, 4)) * (1 + world->jitter * sqrt(12) * luck) *
           (stalls ? 2 : 1);
}

static Subject *simulate_build(void *data, const char *id, bool *broken, GError **error)
{
    World *world = data;
    g_autoptr(Subject) build = fixture_subject("build");
    g_auto(LaunchResult) result = {0};
    if (!world->lab.sampler->run(world->lab.sampler, build, &(Conditions){0}, &result, error))
        return NULL;
    *broken = world->seconds(world, id) == 0;
    if (!*broken)
        return fixture_subject(id);
    g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "%s does not build", id);
    return NULL;
}

static bool stop_in_time(void *data, Subject *const *subjects, guint count, GError **error)
{
    (void)subjects, (void)count;
    const World *world = data;
    if (!world->stop_after || world->runs < world->stop_after)
        return true;
    g_set_error(error, WS_ERROR, WS_ERROR_INTERRUPTED, "interrupted");
    return false;
}

void world_open(World *world, guint32 seed)
{
    world->seed = seed;
    world->lab = (Lab){sampler_new_simulated(simulate_run, world, seed), random_new(seed + 1),
                       policy_default()};
    world->next_noise = gsl_rng_uniform_int(world->lab.rng, G_N_ELEMENTS(recorded_us));
    world->trials = trials_new(&world->lab, (Workshop){simulate_build, stop_in_time, world});
}

void world_close(World *world)
{
    trials_free(world->trials);
    sampler_free(world->lab.sampler);
    gsl_rng_free(world->lab.rng);
}

double history_seconds(const World *world, const char *id)
{
    const History *history = world->data;
    guint commit = g_ascii_strtoull(id, NULL, 10);
    if (history->last_broken && commit >= history->first_broken && commit <= history->last_broken)
        return 0;
    double seconds = 0.03;
    for (guint i = 0; i < G_N_ELEMENTS(history->steps) && history->steps[i].first; i++) {
        guint first = history->steps[i].first, last = MAX(first, history->steps[i].last);
        if (commit >= first)
            seconds *= pow(history->steps[i].ratio, MIN(commit, last) - first + 1);
    }
    return seconds;
}

Bisection *history_bisection(World *world, BisectPlan plan)
{
    const History *history = world->data;
    g_auto(GStrv) ids = g_new0(char *, history->count + 1);
    for (guint i = 0; i < history->count; i++)
        ids[i] = g_strdup_printf("%u", i);
    return bisection_new(world->trials, ids, plan);
}

static void tally_search(Tally *tally, const Bisection *bisection, guint truth)
{
    bool named = false;
    for (guint i = 0; i < bisection->shifts->len; i++) {
        const Shift *shift = &g_array_index(bisection->shifts, Shift, i);
        if (shift->kind != SHIFT_COMMIT)
            continue;
        tally->extra += named;
        named = true;
        tally->named++;
        tally->right += shift->to == truth;
        tally->stated += shift->probability;
    }
    tally->searches++;
    tally->builds += bisection->trials->builds;
    tally->pairs += bisection->trials->pairs;
    tally->seconds += bisection->trials->building_s + bisection->trials->measuring_s;
}

Tally history_tally(World model, guint commits, guint searches)
{
    Tally tally = {0};
    for (guint seed = 1; seed <= searches; seed++) {
        History history = {commits};
        g_auto(World) world = model;
        world.seconds = history_seconds;
        world.data = &history;
        world_open(&world, seed);
        history.steps[0].first = 1 + gsl_rng_uniform_int(world.lab.rng, commits - 1);
        history.steps[0].ratio = 1.05;
        g_autoptr(Bisection) bisection = history_bisection(&world, (BisectPlan){.probes = 8});
        g_assert_true(bisection_run(bisection, NULL));
        tally_search(&tally, bisection, history.steps[0].first);
    }
    return tally;
}
