/* Iteration times in lines of text: our own form, JMH's, BenchmarkDotNet's or the user's. */
#include "base/lines.h"
#include "base/units.h"
#include "import/iteration_number.h"
#include "import/iterations.h"
#include "import/text.h"

#include <math.h>
#include <string.h>

#define NUMBER "(?:\\d++(?:[.,]\\d++)*+|\\.\\d++)(?:[eE][-+]?\\d++)?"
#define JMH_ITERATION "(?:# Warmup )?Iteration +\\d+: +"

enum { MAX_LINE = 4096, MAX_OPEN_LAPS = 10 * ITERATIONS_MAX_LABELS };

typedef struct {
    const char *name;
    const char *marks[2];  /* what the harness always prints */
    const char *iteration; /* groups: time, and perhaps unit, label, end and span (in ns) */
    const char *heading;   /* groups: mode, benchmark, parameters, span, early and rough */
} Dialect;

static const Dialect harnesses[] = {
    /* What a benchmark prints comes between JMH's "Iteration" and its score. */
    {"jmh",
     {"# Warmup: ", "Iteration "},
     "^(?:" JMH_ITERATION ")?(?<time>" NUMBER ") +(?:±\\S* +\\S+ +)?(?<unit>ops/\\w+|\\w+/op)$",
     "^(?<rough>" JMH_ITERATION "\\S+ 10\\D\\S* \\S+/\\S+$)|"
     "^# (?:Benchmark: (?:\\S*\\.)?(?<benchmark>[^.\\s]+\\.[^.\\s]+)$|"
     "Benchmark mode: (?<mode>[^,]+)|Parameters: (?<parameters>.*)|(?:Warmup )?Fork:|"
     "(?:(?<early>Warmup)|Measurement): \\d+ iterations, (?<span>.*) each)"},
    {"benchmarkdotnet",
     {"// Benchmark: ", "Workload"},
     "^Workload(?:Jitting|Pilot|Warmup|Actual) +\\d+: \\d+ op, (?<span>[\\d.]+) ns, "
     "(?<time>" NUMBER ") (?<unit>\\S+/op)",
     "^// (?:Benchmark: (?<benchmark>.*)|Launch:)"},
};

typedef struct {
    const IterationFormat *format;
    Dialect dialect;   /* empty for our own form */
    bool numbered;     /* labels hold a counter, as in "run 7: 12 ms" */
    bool comma_groups; /* "1,234" is read as 1234 */
    GPtrArray *laps;
    GHashTable *open;              /* label to the Lap of the current process */
    GString *benchmark;            /* from the last heading */
    const char *first_mode, *mode; /* JMH's; interned */
    double spans_s[2];             /* of JMH's measured and warm-up iterations */
    Iteration place;
    guint64 counter;
    guint iterations, commas[COMMA_COUNT];
    double total_s;
    bool unread;   /* reading stopped before the end */
    char unit[16]; /* the last one in our own form, and its worth */
    double unit_s;
} Parser;

/* A counter that starts again marks the next process. */
static char *without_counter(Parser *parser, const char *label)
{
    const char *digits = strpbrk(label, "0123456789");
    guint64 counter = digits ? g_ascii_strtoull(digits, NULL, 10) : parser->counter;
    if (counter <= 1 && parser->counter > counter + 1)
        g_hash_table_remove_all(parser->open);
    parser->counter = counter;
    return label_without_digits(label);
}

static void add_iteration(Parser *parser, const char *label, Number number, double seconds,
                          Iteration details)
{
    if (!(seconds < 1e9))
        return;
    g_autofree char *plain = parser->numbered ? without_counter(parser, label) : NULL;
    label = plain ? plain : label;
    Lap *lap = g_hash_table_lookup(parser->open, label);
    if (!lap)
        g_hash_table_insert(parser->open, g_strdup(label), lap = laps_add(parser->laps, label));
    lap_append(lap, seconds, details);
    lap->last_digit = last_digit_of(number.text);
    parser->commas[number.comma]++;
    parser->iterations++;
    parser->total_s += seconds;
}

/* "12.5 ms" or "signed: 125 ns @77". Any other line is passed over. */
static void read_own_line(Parser *parser, char *line)
{
    char *colon = strrchr(line, ':'), *text = colon ? colon + 1 : line;
    text += strspn(text, " \t");
    if (!g_ascii_isdigit(text[*text == '.']))
        return;
    Number number = number_read(text, parser->comma_groups);
    char *unit = text + number.length + strspn(text + number.length, " \t");
    char *unit_end = unit + strcspn(unit, " \t@"), *rest = unit_end + strspn(unit_end, " \t");
    Iteration details = parser->place;
    if (*rest == '@' && g_ascii_isdigit(rest[1]))
        details.end_ns = g_ascii_strtoull(rest + 1, &rest, 10);
    if (*rest)
        return;
    *unit_end = '\0';
    if (*unit && strcmp(unit, parser->unit) != 0) {
        g_strlcpy(parser->unit, unit, sizeof parser->unit);
        parser->unit_s = unit_seconds(unit);
    }
    const char *given = parser->format->unit;
    double seconds = *unit   ? number.value * parser->unit_s
                     : given ? number_in_seconds(number.value, given)
                             : NAN;
    if (colon)
        *colon = '\0';
    add_iteration(parser, colon ? g_strstrip(line) : "", number, seconds, details);
}

static char *group(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text && *text ? g_steal_pointer(&text) : NULL;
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
    if (*word && (left > blanks || !parser->format->unit) && !isnan(number_in_seconds(1, word)))
        return g_steal_pointer(&word);
    return g_strdup(parser->format->unit);
}

static Iteration details_in(const Parser *parser, const GMatchInfo *match)
{
    g_autofree char *end = group(match, "end"), *span = group(match, "span");
    Iteration details = parser->place;
    details.end_ns = end ? g_ascii_strtoull(end, NULL, 10) : 0;
    details.span_s = span ? g_ascii_strtod(span, NULL) * 1e-9 : details.span_s;
    details.span_s = details.span_s > 0 && details.span_s < 1e9 ? details.span_s : 0;
    return details;
}

static bool read_match(Parser *parser, const GMatchInfo *match, GError **error)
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
    Number number = number_read(start < end ? line + start : "", parser->comma_groups);
    if (isnan(number.value))
        return fail(error, "--pattern finds no number in the line `%.200s`", line);
    start += number.length;
    g_autofree char *unit = find_unit(parser, match, line + start, end - start);
    double seconds = unit ? number_in_seconds(number.value, unit) : NAN;
    if (isnan(seconds))
        return fail_usage(error, "the line `%.200s` has no unit of time; give one with --unit",
                          line);
    g_autofree char *label = group(match, "label");
    add_iteration(parser, label ? label : parser->benchmark->str, number, seconds,
                  details_in(parser, match));
    return true;
}

static bool read_heading(Parser *parser, const GMatchInfo *match, GError **error)
{
    g_autofree char *benchmark = group(match, "benchmark"), *span = group(match, "span");
    g_autofree char *parameters = group(match, "parameters"), *early = group(match, "early");
    g_autofree char *mode = group(match, "mode"), *rough = group(match, "rough");
    if (rough)
        return fail(error,
                    "JMH gives only the order of magnitude in `%s`; choose another unit "
                    "with its option -tu",
                    rough);
    parser->mode = mode ? g_intern_string(mode) : parser->mode;
    parser->first_mode = parser->first_mode ? parser->first_mode : parser->mode;
    if (benchmark)
        g_string_assign(parser->benchmark, benchmark);
    if (benchmark && parser->mode != parser->first_mode)
        g_string_append_printf(parser->benchmark, " [%s]", parser->mode);
    if (parameters && parser->benchmark->len < MAX_LINE)
        g_string_append_printf(parser->benchmark, " %s", parameters);
    if (span) {
        char *unit;
        double count = g_ascii_strtod(span, &unit);
        parser->spans_s[early != NULL] = count * unit_seconds(g_strchug(unit));
    }
    g_hash_table_remove_all(parser->open);
    return true;
}

static bool read_line(Parser *parser, char *line, GRegex *iteration, GRegex *heading,
                      GError **error)
{
    if (!iteration) {
        read_own_line(parser, line);
        return true;
    }
    if (g_str_has_prefix(line, "# Warmup Iteration") || g_str_has_prefix(line, "Iteration"))
        parser->place.span_s = parser->spans_s[*line == '#'];
    g_autoptr(GMatchInfo) timed = NULL, headed = NULL;
    if (g_regex_match(iteration, line, 0, &timed))
        return read_match(parser, timed, error);
    return !heading || !g_regex_match(heading, line, 0, &headed) ||
           read_heading(parser, headed, error);
}

static GRegex *compile(const char *pattern, GError **error)
{
    return pattern ? g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, error) : NULL;
}

/* Starts afresh, keeping only the choices about commas and labels. Stops at too many labels. */
static bool read_lines(Parser *parser, Cursor text, GError **error)
{
    g_autoptr(GRegex) iteration = compile(parser->dialect.iteration, error);
    g_autoptr(GRegex) heading = compile(parser->dialect.heading, NULL);
    g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) line = g_string_new(NULL), benchmark = g_string_new(NULL);
    *parser = (Parser){
        parser->format, parser->dialect, parser->numbered, parser->comma_groups, parser->laps,
        open,           benchmark};
    g_ptr_array_set_size(parser->laps, 0);
    bool read = iteration || !parser->dialect.iteration;
    while (read && g_hash_table_size(open) <= MAX_OPEN_LAPS && lines_next(&text, line)) {
        parser->place.offset = text.offset;
        parser->place.block += line->len == 0;
        read = line->len > MAX_LINE || (read_line(parser, line->str, iteration, heading, error) &&
                                        iterations_check_count(parser->iterations, error));
    }
    parser->unread = cursor_left(&text) > 0;
    return read;
}

static bool holds(const char *text, size_t size, const char *part)
{
    return memmem(text, size, part, strlen(part)) != NULL;
}

static Dialect choose_dialect(const IterationFormat *format, const char *text, size_t size)
{
    for (const Dialect *each = harnesses; each < harnesses + G_N_ELEMENTS(harnesses); each++)
        if (format->pattern
                ? g_ascii_strcasecmp(format->pattern, each->name) == 0
                : holds(text, size, each->marks[0]) && holds(text, size, each->marks[1]))
            return *each;
    return (Dialect){.iteration = format->pattern};
}

static guint offset_at(const Lap *lap, guint index)
{
    return g_array_index(lap->details, Iteration, index).offset;
}

/* Most counters occur once. In the output of several processes they recur, but not in a row. */
static bool labels_are_counters(const GPtrArray *laps)
{
    guint counters = 0;
    for (guint i = 0; i < laps->len; i++) {
        const Lap *lap = laps->pdata[i], *next = laps->pdata[MIN(i + 1, laps->len - 1)];
        g_autofree char *word = label_without_digits(lap->label);
        counters +=
            lap->seconds->len == 1 || (text_is_one_of(word, "iteration|iter|round|run|pass|loop") &&
                                       offset_at(next, 0) < offset_at(lap, 1));
    }
    return counters > 1 && 2 * counters > laps->len;
}

/* "12,345 ms" may be either. Other numbers settle it, or else the time that the program took. */
static bool settle_commas(Parser *parser, double wall_s, GError **error)
{
    if (!parser->commas[COMMA_UNCLEAR] || parser->commas[COMMA_DECIMAL])
        return true;
    if (!parser->commas[COMMA_GROUPS] && wall_s == 0)
        return fail(error, "the comma in numbers such as 12,345 may mark decimals or thousands; "
                           "write them with a decimal point, or without the comma");
    parser->comma_groups = parser->commas[COMMA_GROUPS] || parser->commas[COMMA_UNSAID] > 2 ||
                           1000 * parser->total_s <= wall_s;
    return true;
}

static bool parse(Parser *parser, Cursor text, double wall_s, GError **error)
{
    if (!read_lines(parser, text, error))
        return false;
    if (parser->dialect.name)
        return true;
    parser->numbered = labels_are_counters(parser->laps);
    if (parser->numbered && !read_lines(parser, text, error))
        return false;
    if (parser->unread)
        return fail(error, "more than %d labels; pick some with --pattern", ITERATIONS_MAX_LABELS);
    return settle_commas(parser, wall_s, error) &&
           (!parser->comma_groups || read_lines(parser, text, error));
}

GPtrArray *iterations_parse(const char *text, size_t size, const IterationFormat *format,
                            double wall_s, GError **error)
{
    g_autoptr(GPtrArray) laps = laps_new();
    Parser parser = {format, choose_dialect(format, text, size), .laps = laps};
    return parse(&parser, cursor_over(text, size), wall_s, error) ? g_steal_pointer(&laps) : NULL;
}

bool iteration_format_check(const IterationFormat *format, GError **error)
{
    if (format->unit && isnan(number_in_seconds(1, format->unit)))
        return fail_usage(error,
                          "--unit %s is neither a time, such as ms, nor a rate, such as ops/s",
                          format->unit);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GRegex) pattern = compile(format->pattern ? format->pattern : "", &cause);
    return pattern || fail_usage(error, "bad --pattern: %s", cause->message);
}
