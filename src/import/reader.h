/* What the readers of each format share. */
#pragma once

#include "import/benchmark.h"
#include "import/node.h"

/* Readers carry on after a fault, and only the first is kept; so they need not check each step. */
typedef struct {
    BenchmarkSet *set;
    const char *file;
    GError *fault;
    char place[64];   /* the entry being read */
    const char *list; /* or, while that is empty, the key of its list and its place there */
    size_t index;
    const char *time_unit; /* the last that was met, and its meaning */
    Measure time;
} Reader;

typedef struct {
    const char *name;
    bool (*recognise)(const Node *document);
    void (*read)(Reader *reader, const Node *document);
} JsonFormat;

extern const JsonFormat own_format, hyperfine_format, gbench_format, jmh_format, dotnet_format,
    julia_format, lnt_format, pytest_format, pyperf_format, criterion_format, name_value_format;

bool go_recognise(const char *text);

/* These overwrite `text`. */
void go_read(Reader *reader, char *text);
void table_read(Reader *reader, char *text);

/* Reads the sample.json, or failing that the estimates.json, of one of criterion's folders. */
void criterion_read_folder(Reader *reader, const char *folder);

void reader_fault(Reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Calls `read` for each entry of the array under `key`, or of `parent` itself if that is NULL. */
typedef void EntryReader(Reader *reader, const Node *entry, const Node *parent);
void reader_each(Reader *reader, const Node *parent, const char *key, EntryReader *read);

/* These must be there. A number may be NaN, and may be written as a string. */
const char *reader_text(Reader *reader, const Node *object, const char *key);
double reader_number(Reader *reader, const Node *object, const char *key);
double reader_value(Reader *reader, const Node *value, const char *what);

/* NaN if it is missing or null. */
double reader_optional(Reader *reader, const Node *object, const char *key);

/* The Measure of a unit that must be one of time. `unit` outlives the Reader. */
Measure reader_time_unit(Reader *reader, const char *unit);

typedef enum { ONE_PROCESS, PROCESS_EACH } Grouping;

/* Adds an array of numbers, or a lone one. */
void reader_add_values(Reader *reader, Benchmark *benchmark, const Node *values, const char *what,
                       Grouping grouping);

/* From the keys `mean`, `stddev`, `median`, `min` and `max`, and the count under `count_key`. */
void reader_set_summary(Reader *reader, Benchmark *benchmark, const Node *object,
                        const char *count_key);

/* From the array under `exit_codes`, in which a run that a signal ended is null. */
void reader_count_failed_runs(Benchmark *benchmark, const Node *entry);

/* 0 unless `number` is a count. */
size_t reader_count(double number);

/* Adds a secondary metric of `main`. */
Benchmark *reader_add_secondary(Reader *reader, const Benchmark *main, Measure measure);

/* Either may be NULL or empty. */
void reader_set_origin(Reader *reader, const char *machine, const char *commit);

/* The finished set, or NULL and the first fault. */
BenchmarkSet *reader_finish(Reader *reader, GError **error);
