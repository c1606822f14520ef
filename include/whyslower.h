/* Reports a benchmark's iterations to `whyslower warmup`. For C and C++; MIT licence.
 *
 *     long long start = whyslower_now();
 *     work();
 *     whyslower_report(NULL, start);
 *
 * Under whyslower the lines go to a descriptor of their own, and otherwise to standard output.
 * With a strict -std=c99 or -std=c11, define _POSIX_C_SOURCE as 200809L or later. */
#ifndef WHYSLOWER_H
#define WHYSLOWER_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Nanoseconds on the clock that JIT runtimes stamp their logs with. */
static inline long long whyslower_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* Ends the iteration that began at `start`. Iterations with the same label (or NULL) form a
 * series. Each line is one write, so threads may report at once. */
static inline void whyslower_report(const char *label, long long start)
{
    long long end = whyslower_now();
    const char *descriptor = getenv("WHYSLOWER_FD");
    dprintf(descriptor ? (int)strtol(descriptor, NULL, 10) : 1, "%s%s%lld ns @%lld\n",
            label ? label : "", label ? ": " : "", end - start, end);
}

#endif
