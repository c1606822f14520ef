/* The Go benchmark data format (golang.org/design/14313-benchmark-format). The repetitions of
 * `go test -count` share a process; "PASS" ends one. */
#include "import/reader.h"

#include "import/numeral.h"
#include "import/text.h"
#include <string.h>

enum { MOST_SETTINGS = 1000 };

typedef struct {
    Measure measure;
    Benchmark *latest; /* where its values go during the streak `streak` */
    guint streak;
} GoUnit;

typedef struct {
    Reader *reader;
    GTree *settings;      /* the "key: value" lines in force */
    GHashTable *varying;  /* keys that take more than one value */
    GHashTable *packages; /* a benchmark's name to its package, or to NULL if it is in several */
    GHashTable *measures; /* a unit to its GoUnit */
    GHashTable *open;     /* the Benchmarks of the current process */
    char *variant;        /* from `settings`; NULL once they change */
    GString *name;        /* of the last result */
    guint streak;         /* counts the runs of results with one name and no other line between */
    bool has_results;
} GoFile;

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

/* Ends the word at `*rest` with a NUL and moves past it. NULL at the end of the line. */
static char *next_word(char **rest)
{
    char *word = *rest;
    while (is_blank(*word))
        word++;
    char *end = word;
    while (*end && !is_blank(*end))
        end++;
    *rest = *end ? end + 1 : end;
    *end = 0;
    return *word ? word : NULL;
}

/* A count of iterations, and more. */
static bool is_measurement(const char *at)
{
    while (is_blank(*at))
        at++;
    const char *count = at;
    while (g_ascii_isdigit(*at))
        at++;
    if (at == count || !is_blank(*at))
        return false;
    while (is_blank(*at))
        at++;
    return *at && strchr("0123456789+-.NI", *at);
}

static bool is_result(const char *line)
{
    return strncmp(line, "Benchmark", 9) == 0 && !g_ascii_islower(line[9]) &&
           is_measurement(line + strcspn(line, " \t\r\n"));
}

bool go_recognise(const char *text)
{
    for (const char *line = text; (line = strstr(line, "Benchmark")); line++)
        if ((line == text || line[-1] == '\n' || line[-1] == '\r') && is_result(line) &&
            !g_ascii_isdigit(line[strcspn(line, "\r\n") - 1]))
            return true;
    return g_str_has_prefix(text, "goos:");
}

/* For "key: value", ends the key with a NUL and returns the value. */
static char *split_setting(char *line)
{
    if (!g_ascii_islower(*line))
        return NULL;
    char *colon = line + strcspn(line, ": \t" G_CSET_A_2_Z);
    if (*colon != ':' || (colon[1] && !is_blank(colon[1])))
        return NULL;
    *colon = 0;
    return g_strstrip(colon + 1);
}

static void end_process(GoFile *file)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, file->open);
    for (void *benchmark; g_hash_table_iter_next(&iterator, &benchmark, NULL);)
        benchmark_end_process(benchmark);
    g_hash_table_remove_all(file->open);
    g_string_truncate(file->name, 0);
}

static void apply_setting(GoFile *file, const char *key, const char *value)
{
    if (g_tree_nnodes(file->settings) < MOST_SETTINGS || g_tree_lookup(file->settings, key))
        g_tree_replace(file->settings, g_strdup(key), g_strdup(value));
    g_clear_pointer(&file->variant, g_free);
    g_string_truncate(file->name, 0);
}

static const char *package_of(const GoFile *file)
{
    const char *package = g_tree_lookup(file->settings, "pkg");
    return package ? package : "";
}

static GoUnit *unit_of(GoFile *file, const char *name)
{
    GoUnit *unit = g_hash_table_lookup(file->measures, name);
    if (!unit) {
        unit = g_new(GoUnit, 1);
        *unit = (GoUnit){measure_from_unit(name)};
        g_hash_table_insert(file->measures, g_strdup(name), unit);
    }
    return unit;
}

/* "Unit text-bytes assume=exact better=lower" */
static void read_unit_line(GoFile *file, char *rest)
{
    const char *unit = next_word(&rest);
    for (const char *word; unit && (word = next_word(&rest));) {
        Measure *measure = &unit_of(file, unit)->measure;
        measure->exact |= g_str_equal(word, "assume=exact");
        if (text_is_one_of(word, "better=higher|better=lower")) {
            measure->higher_is_better = g_str_equal(word, "better=higher");
            measure->undirected = false;
        }
    }
}

static bool continues_streak(GoFile *file, const char *name)
{
    if (strcmp(name, file->name->str) == 0)
        return true;
    g_string_assign(file->name, name);
    file->streak++;
    return false;
}

/* The first pass finds what tells results apart. */
static void survey_line(GoFile *file, char *line)
{
    char *value;
    if (is_result(line)) {
        const char *name = next_word(&line);
        void *package;
        if (continues_streak(file, name))
            return;
        if (!g_hash_table_lookup_extended(file->packages, name, NULL, &package))
            g_hash_table_insert(file->packages, g_strdup(name), g_strdup(package_of(file)));
        else if (package && !g_str_equal(package, package_of(file)))
            g_hash_table_insert(file->packages, g_strdup(name), NULL);
        file->has_results = true;
    } else if (g_str_has_prefix(line, "Unit ")) {
        read_unit_line(file, line + strlen("Unit "));
    } else if ((value = split_setting(line))) {
        const char *before = g_tree_lookup(file->settings, line);
        if (before && file->has_results && !g_str_equal(before, value) &&
            !text_is_one_of(line, "pkg|shortname|date|time|timestamp|runstamp|level|info|debug|"
                                  "warning|error|panic|go"))
            g_hash_table_add(file->varying, g_strdup(line));
        apply_setting(file, line, value);
    }
}

static const char *variant_of(GoFile *file)
{
    if (file->variant)
        return file->variant;
    GString *variant = g_string_new(NULL);
    for (GTreeNode *node = g_tree_node_first(file->settings); node; node = g_tree_node_next(node))
        if (g_hash_table_contains(file->varying, g_tree_node_key(node)))
            g_string_append_printf(variant, "%s%s=%s", variant->len ? ", " : "",
                                   (char *)g_tree_node_key(node), (char *)g_tree_node_value(node));
    return file->variant = g_string_free(variant, false);
}

static Benchmark *benchmark_for(GoFile *file, GoUnit *unit)
{
    if (unit->streak != file->streak) {
        const char *name = file->name->str;
        g_autofree char *qualified = NULL;
        if (!g_hash_table_lookup(file->packages, name))
            name = qualified = g_strconcat(package_of(file), ".", name, NULL);
        unit->latest =
            benchmark_set_ensure(file->reader->set, name, variant_of(file), unit->measure);
        unit->streak = file->streak;
        g_hash_table_add(file->open, unit->latest);
    }
    unit->latest->measure.scale = unit->measure.scale;
    return unit->latest;
}

static bool read_result(GoFile *file, char *rest)
{
    continues_streak(file, next_word(&rest));
    next_word(&rest);
    bool first = true;
    for (const char *number; (number = next_word(&rest)); first = false) {
        const char *unit = next_word(&rest);
        char *end;
        double value = decimal_read(number, &end);
        if (!unit || *end)
            return false;
        Benchmark *benchmark = benchmark_for(file, unit_of(file, unit));
        benchmark->secondary = !first;
        benchmark_add(benchmark, value);
    }
    return true;
}

static bool read_line(GoFile *file, char *line)
{
    char *value;
    if (is_result(line))
        return read_result(file, line);
    if (g_str_has_prefix(line, "--- FAIL: Benchmark")) {
        line += strlen("--- FAIL: ");
        benchmark_set_add_failure(file->reader->set, next_word(&line));
    } else if (text_is_one_of(g_strchomp(line), "PASS|FAIL")) {
        end_process(file);
    } else if ((value = split_setting(line))) {
        apply_setting(file, line, value);
        if (g_str_equal(line, "goos"))
            end_process(file);
        reader_set_origin(file->reader, g_str_equal(line, "cpu") ? value : NULL,
                          g_str_equal(line, "commit") ? value : NULL);
    }
    return true;
}

/* `go test` prints a name, runs the benchmark, and then ends the line; so whatever the benchmark
 * prints comes between the two halves. `name` keeps the first half. */
static void rejoin(GString *line, GString *name)
{
    if (g_str_has_prefix(line->str, "Benchmark")) {
        g_string_truncate(name, 0);
        if (!is_result(line->str))
            g_string_append_c(
                g_string_append_len(name, line->str, (gssize)strcspn(line->str, " \t")), '\t');
    } else if (name->len && is_measurement(line->str) && strstr(line->str, " ns/op")) {
        g_string_prepend(line, name->str);
        g_string_truncate(name, 0);
    }
}

static void read_pass(GoFile *file, char *whole, bool surveying)
{
    g_autoptr(GString) line = g_string_new(NULL), name = g_string_new(NULL);
    g_autoptr(GTree) settings =
        g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, g_free, g_free);
    file->settings = settings;
    const char *text = whole, *end, *next;
    for (guint number = 1; *text; text = next, number++) {
        next = text_next_line(text, &end);
        g_string_append_len(g_string_truncate(line, 0), text, end - text);
        rejoin(line, name);
        if (surveying) {
            survey_line(file, line->str);
        } else if (!read_line(file, line->str)) {
            (void)fail(&file->reader->fault,
                       "%s:%u: after a benchmark's name and count, numbers and units must take "
                       "turns: %.*s",
                       file->reader->file, number, (int)MIN(end - text, 120), text);
            break;
        } else {
            text_discard(&whole, text);
        }
    }
    file->settings = NULL;
    g_string_truncate(file->name, 0);
    g_clear_pointer(&file->variant, g_free);
}

void go_read(Reader *reader, char *text)
{
    g_autoptr(GHashTable) varying = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) measures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    GoFile file = {reader, NULL, varying, packages, measures, open, .name = name};
    reader->set->format = "Go";
    reader->set->rival_variants = true;
    read_pass(&file, text, true);
    read_pass(&file, text, false);
}
