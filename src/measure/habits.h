/* Follows the system calls of one run, to learn whether the program only computes. */
#pragma once

#include "measure/sampler.h"

typedef struct {
    char *unfit;       /* the first thing that it did besides computing, as "sleeps"; or NULL */
    double data_bytes; /* its peak memory, less its code */
} Habits;

void habits_clear(Habits *habits);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Habits, habits_clear)

/* Its data is a Habits. */
Runner habits_watch;
