/* Refuses the programs that --lockstep would measure wrongly, or harm. */
#pragma once

#include "measure/sampler.h"

typedef struct Fitness Fitness;

/* `plain` runs each side alone, and must outlive the Fitness. */
Fitness *fitness_new(Sampler *plain);
void fitness_free(Fitness *fitness);

/* Before each pair. A side that is new to it runs alone a few times. */
bool fitness_check_pair(Fitness *fitness, Subject *a, Subject *b, GError **error);

/* After each run in lockstep. */
bool fitness_check_run(Fitness *fitness, Subject *subject, const LaunchResult *result,
                       GError **error);

/* The most data, in bytes, that a side may hold. */
double fitness_memory_limit(void);
