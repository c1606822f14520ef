/* The times of a benchmark's iterations, from what it printed or from a recording. */
#pragma once

#include "base/error.h"

/* Names the descriptor on which a program may report its iterations. */
#define ITERATION_CHANNEL_VARIABLE "WHYSLOWER_FD"

/* In one run's output, or one file. */
enum { ITERATIONS_MAX = 5000000, ITERATIONS_MAX_LABELS = 200, ITERATIONS_MAX_OUTPUT = 256 << 20 };

typedef struct {
    double span_s;  /* how long it lasted; more than its time, if that is for one operation */
    guint64 end_ns; /* on CLOCK_MONOTONIC, or 0 */
    guint offset;   /* where its line ends in the text; in a table, its row */
    guint block;    /* the empty lines above it */
} Iteration;

/* The iterations of one process that carry one label. */
typedef struct {
    char *label;       /* "" for none */
    GArray *seconds;   /* of double */
    GArray *details;   /* of Iteration */
    double last_digit; /* what one in the last digit of its last time is worth, relatively; or 0 */
} Lap;

/* An empty array that owns its Laps. */
GPtrArray *laps_new(void);
Lap *laps_add(GPtrArray *laps, const char *label);
/* The most iterations that any of them has. */
guint laps_longest(const GPtrArray *laps);
void lap_free(Lap *lap);
void lap_append(Lap *lap, double seconds, Iteration details);

/* Lap.last_digit for a number: 1/125 for "12.5". */
double last_digit_of(const char *number);

/* Fails once `count` is beyond ITERATIONS_MAX. */
bool iterations_check_count(guint count, GError **error);

/* "run 12" becomes "run". */
char *label_without_digits(const char *label);

typedef struct {
    const char *pattern; /* NULL, "jmh", "benchmarkdotnet" or a regular expression */
    const char *unit;    /* of numbers that have none, or NULL */
} IterationFormat;

/* Fails, as a usage error, for a bad pattern or unit. */
bool iteration_format_check(const IterationFormat *format, GError **error);

/* The Laps in a program's output, in order; perhaps none. A harness that forks gives several for
 * one label. `wall_s` is how long the program ran, or 0 if that is not known. */
GPtrArray *iterations_parse(const char *text, size_t size, const IterationFormat *format,
                            double wall_s, GError **error);

/* The same for a run: from its channel if it reported there, or else from its standard output.
 * Either may be NULL. */
GPtrArray *iterations_of_run(const GString *channel, const GString *output,
                             const IterationFormat *format, double wall_s, bool *on_channel,
                             GError **error);

/* The error for a text without iterations, which quotes its start. `who` is "OLD" or a file. */
bool iterations_missing(const char *who, const char *text, const IterationFormat *format,
                        GError **error);

/* At least one Lap, from such output, a table or JSON. Says whether the file shows that its labels
 * took turns, and appends what it assumed to `notes`. */
GPtrArray *iterations_read(const char *path, const IterationFormat *format, bool *interleaved,
                           GPtrArray *notes, GError **error);
