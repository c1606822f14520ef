#include "import/benchmark.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* Beyond any measurement, and small enough that sums of squares stay finite. */
#define LARGEST_VALUE 1e100

static void benchmark_free(void *data)
{
    Benchmark *benchmark = data;
    g_free(benchmark->name);
    g_free(benchmark->family);
    g_free(benchmark->variant);
    g_array_unref(benchmark->values);
    g_array_unref(benchmark->ends);
    g_clear_pointer(&benchmark->series, g_ptr_array_unref);
    g_free(benchmark);
}

/* A Benchmark is its own key: by name and metric, which is interned. */
static guint benchmark_hash(const void *key)
{
    const Benchmark *benchmark = key;
    return g_str_hash(benchmark->name) ^ g_direct_hash(benchmark->measure.metric);
}

static gboolean benchmark_equal(const void *left, const void *right)
{
    const Benchmark *a = left, *b = right;
    return a->measure.metric == b->measure.metric && strcmp(a->name, b->name) == 0;
}

BenchmarkSet *benchmark_set_new(void)
{
    BenchmarkSet *set = g_new0(BenchmarkSet, 1);
    set->benchmarks = g_ptr_array_new_with_free_func(benchmark_free);
    set->failed = g_ptr_array_new_with_free_func(g_free);
    set->index = g_hash_table_new(benchmark_hash, benchmark_equal);
    return set;
}

void benchmark_set_free(BenchmarkSet *set)
{
    g_hash_table_unref(set->index);
    g_ptr_array_unref(set->benchmarks);
    g_ptr_array_unref(set->failed);
    g_free(set->machine);
    g_free(set->commit);
    g_free(set);
}

Benchmark *benchmark_set_find(const BenchmarkSet *set, const char *name, const char *metric)
{
    Benchmark key = {.name = (char *)name, .measure.metric = measure_intern(metric)};
    return g_hash_table_lookup(set->index, &key);
}

/* One spelling for each name, however its accents and spaces were stored. */
static char *tidy(const char *text)
{
    if (g_str_is_ascii(text))
        return g_strstrip(g_strdup(text));
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) spaced = g_string_new(valid);
    g_string_replace(spaced, "\u00a0", " ", 0);
    return g_strstrip(g_utf8_normalize(spaced->str, -1, G_NORMALIZE_NFC));
}

char *benchmark_qualified_name(const char *family, const char *variant)
{
    g_autofree char *name =
        variant && *variant ? g_strconcat(family, " [", variant, "]", NULL) : NULL;
    return tidy(name ? name : family);
}

Benchmark *benchmark_set_ensure(BenchmarkSet *set, const char *family, const char *variant,
                                Measure measure)
{
    /* Most rows repeat a name that is tidy already. */
    Benchmark key = {(char *)family, .measure = measure};
    Benchmark *benchmark = variant && *variant ? NULL : g_hash_table_lookup(set->index, &key);
    g_autofree char *name = benchmark ? NULL : benchmark_qualified_name(family, variant);
    if (!benchmark) {
        key.name = name;
        benchmark = g_hash_table_lookup(set->index, &key);
    }
    if (!benchmark) {
        benchmark = g_new(Benchmark, 1);
        *benchmark = (Benchmark){
            .name = g_steal_pointer(&name),
            .family = tidy(family),
            .variant = tidy(variant ? variant : ""),
            .measure = measure,
            .values = g_array_new(false, false, sizeof(double)),
            .ends = g_array_new(false, false, sizeof(guint)),
            .summary = {0, NAN, NAN, NAN, NAN, NAN},
        };
        g_ptr_array_add(set->benchmarks, benchmark);
        g_hash_table_add(set->index, benchmark);
    }
    benchmark->measure.scale = measure.scale; /* each row may have a unit of its own */
    return benchmark;
}

Benchmark *benchmark_set_add(BenchmarkSet *set, const char *family, const char *variant,
                             Measure measure)
{
    guint before = set->benchmarks->len;
    Benchmark *first = benchmark_set_ensure(set, family, variant, measure);
    Benchmark *added = first;
    while (set->benchmarks->len == before) {
        g_autofree char *numbered = g_strdup_printf("%s #%u", family, ++first->repeats + 1);
        added = benchmark_set_ensure(set, numbered, variant, measure);
    }
    return added;
}

void benchmark_set_add_failure(BenchmarkSet *set, const char *name)
{
    g_ptr_array_add(set->failed, tidy(name));
}

void benchmark_set_void_failures(BenchmarkSet *set)
{
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < set->failed->len; i++)
        g_hash_table_add(failed, set->failed->pdata[i]);
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        if (g_hash_table_contains(failed, benchmark->family)) {
            g_array_set_size(benchmark->values, 0);
            g_array_set_size(benchmark->ends, 0);
        }
    }
}

void benchmark_add(Benchmark *benchmark, double value)
{
    value *= benchmark->measure.scale;
    if (fabs(value) < LARGEST_VALUE)
        g_array_append_val(benchmark->values, value);
    else
        benchmark->unusable_values++;
}

void benchmark_add_to_series(Benchmark *benchmark, double value)
{
    if (!benchmark->series)
        benchmark->series = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    while (benchmark->series->len <= benchmark->ends->len)
        g_ptr_array_add(benchmark->series, g_array_new(false, false, sizeof(double)));
    value *= benchmark->measure.scale;
    if (fabs(value) < LARGEST_VALUE)
        g_array_append_val(benchmark->series->pdata[benchmark->ends->len], value);
}

GArray *benchmark_series(const Benchmark *benchmark, guint process)
{
    if (benchmark->series && process < benchmark->series->len)
        return g_array_copy(benchmark->series->pdata[process]);
    guint start = process ? g_array_index(benchmark->ends, guint, process - 1) : 0;
    return g_array_append_vals(g_array_new(false, false, sizeof(double)),
                               &g_array_index(benchmark->values, double, start),
                               g_array_index(benchmark->ends, guint, process) - start);
}

void benchmark_end_process(Benchmark *benchmark)
{
    GArray *ends = benchmark->ends;
    guint last = ends->len ? g_array_index(ends, guint, ends->len - 1) : 0;
    if (benchmark->values->len > last)
        g_array_append_val(ends, benchmark->values->len);
}

void benchmark_set_summary(Benchmark *benchmark, Summary summary)
{
    double scale = benchmark->measure.scale;
    benchmark->summary =
        (Summary){summary.count,          summary.mean * scale, summary.stddev * scale,
                  summary.median * scale, summary.min * scale,  summary.max * scale};
}

guint benchmark_processes(const Benchmark *benchmark)
{
    if (benchmark->ends->len)
        return benchmark->ends->len;
    return benchmark->summary_of_processes ? CLAMP(benchmark->summary.count, 1, G_MAXINT) : 1;
}

GArray *benchmark_process_means(const Benchmark *benchmark)
{
    if (benchmark->values->len && benchmark->values->len == benchmark->ends->len)
        return g_array_ref(benchmark->values);
    GArray *means = g_array_sized_new(false, false, sizeof(double), benchmark->ends->len);
    if (!benchmark->values->len)
        return g_array_append_val(means, benchmark->summary.mean);
    for (guint i = 0, start = 0; i < benchmark->ends->len; i++) {
        guint end = g_array_index(benchmark->ends, guint, i);
        double mean =
            gsl_stats_mean(&g_array_index(benchmark->values, double, start), 1, end - start);
        g_array_append_val(means, mean);
        start = end;
    }
    return means;
}

static void append_processes(Benchmark *benchmark, const Benchmark *more)
{
    guint offset = benchmark->values->len;
    if (!more->values->len)
        g_array_append_val(benchmark->values, more->summary.mean);
    g_array_append_vals(benchmark->values, more->values->data, more->values->len);
    for (guint i = 0; i < more->ends->len; i++) {
        guint end = offset + g_array_index(more->ends, guint, i);
        g_array_append_val(benchmark->ends, end);
    }
    benchmark_end_process(benchmark);
}

void benchmark_set_merge(BenchmarkSet *set, const BenchmarkSet *more)
{
    for (guint i = 0; i < more->benchmarks->len; i++) {
        const Benchmark *from = more->benchmarks->pdata[i];
        Benchmark *to = benchmark_set_ensure(set, from->family, from->variant, from->measure);
        to->secondary = from->secondary;
        to->failed_runs += from->failed_runs;
        to->summary = to->values->len ? (Summary){0, NAN, NAN, NAN, NAN, NAN} : from->summary;
        append_processes(to, from);
    }
    for (guint i = 0; i < more->failed->len; i++)
        benchmark_set_add_failure(set, more->failed->pdata[i]);
    set->unusable_values += more->unusable_values;
    set->format = more->format;
    set->rival_benchmarks = more->rival_benchmarks;
    set->unit_assumed |= more->unit_assumed;
    set->rival_variants = more->rival_variants;
    if (!set->machine)
        set->machine = g_strdup(more->machine);
    if (!set->commit)
        set->commit = g_strdup(more->commit);
}

static double known_or(double value, double fallback)
{
    return isfinite(value) ? value : fallback;
}

static void summarise(Benchmark *benchmark)
{
    benchmark_end_process(benchmark);
    if (!benchmark->values->len)
        return;
    Summary own = summary_of((double *)benchmark->values->data, benchmark->values->len);
    Summary *given = &benchmark->summary;
    *given = (Summary){
        given->count ? given->count : own.count,
        known_or(given->mean, own.mean),
        known_or(given->stddev, own.count > 1 ? own.stddev : NAN),
        known_or(given->median, own.median),
        known_or(given->min, own.min),
        known_or(given->max, own.max),
    };
}

static void drop_unmeasured(BenchmarkSet *set)
{
    gsize count;
    g_autofree Benchmark **all = (Benchmark **)g_ptr_array_steal(set->benchmarks, &count);
    for (gsize i = 0; i < count; i++) {
        summarise(all[i]);
        set->unusable_values += all[i]->secondary ? 0 : all[i]->unusable_values;
        if (fabs(all[i]->summary.mean) < LARGEST_VALUE) {
            g_ptr_array_add(set->benchmarks, all[i]);
            continue;
        }
        if (!all[i]->secondary)
            benchmark_set_add_failure(set, all[i]->family);
        benchmark_free(all[i]);
    }
}

/* A variant stays in the name only where it is needed, so that names match between files. */
static void shorten_names(BenchmarkSet *set)
{
    g_autoptr(GHashTable) variants = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) several = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        const char *other = g_hash_table_lookup(variants, benchmark->family);
        if (other && strcmp(other, benchmark->variant) != 0)
            g_hash_table_add(several, benchmark->family);
        g_hash_table_insert(variants, benchmark->family, benchmark->variant);
    }
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        if (*benchmark->variant && !g_hash_table_contains(several, benchmark->family)) {
            g_free(benchmark->name);
            benchmark->name = g_strdup(benchmark->family);
        }
    }
}

/* Every name keeps a main metric: its first, if the reader marked none. */
static void promote_metrics(BenchmarkSet *set)
{
    g_autoptr(GHashTable) covered = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        if (!benchmark->secondary)
            g_hash_table_add(covered, benchmark->name);
    }
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        if (benchmark->secondary && g_hash_table_add(covered, benchmark->name))
            benchmark->secondary = false;
    }
}

static void drop_repeated_failures(BenchmarkSet *set)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    gsize count;
    g_autofree char **names = (char **)g_ptr_array_steal(set->failed, &count);
    for (gsize i = 0; i < count; i++) {
        if (g_hash_table_contains(seen, names[i])) {
            g_free(names[i]);
        } else {
            g_hash_table_add(seen, names[i]);
            g_ptr_array_add(set->failed, names[i]);
        }
    }
}

void benchmark_set_finish(BenchmarkSet *set)
{
    g_hash_table_remove_all(set->index);
    drop_unmeasured(set);
    drop_repeated_failures(set);
    shorten_names(set);
    promote_metrics(set);
    for (guint i = 0; i < set->benchmarks->len; i++)
        g_hash_table_add(set->index, set->benchmarks->pdata[i]);
}

bool benchmark_set_choose_metric(BenchmarkSet *set, const char *metric, GError **error)
{
    /* The names of our own metrics stand for the files' too: "wall", "cpu", "user". */
    g_autofree char *alias =
        g_str_equal(metric, "wall") ? g_strdup("time") : g_strconcat(metric, " time", NULL);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    bool found = false;
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Benchmark *benchmark = set->benchmarks->pdata[i];
        benchmark->secondary = g_ascii_strcasecmp(benchmark->measure.metric, metric) != 0 &&
                               g_ascii_strcasecmp(benchmark->measure.metric, alias) != 0;
        found |= !benchmark->secondary;
        if (known->len < 20 && !g_ptr_array_find(known, benchmark->measure.metric, NULL))
            g_ptr_array_add(known, (char *)benchmark->measure.metric);
    }
    g_ptr_array_add(known, NULL);
    g_autofree char *names = g_strjoinv("', '", (char **)known->pdata);
    return found || fail(error, "there is no metric '%s', only '%s'", metric, names);
}

void benchmark_set_direct(BenchmarkSet *set, bool higher_is_better)
{
    for (guint i = 0; i < set->benchmarks->len; i++) {
        Measure *measure = &((Benchmark *)set->benchmarks->pdata[i])->measure;
        if (measure->undirected)
            measure->higher_is_better = higher_is_better;
        measure->undirected = false;
    }
}
