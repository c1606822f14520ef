/* JUnit XML, as Jenkins and GitLab read it: a test case for each comparison that a gate looks at.
 */
#include "report/render.h"

#include <math.h>

typedef struct {
    GString *cases;
    guint tests, failures, errors, skipped;
} Tally;

/* XML 1.0 has no way to write most control characters, not even as references. */
static void append_attribute(GString *out, const char *name, const char *text)
{
    g_autofree char *valid = text_printable(text ? text : "");
    g_autoptr(GString) allowed = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        g_string_append_unichar(allowed, c < ' ' || c == 0xfffe || c == 0xffff ? ' ' : c);
    }
    g_autofree char *escaped = g_markup_escape_text(allowed->str, -1);
    g_string_append_printf(out, " %s=\"%s\"", name, escaped);
}

/* `element` is "failure", "error", "skipped", or NULL for a pass. */
static void add_case(Tally *tally, const char *group, const char *name, const char *element,
                     const char *message)
{
    GString *out = tally->cases;
    g_autofree char *class = g_strconcat("whyslower", group ? "." : NULL, group, NULL);
    g_string_append(out, "    <testcase");
    append_attribute(out, "classname", class);
    append_attribute(out, "name", name);
    if (element) {
        g_string_append_printf(out, ">\n      <%s", element);
        append_attribute(out, "message", message);
        g_string_append(out, "/>\n    </testcase>\n");
    } else {
        g_string_append(out, "/>\n");
    }
    tally->tests++;
}

static char *describe(json_object *comparison)
{
    const char *verdict = json_get_text(comparison, "verdict");
    double ratio = json_get_number(comparison, "ratio"), high = json_get_number(comparison, "high");
    double low = json_get_number(comparison, "low");
    if (isnan(ratio + low + high))
        return g_strdup(verdict);
    return g_strdup_printf("%s: %s, between %s and %s", verdict, format_change(ratio).text,
                           format_change(low).text, format_change(high).text);
}

/* "wall", or "wall.steady" where a benchmark has several comparisons. */
static char *group_of(json_object *comparison)
{
    const char *metric = json_get_text(comparison, "metric");
    const char *phase = json_get_text(comparison, "phase");
    const char *scope = json_get_text(comparison, "scope");
    GString *group = g_string_new(metric ? metric : "wall");
    if (phase && !g_str_equal(phase, "whole"))
        g_string_append_printf(group, ".%s", phase);
    if (scope && !g_str_equal(scope, "as-built"))
        g_string_append_printf(group, ".%s", scope);
    return g_string_free(group, false);
}

static void add_comparison(Tally *tally, json_object *comparison)
{
    const char *verdict = json_get_text(comparison, "verdict");
    if (!verdict || json_object_get_boolean(json_get(comparison, "aside")))
        return;
    bool slower = g_str_equal(verdict, "slower"), open = g_str_equal(verdict, "inconclusive");
    g_autofree char *message = describe(comparison);
    g_autofree char *group = group_of(comparison);
    const char *element = open ? "skipped" : NULL;
    add_case(tally, group, json_get_text(comparison, "name"), slower ? "failure" : element,
             message);
    tally->failures += slower;
    tally->skipped += open;
}

void render_junit(const Report *report, GString *out)
{
    g_autoptr(GString) cases = g_string_new(NULL);
    Tally tally = {cases};
    json_object *comparisons = json_get(report->document, "comparisons");
    for (size_t i = 0; i < json_length(comparisons); i++)
        add_comparison(&tally, json_at(comparisons, i));
    json_object *errors = json_get(report->document, "errors");
    for (; tally.errors < json_length(errors); tally.errors++) {
        json_object *entry = json_at(errors, tally.errors);
        add_case(&tally, NULL, json_get_text(entry, "name"), "error",
                 json_get_text(entry, "message"));
    }
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"whyslower\" tests=\"%u\" failures=\"%u\" "
                           "errors=\"%u\" skipped=\"%u\">\n%s  </testsuite>\n</testsuites>\n",
                           tally.tests, tally.failures, tally.errors, tally.skipped, cases->str);
}
