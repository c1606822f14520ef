#include "explain/verdict.h"

#include "stats/summary.h"
#include <math.h>

Tone verdict_tone(const Verdict *verdict)
{
    static const Tone tones[] = {
        [VERDICT_INCONCLUSIVE] = TONE_WARNING,
        [VERDICT_SAME] = TONE_PLAIN,
        [VERDICT_SLOWER] = TONE_BAD,
        [VERDICT_FASTER] = TONE_GOOD,
    };
    return tones[verdict->word];
}

Label verdict_interval(const Verdict *verdict)
{
    Label label = {"unbounded"};
    if (isfinite(verdict->high) && verdict->high >= 2)
        g_snprintf(label.text, sizeof label.text, "%.2f× to %s", verdict->low,
                   format_change(verdict->high).text);
    else if (isfinite(verdict->high))
        g_snprintf(label.text, sizeof label.text, "%s to %s", format_change(verdict->low).text,
                   format_change(verdict->high).text);
    else if (verdict->low > 0)
        g_snprintf(label.text, sizeof label.text, "%s or more", format_change(verdict->low).text);
    return label;
}

/* Large differences read better as factors: "3.10 times faster", not "67.7% faster". */
static char *difference_phrase(const Verdict *verdict, Metric metric)
{
    bool more = verdict->word == VERDICT_SLOWER, timed = metric_info(metric)->unit == UNIT_SECONDS;
    const char *direction = timed ? (more ? "slower" : "faster") : (more ? "higher" : "lower");
    double near = more ? verdict->low : verdict->high, far = more ? verdict->high : verdict->low;
    double factor = more ? verdict->ratio : 1 / verdict->ratio;
    if (isinf(factor))
        return g_strdup_printf("%s, %s zero", direction, more ? "up from" : "down to");
    if (factor >= 2)
        return g_strdup_printf("%.2f times %s, between %.2f and %.2f", factor, direction,
                               more ? near : 1 / near, more ? far : 1 / far);
    return g_strdup_printf("%s %s, between %s and %s",
                           format_percent(fabs(verdict->ratio - 1)).text, direction,
                           format_percent(fabs(near - 1)).text, format_percent(fabs(far - 1)).text);
}

char *verdict_phrase(const Verdict *verdict, Metric metric)
{
    if (verdict_differs(verdict))
        return difference_phrase(verdict, metric);
    const char *word = verdict->word == VERDICT_SAME ? "the same" : "inconclusive";
    if (!isfinite(verdict->high))
        return g_strdup_printf("%s, with too few runs to bound the change", word);
    if (verdict->high >= 2)
        return g_strdup_printf("%s, between %.2f× and %s", word, verdict->low,
                               format_change(verdict->high).text);
    return g_strdup_printf("%s, between %s and %s", word, format_change(verdict->low).text,
                           format_change(verdict->high).text);
}

json_object *document_add_comparison(Report *report, VerdictKey key, const Verdict *verdict)
{
    json_object *entry = json_append_object(report->document, "comparisons");
    json_set_text(entry, "name", key.name);
    json_set_text(entry, "metric", key.metric);
    json_set_text(entry, "phase", key.phase ? key.phase : "whole");
    json_set_text(entry, "scope", key.scope ? key.scope : "as-built");
    document_set_verdict(entry, verdict);
    json_set_integer(entry, "samples", verdict->samples);
    if (key.aside)
        json_set_bool(entry, "aside", true);
    return entry;
}

void document_set_verdict(json_object *entry, const Verdict *verdict)
{
    json_set_text(entry, "verdict", verdict_word_name(verdict->word));
    json_set_number(entry, "ratio", verdict->ratio);
    json_set_number(entry, "low", verdict->low);
    json_set_number(entry, "high", verdict->high);
}

json_object *document_add_result(Report *report, const char *command, const double *times,
                                 guint count)
{
    Summary summary = summary_of(times, count);
    json_object *entry = json_append_object(report->document, "results");
    json_set_text(entry, "command", command);
    json_set_number(entry, "mean", summary.mean);
    json_set_number(entry, "stddev", summary.stddev);
    json_set_number(entry, "median", summary.median);
    json_set_number(entry, "user", NAN);
    json_set_number(entry, "system", NAN);
    json_set_number(entry, "min", summary.min);
    json_set_number(entry, "max", summary.max);
    json_object_object_add(entry, "times", json_numbers(times, count));
    return entry;
}

static int by_falling_share(const void *a, const void *b)
{
    double first = json_get_number(*(json_object *const *)a, "share");
    double second = json_get_number(*(json_object *const *)b, "share");
    return (first < second) - (first > second);
}

json_object *document_add_cause(Report *report, const char *kind, const char *subject, double share)
{
    json_object *entry = json_append_object(report->document, "causes");
    json_set_text(entry, "kind", kind);
    json_set_text(entry, "subject", subject);
    json_set_number(entry, "share", share);
    json_object_array_sort(json_get(report->document, "causes"), by_falling_share);
    return entry;
}
