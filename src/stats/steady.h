/* Whether, and from where, the iteration times of a program's processes hold steady.
 *
 * The classes are those of Barrett et al., "Virtual machine warmup blows hot and cold" (2017), and
 * the relative tolerance is that of Traini et al., "Towards effective assessment of steady state
 * performance in Java software" (2023). Both read one process at a time. Here a change counts
 * only if the processes agree on it, which a burst of noise does not make them do. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define STEADY_TOLERANCE 0.05
#define STEADY_MIN_ITERATIONS 10

typedef enum { SHAPE_FLAT, SHAPE_WARMUP, SHAPE_SLOWDOWN, SHAPE_UNSTEADY } Shape;

const char *shape_name(Shape shape);

/* The times of one process. They are finite and not negative. */
typedef struct {
    const double *values;
    guint count;
} Times;

typedef struct {
    Shape shape;
    guint
        steady_from; /* counted from 0; if unsteady, where the part that stands in for it starts */
    double level;    /* the median from there on */
    bool disturbed;  /* it changed in a way that the other processes do not confirm */
} Course;

/* How far apart processes lie, against how far each one moves. */
typedef struct {
    double low, high; /* the levels of the lowest and the highest process */
    bool apart;       /* each keeps to its own level, and the levels differ */
} Spread;

typedef struct {
    Course side;
    bool still_changing; /* unsteady because the run ended too soon */
    GArray *courses;     /* of Course, one for each process */
    GArray
        *typical;  /* of double: each iteration's median (of two, the lower), as far as most ran */
    Spread spread; /* of the steady levels */
} Steadiness;

/* Needs at least one process, and STEADY_MIN_ITERATIONS in each. */
Steadiness *steadiness_of(const Times *processes, guint count);
void steadiness_free(Steadiness *steadiness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Steadiness, steadiness_free)

/* `tolerance` is the least relative distance between levels that matters. */
Spread spread_of(const Times *processes, guint count, double tolerance);

/* Borrows an array of doubles. */
Times times_of(const GArray *values);
/* The values from `start` up to `end`, as far as there are any. */
Times times_slice(Times times, guint start, guint end);
double times_sum(Times times);
double times_median(Times times);
