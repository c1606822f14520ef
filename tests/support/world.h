/* Simulated histories for the searches, with noise that was recorded on a real machine. */
#pragma once

#include "study/bisect.h"

typedef struct World World;
struct World {
    /* The true seconds of one run of a candidate, or 0 if it does not build. */
    double (*seconds)(const World *world, const char *id);
    const void *data;
    double build_s;
    double noise;  /* the scale of further, heavy-tailed noise in each run */
    double jitter; /* the spread of each candidate's own luck, such as its layout */
    double (*stall)(const World *world, const char *id); /* the chance of a doubled run, if set */
    guint stop_after; /* runs, after which each one is interrupted; 0 for never */

    /* Set by world_open(). */
    guint32 seed;
    guint runs, next_noise;
    Lab lab;
    Trials *trials;
};

void world_open(World *world, guint32 seed);
void world_close(World *world);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(World, world_close)

/* Commits "0", "1" and so on of a 30 ms program, for World.data and history_seconds(). */
typedef struct {
    guint count;
    struct {
        guint first, last; /* each of these commits multiplies the time */
        double ratio;
    } steps[6];
    guint first_broken, last_broken; /* both 0 for none */
} History;

double history_seconds(const World *world, const char *id);

/* A Bisection of the World's History that has not been run. */
Bisection *history_bisection(World *world, BisectPlan plan);

/* How seeded searches for one 5% step at a random place came out. */
typedef struct {
    guint searches, named, right, extra;
    double stated; /* the sum of the named commits' probabilities */
    double builds, pairs, seconds;
} Tally;

/* `model` gives the noise, the jitter and the cost of a build. */
Tally history_tally(World model, guint commits, guint searches);
