#include "study/core_share.h"

#include <time.h>

static double clock_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

void core_share_try(CoreShare *share)
{
    const double several_slices_s = 0.03;
    double wall_s = clock_s(CLOCK_MONOTONIC), cpu_s = clock_s(CLOCK_THREAD_CPUTIME_ID);
    while (clock_s(CLOCK_THREAD_CPUTIME_ID) - cpu_s < several_slices_s)
        continue;
    share->cpu_s += several_slices_s;
    share->wall_s += clock_s(CLOCK_MONOTONIC) - wall_s;
    share->tries++;
}

double core_share_value(const CoreShare *share)
{
    return share->tries ? MIN(1, share->cpu_s / share->wall_s) : 1;
}
