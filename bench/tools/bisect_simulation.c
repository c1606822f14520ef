/* usage: bisect_simulation SEARCHES   Prints Markdown rows for bench/bisection.py. */
#include "support/world.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *title;
        World model;
    } cases[] = {
        {"recorded noise, builds of 0.2 s", {.build_s = 0.2}},
        {"plus 1% in each run", {.noise = 0.01, .build_s = 0.2}},
        {"plus 3% in each run", {.noise = 0.03, .build_s = 0.2}},
        {"plus 3%, builds of 10 min", {.noise = 0.03, .build_s = 600}},
        {"plus 1%, each commit off by 0.4%", {.noise = 0.01, .build_s = 0.2, .jitter = 0.004}},
    };
    guint searches = argc > 1 ? g_ascii_strtoull(argv[1], NULL, 10) : 1000;
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        Tally tally = history_tally(cases[i].model, 1000, searches);
        printf("%s|%u|%u|%.2f%%|%.2f%%|%.1f|%.0f\n", cases[i].title, tally.searches, tally.named,
               100.0 * tally.right / tally.named, 100 * tally.stated / tally.named,
               tally.builds / tally.searches, tally.pairs / tally.searches);
    }
    return 0;
}
