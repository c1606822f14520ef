/* The Go benchmark data format (golang.org/design/14313-benchmark-format). The repetitions of
 * `go test -count` share a process; "PASS" ends one. */
#include "import/reader.h"

#include "import/numeral.h"
#include "import/text.h"
#include <string.h>

enum { MOST_SETTINGS = 1000 };

typedef struct {
    Reader *reader;
    GTree *settings;      /* the "key: value" lines in force */
    GHashTable *varying;  /* keys that take more than one value */
    GHashTable *packages; /* a benchmark's name to its package, or to NULL if it is in several */
    GHashTable *measures; /* a unit to its Measure */
    GHashTable *open;     /* the Benchmarks of the current process */
    char *variant;        /* from `settings`; NULL once they change */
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

/* A name, a count of iterations, and more. */
static bool is_result(const char *line)
{
    if (strncmp(line, "Benchmark", 9) != 0 || g_ascii_islower(line[9]))
        return false;
    line += strcspn(line, " \t\r\n");
    line += strspn(line, " \t");
    size_t digits = strspn(line, "0123456789");
    return digits && is_blank(line[digits]) &&
           strspn(line + digits + strspn(line + digits, " \t"), "0123456789+-.NI");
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
    char *colon = line + strcspn(line, ": \t");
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
}

static void apply_setting(GoFile *file, const char *key, const char *value)
{
    if (g_tree_nnodes(file->settings) < MOST_SETTINGS || g_tree_lookup(file->settings, key))
        g_tree_replace(file->settings, g_strdup(key), g_strdup(value));
    g_clear_pointer(&file->variant, g_free);
}

static const char *package_of(const GoFile *file)
{
    const char *package = g_tree_lookup(file->settings, "pkg");
    return package ? package : "";
}

static Measure *measure_of(GoFile *file, const char *unit)
{
    Measure *measure = g_hash_table_lookup(file->measures, unit);
    if (!measure) {
        measure = g_new(Measure, 1);
        *measure = measure_from_unit(unit);
        g_hash_table_insert(file->measures, g_strdup(unit), measure);
    }
    return measure;
}

/* "Unit text-bytes assume=exact better=lower" */
static void read_unit_line(GoFile *file, char *rest)
{
    const char *unit = next_word(&rest);
    for (const char *word; unit && (word = next_word(&rest));) {
        Measure *measure = measure_of(file, unit);
        measure->exact |= g_str_equal(word, "assume=exact");
        if (text_is_one_of(word, "better=higher|better=lower")) {
            measure->higher_is_better = g_str_equal(word, "better=higher");
            measure->undirected = false;
        }
    }
}

/* The first pass finds what tells results apart. */
static void survey_line(GoFile *file, char *line)
{
    char *value;
    if (is_result(line)) {
        const char *name = next_word(&line);
        void *package;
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

static bool read_result(GoFile *file, char *rest)
{
    const char *name = next_word(&rest);
    g_autofree char *qualified = NULL;
    if (!g_hash_table_lookup(file->packages, name))
        name = qualified = g_strconcat(package_of(file), ".", name, NULL);
    next_word(&rest);
    bool first = true;
    for (const char *number; (number = next_word(&rest)); first = false) {
        const char *unit = next_word(&rest);
        char *end;
        double value = decimal_read(number, &end);
        if (!unit || *end)
            return false;
        Benchmark *benchmark = benchmark_set_ensure(file->reader->set, name, variant_of(file),
                                                    *measure_of(file, unit));
        benchmark->secondary = !first;
        benchmark_add(benchmark, value);
        g_hash_table_add(file->open, benchmark);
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

static void read_pass(GoFile *file, const char *text, bool surveying)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_autoptr(GTree) settings =
        g_tree_new_full((GCompareDataFunc)(void (*)(void))strcmp, NULL, g_free, g_free);
    file->settings = settings;
    const char *end, *next;
    for (guint number = 1; *text; text = next, number++) {
        next = text_next_line(text, &end);
        g_string_append_len(g_string_truncate(line, 0), text, end - text);
        if (surveying) {
            survey_line(file, line->str);
        } else if (!read_line(file, line->str)) {
            (void)fail(&file->reader->fault,
                       "%s:%u: after a benchmark's name and count, numbers and units must take "
                       "turns: %.*s",
                       file->reader->file, number, (int)MIN(end - text, 120), text);
            break;
        }
    }
    file->settings = NULL;
    g_clear_pointer(&file->variant, g_free);
}

void go_read(Reader *reader, const char *text)
{
    g_autoptr(GHashTable) varying = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) packages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) measures = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) open = g_hash_table_new(NULL, NULL);
    GoFile file = {reader, NULL, varying, packages, measures, open};
    reader->set->format = "Go";
    reader->set->rival_variants = true;
    read_pass(&file, text, true);
    read_pass(&file, text, false);
}
