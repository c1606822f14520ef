/* What the readers of each format share. */
#pragma once

#include "base/json.h"
#include "import/benchmark.h"
#include "import/outline.h"

/* Readers carry on after a fault, and only the first is kept; so they need not check each step. */
typedef struct {
    BenchmarkSet *set;
    const char *file;
    char place[64]; /* the entry being read, such as "benchmarks[3]" */
    GError *fault;
    const Outline *outline; /* if set, it has the entries that the document lacks */
    bool outline_read;      /* all of them were */
} Reader;

typedef struct {
    const char *name;
    bool (*recognise)(json_object *document);
    void (*read)(Reader *reader, json_object *document);
    bool in_one_pass; /* it meets its entries through reader_each() alone */
} JsonFormat;

extern const JsonFormat own_format, hyperfine_format, gbench_format, jmh_format, dotnet_format,
    julia_format, lnt_format, pytest_format, pyperf_format, criterion_format, name_value_format;

bool go_recognise(const char *text);
void go_read(Reader *reader, const char *text);

void table_read(Reader *reader, const char *text, size_t size);

/* Reads the sample.json, or failing that the estimates.json, of one of criterion's folders. */
void criterion_read_folder(Reader *reader, const char *folder);

void reader_fault(Reader *reader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Calls `read` for each entry of the array under `key`, or of `parent` itself if that is NULL. */
typedef void EntryReader(Reader *reader, json_object *entry, json_object *parent);
void reader_each(Reader *reader, json_object *parent, const char *key, EntryReader *read);

/* These must be there. A number may be NaN, and may be written as a string. */
const char *reader_text(Reader *reader, json_object *object, const char *key);
double reader_number(Reader *reader, json_object *object, const char *key);
double reader_value(Reader *reader, json_object *value, const char *what);

/* NaN if it is missing or null. */
double reader_optional(Reader *reader, json_object *object, const char *key);

/* The Measure of a unit that must be one of time. */
Measure reader_time_unit(Reader *reader, const char *unit);

typedef enum { ONE_PROCESS, PROCESS_EACH } Grouping;

/* Adds an array of numbers, or a lone one. */
void reader_add_values(Reader *reader, Benchmark *benchmark, json_object *values, const char *what,
                       Grouping grouping);

/* From the keys `mean`, `stddev`, `median`, `min` and `max`, and the count under `count_key`. */
void reader_set_summary(Reader *reader, Benchmark *benchmark, json_object *object,
                        const char *count_key);

/* 0 unless `number` is a count. */
size_t reader_count(double number);

/* Adds a secondary metric of `main`. */
Benchmark *reader_add_secondary(Reader *reader, const Benchmark *main, Measure measure);

/* Either may be NULL or empty. */
void reader_set_origin(Reader *reader, const char *machine, const char *commit);

/* The finished set, or NULL and the first fault. */
BenchmarkSet *reader_finish(Reader *reader, GError **error);
