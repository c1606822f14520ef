/* Iteration times in lines of text: our own form, JMH's, BenchmarkDotNet's or the user's. */
#include "base/lines.h"
#include "import/benchmark.h"
#include "import/iterations.h"

#include <math.h>
#include <string.h>

#define NUMBER "(?:\\d++(?:[.,]\\d++)*+|\\.\\d++)(?:[eE][-+]?\\d++)?"

enum { MAX_LINE = 4096 };

typedef struct {
    const char *name;
    const char *iteration; /* groups: time, and perhaps unit, label, end and span (in ns) */
    const char *heading;   /* groups: benchmark, parameters, fork or span; or NULL */
} Dialect;

static const Dialect dialects[] = {
    {"jmh",
     "^(?:# Warmup )?Iteration +\\d+: +(?<time>" NUMBER ") +(?:±\\S* +\\S+ +)?(?<unit>\\S+/\\S+)",
     "^# (?:Benchmark: (?:\\S*\\.)?(?<benchmark>[^.\\s]+\\.[^.\\s]+)$|Parameters: "
     "(?<parameters>.*)|"
     "(?<fork>(?:Warmup )?Fork):|(?:(?<early>Warmup)|Measurement): \\d+ iterations, (?<span>.*) "
     "each)"},
    {"benchmarkdotnet",
     "^Workload(?:Jitting|Pilot|Warmup|Actual) +\\d+: \\d+ op, (?<span>[\\d.]+) ns, (?<time>" NUMBER
     ") (?<unit>\\S+/op)",
     "^// (?:Benchmark: (?<benchmark>.*)|(?<fork>Launch):)"},
    {NULL, "^\\s*+(?:(?<label>.*\\S) *: *+)?(?<time>" NUMBER ") *+(?<unit>[a-zA-Z\\x80-\\xff]*+)"
           "(?: *@(?<end>\\d++))?$"},
};

typedef struct {
    const IterationFormat *format;
    bool own_form;     /* only durations count, and anything else is passed over */
    bool numbered;     /* labels hold a counter, as in "run 7: 12 ms" */
    bool comma_groups; /* "1,234" is read as 1234 */
    guint commas[3];   /* numbers by what they say of it: see Comma */
    GPtrArray *laps;
    GHashTable *open;   /* label to the Lap of the current process */
    GString *benchmark; /* from the last heading */
    double spans_s[2];  /* of JMH's measured and warm-up iterations */
    double total_s;
    Iteration place;
    Lap *bare_lap; /* that the last line of just a duration went to, with its unit */
    char bare_unit[16];
    double bare_unit_s;
} Parser;

typedef enum { COMMA_UNCLEAR, COMMA_DECIMAL, COMMA_GROUPS } Comma;

static char *group(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

/* Reads "12.5", "12,5", "1,234.5" or "1.234,5", and returns what follows it. */
static const char *read_number(Parser *parser, const char *text, double *value)
{
    char digits[64] = "";
    size_t length = strspn(text, "0123456789.,"), kept = 0;
    while (length > 0 && !g_ascii_isdigit(text[length - 1]))
        length--;
    const char *comma = memrchr(text, ',', length), *point = memrchr(text, '.', length);
    Comma meaning = point ? COMMA_GROUPS : COMMA_UNCLEAR;
    if (comma && point)
        meaning = comma > point ? COMMA_DECIMAL : COMMA_GROUPS;
    else if (comma && memchr(text, ',', length) != comma)
        meaning = COMMA_GROUPS;
    else if (comma && (text + length - comma != 4 || comma - text > 3 || *text == '0'))
        meaning = COMMA_DECIMAL;
    parser->commas[meaning] += comma || point;
    bool decimal = meaning == COMMA_DECIMAL || (meaning == COMMA_UNCLEAR && !parser->comma_groups);
    if (length > 0 && g_ascii_tolower(text[length]) == 'e')
        length += 1 + strspn(text + length + 1, "+-0123456789");
    for (size_t i = 0; i < length && kept + 1 < sizeof digits; i++)
        if (text[i] != (decimal ? '.' : ','))
            digits[kept++] = text[i] == ',' ? '.' : text[i];
    if (!parse_number(digits, value))
        *value = NAN;
    return text + length;
}

/* For one operation, if `unit` is a rate. NaN if it is neither that nor a time. */
static double in_seconds(double value, const char *unit)
{
    double seconds = unit_seconds(unit);
    if (!isnan(seconds))
        return value * seconds;
    Measure measure = measure_from_unit(unit);
    if (measure.per_second)
        return 1 / (value * measure.scale);
    return measure.unit == UNIT_SECONDS ? value * measure.scale : NAN;
}

/* The unit in a pattern's group of that name, after the number in its group, in --unit, or after
 * the number in the line; in that order. */
static char *find_unit(const Parser *parser, const GMatchInfo *match, const char *rest, int left)
{
    char *named = group(match, "unit");
    if (named)
        return named;
    int blanks = strspn(rest, " \t");
    g_autofree char *word = g_strndup(rest + blanks, strcspn(rest + blanks, " \t,;.)]\""));
    bool usable = *word && !isnan(in_seconds(1, word));
    if (usable && (left > blanks || !parser->format->unit))
        return g_steal_pointer(&word);
    return g_strdup(parser->format->unit);
}

static void add_iteration(Parser *parser, const GMatchInfo *match, double seconds)
{
    g_autofree char *label = group(match, "label"), *end = group(match, "end");
    g_autofree char *span = group(match, "span");
    g_autofree char *plain = label && parser->numbered ? label_without_digits(label) : NULL;
    const char *name = plain ? plain : label ? label : parser->benchmark->str;
    Lap *lap = g_hash_table_lookup(parser->open, name);
    if (!lap)
        g_hash_table_insert(parser->open, g_strdup(name), lap = laps_add(parser->laps, name));
    Iteration details = parser->place;
    details.end_ns = end ? g_ascii_strtoull(end, NULL, 10) : 0;
    details.span_s = span ? g_ascii_strtod(span, NULL) * 1e-9
                          : parser->spans_s[*g_match_info_get_string(match) == '#'];
    details.span_s = details.span_s > 0 && details.span_s < 1e9 ? details.span_s : 0;
    lap_append(lap, seconds, details);
    parser->total_s += seconds;
}

static bool read_iteration(Parser *parser, const GMatchInfo *match, GError **error)
{
    const char *line = g_match_info_get_string(match);
    int start = -1, end = -1;
    if (!g_match_info_fetch_named_pos(match, "time", &start, &end))
        g_match_info_fetch_pos(match, MIN(g_match_info_get_match_count(match) - 1, 1), &start,
                               &end);
    if (start < 0)
        return true;
    start += strcspn(line + start, "0123456789");
    start -= start > 0 && line[start - 1] == '.';
    double value = NAN;
    const char *rest = start < end ? read_number(parser, line + start, &value) : line;
    g_autofree char *unit = find_unit(parser, match, rest, line + end - rest);
    if (parser->own_form && (!unit || isnan(value * unit_seconds(unit))))
        return true;
    g_autofree char *shown =
        parser->own_form ? NULL : g_utf8_make_valid(line, MIN(strlen(line), 200));
    if (isnan(value))
        return fail(error, "--pattern finds no number in the line `%s`", shown);
    if (!unit || isnan(in_seconds(1, unit)))
        return fail_usage(error, "the line `%s` has no unit of time; give one with --unit", shown);
    double seconds = in_seconds(value, unit);
    if (!(seconds < 1e9))
        return true;
    add_iteration(parser, match, seconds);
    if (parser->own_form && start == 0) {
        parser->bare_lap = g_hash_table_lookup(parser->open, "");
        g_strlcpy(parser->bare_unit, unit, sizeof parser->bare_unit);
        parser->bare_unit_s = unit_seconds(unit);
    }
    return true;
}

/* Most lines are like the one before, "12.5 ms" or "125 ns @77", and need no regular expression. */
static bool read_bare_line(Parser *parser, const char *line)
{
    if (!parser->bare_lap || !g_ascii_isdigit(*line))
        return false;
    char *rest;
    size_t length = strspn(line, "0123456789."), unit = strlen(parser->bare_unit);
    double seconds = g_ascii_strtod(line, &rest) * parser->bare_unit_s;
    if (rest != line + length || *rest != ' ' || strncmp(rest + 1, parser->bare_unit, unit) != 0)
        return false;
    Iteration details = parser->place;
    rest += 1 + unit;
    if (g_str_has_prefix(rest, " @") && g_ascii_isdigit(rest[2]))
        details.end_ns = g_ascii_strtoull(rest + 2, &rest, 10);
    if (*rest || !(seconds < 1e9))
        return false;
    parser->commas[COMMA_GROUPS] += memchr(line, '.', length) != NULL;
    parser->total_s += seconds;
    lap_append(parser->bare_lap, seconds, details);
    return true;
}

static void read_heading(Parser *parser, const GMatchInfo *match)
{
    g_autofree char *benchmark = group(match, "benchmark"), *span = group(match, "span");
    g_autofree char *parameters = group(match, "parameters"), *early = group(match, "early");
    if (benchmark)
        g_string_assign(parser->benchmark, benchmark);
    if (parameters && parser->benchmark->len < MAX_LINE)
        g_string_append_printf(parser->benchmark, " %s", parameters);
    if (span) {
        char *unit;
        double count = g_ascii_strtod(span, &unit);
        parser->spans_s[early != NULL] = count * unit_seconds(g_strchug(unit));
    }
    g_hash_table_remove_all(parser->open);
}

static GRegex *compile(const char *pattern, GError **error)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, error);
}

/* Starts afresh, keeping only the choices about commas and labels. */
static bool read_lines(Parser *parser, const Dialect *dialect, Cursor text, GError **error)
{
    g_autoptr(GRegex) iteration = compile(dialect->iteration, error);
    g_autoptr(GRegex) heading = dialect->heading ? compile(dialect->heading, NULL) : NULL;
    g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) line = g_string_new(NULL), benchmark = g_string_new(NULL);
    *parser = (Parser){parser->format,        parser->own_form,     parser->numbered,
                       parser->comma_groups,  .laps = parser->laps, .open = open,
                       .benchmark = benchmark};
    g_ptr_array_set_size(parser->laps, 0);
    while (iteration && lines_next(&text, line)) {
        g_autoptr(GMatchInfo) timed = NULL, headed = NULL;
        parser->place.offset = text.offset;
        parser->place.block += line->len == 0;
        if (line->len > MAX_LINE || read_bare_line(parser, line->str))
            continue;
        if (g_regex_match(iteration, line->str, 0, &timed)) {
            if (!read_iteration(parser, timed, error))
                return false;
        } else if (heading && g_regex_match(heading, line->str, 0, &headed)) {
            read_heading(parser, headed);
        }
    }
    return iteration != NULL;
}

/* A harness is known by its name in --pattern, or else by a line that it always prints. */
static Dialect choose_dialect(const IterationFormat *format, const char *text, size_t size)
{
    static const char *const marks[] = {"# Warmup: ", "// Benchmark: "};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        bool chosen = format->pattern ? g_ascii_strcasecmp(format->pattern, dialects[i].name) == 0
                                      : memmem(text, size, marks[i], strlen(marks[i])) &&
                                            memmem(text, size, i ? "Workload" : "Iteration ", 8);
        if (chosen)
            return dialects[i];
    }
    return format->pattern ? (Dialect){.iteration = format->pattern} : dialects[2];
}

static bool labels_are_counters(const GPtrArray *laps)
{
    guint single = 0;
    for (guint i = 0; i < laps->len; i++)
        single += ((const Lap *)laps->pdata[i])->seconds->len == 1;
    return single > 1 && 2 * single > laps->len;
}

/* "12,345 ms" may be either. Other numbers settle it, or else the time that the program took. */
static bool settle_commas(Parser *parser, double wall_s, GError **error)
{
    if (!parser->commas[COMMA_UNCLEAR] || parser->commas[COMMA_DECIMAL])
        return true;
    if (!parser->commas[COMMA_GROUPS] && wall_s == 0)
        return fail(error, "the comma in numbers such as 12,345 may mark decimals or thousands; "
                           "write them with a decimal point, or without the comma");
    guint iterations = 0;
    for (guint i = 0; i < parser->laps->len; i++)
        iterations += ((const Lap *)parser->laps->pdata[i])->seconds->len;
    parser->comma_groups = parser->commas[COMMA_GROUPS] ||
                           iterations > parser->commas[COMMA_UNCLEAR] + 2 ||
                           1000 * parser->total_s <= wall_s;
    return true;
}

GPtrArray *iterations_parse(const char *text, size_t size, const IterationFormat *format,
                            double wall_s, GError **error)
{
    Dialect dialect = choose_dialect(format, text, size);
    g_autoptr(GPtrArray) laps = laps_new();
    Parser parser = {format, .own_form = !dialect.name && !format->pattern, .laps = laps};
    if (!read_lines(&parser, &dialect, cursor_over(text, size), error))
        return NULL;
    parser.numbered = !dialect.name && labels_are_counters(laps);
    if (!dialect.name && !settle_commas(&parser, wall_s, error))
        return NULL;
    if ((parser.numbered || parser.comma_groups) &&
        !read_lines(&parser, &dialect, cursor_over(text, size), error))
        return NULL;
    return g_steal_pointer(&laps);
}

bool iteration_format_check(const IterationFormat *format, GError **error)
{
    if (format->unit && isnan(in_seconds(1, format->unit)))
        return fail_usage(error,
                          "--unit %s is neither a time, such as ms, nor a rate, such as ops/s",
                          format->unit);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) pattern = compile(format->pattern ? format->pattern : "", &cause);
    return pattern || fail_usage(error, "bad --pattern: %s", cause->message);
}
