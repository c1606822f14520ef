#include "explain/bisect.h"

#include "build/lineage.h"
#include "explain/compare.h"
#include "explain/search.h"
#include "explain/verdict.h"
#include <math.h>

enum { LISTED_COMMITS = 10 };

static const char *noun(const Lineup *lineup)
{
    return lineup->versions ? "version" : "commit";
}

char *lineup_name(const Lineup *lineup, const char *id)
{
    if (lineup->versions)
        return g_strdup(id);
    return is_working_tree(id) ? g_strdup("working tree") : g_strndup(id, 10);
}

static char *name_at(const Lineup *lineup, const Shift *shift, guint position)
{
    return lineup_name(lineup, shift_commit(shift, position)->id);
}

/* Rounded down, so that it never claims more than was worked out. */
static Label format_probability(double probability)
{
    Label label;
    g_snprintf(label.text, sizeof label.text, "%.1f%%", floor(probability * 1000 + 1e-6) / 10);
    return label;
}

/* "the 12 commits `a..b`" */
static char *describe_span(const Lineup *lineup, const Shift *shift)
{
    g_autofree char *from = name_at(lineup, shift, shift->from);
    g_autofree char *to = name_at(lineup, shift, shift->to);
    guint count = shift->to - shift->from;
    return g_strdup_printf("the %u %s%s `%s..%s`", count, noun(lineup), plural(count), from, to);
}

static void list_commits(Report *report, const Shift *shift, const Lineup *lineup)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = shift->from + 1; i <= MIN(shift->to, shift->from + LISTED_COMMITS); i++) {
        const char *id = shift_commit(shift, i)->id;
        g_autofree char *name = lineup_name(lineup, id);
        g_autofree char *title = lineup->title ? lineup->title(id) : NULL;
        if (title || shift->kind != SHIFT_COMMIT)
            g_string_append_printf(text, "%s%s  %s", text->len ? "\n" : "", name,
                                   title ? title : "");
    }
    if (shift->to - shift->from > LISTED_COMMITS)
        g_string_append_printf(text, "\nand %u more", shift->to - shift->from - LISTED_COMMITS);
    if (text->len)
        report_verbatim(report, "%s", text->str);
}

static void explain_shift(Report *report, const Shift *shift, const Lineup *lineup)
{
    g_autofree char *name = name_at(lineup, shift, shift->to), *span = describe_span(lineup, shift);
    g_autofree char *phrase = shift->test ? test_phrase(shift->test) : NULL;
    Tone tone = shift->change > 0 ? TONE_BAD : TONE_GOOD;
    Label probability = format_probability(shift->probability);
    if (shift->kind == SHIFT_COMMIT && !lineup->versions &&
        is_working_tree(shift_commit(shift, shift->to)->id))
        report_answer(report, tone, "The uncommitted changes made it %s (probability %s).", phrase,
                      probability.text);
    else if (shift->kind == SHIFT_COMMIT)
        report_answer(report, tone, "%s `%s` made it %s (probability %s).",
                      lineup->versions ? "Version" : "Commit", name, phrase, probability.text);
    else if (shift->kind == SHIFT_RANGE)
        report_answer(report, tone,
                      "One of %s made it %s. The range cannot be narrowed, because the %ss before "
                      "its last do not build or run.",
                      span, phrase, noun(lineup));
    else if (shift->kind == SHIFT_SLIDE)
        report_answer(report, tone,
                      "A gradual slide over %s made it %s. No single %s accounts for it.", span,
                      phrase, noun(lineup));
    else
        report_answer(report, TONE_WARNING,
                      "Inconclusive: a change of about %s is probably in %s, but no %s was "
                      "confirmed. A longer `--max-time` or a quieter machine may settle it.",
                      format_change(exp(shift->change)).text, span, noun(lineup));
    if (shift->kind == SHIFT_COMMIT || shift->kind == SHIFT_RANGE)
        list_commits(report, shift, lineup);
    g_autofree char *merge = shift->merge ? lineup_name(lineup, shift->merge->id) : NULL;
    if (merge)
        report_text(report, "It came in on the branch that `%s` merged.", merge);
    if (shift->branch_searched)
        report_text(report, "This is a merge, and no commit of its branch was found to account for "
                            "it: look at how the two sides combine, and at resolved conflicts.");
}

static void document_shift(Report *report, const Shift *shift, const Lineup *lineup)
{
    static const char *const kinds[] = {
        [SHIFT_RANGE] = "broken", [SHIFT_SLIDE] = "slide", [SHIFT_VAGUE] = "unconfirmed"};
    bool single = shift->kind == SHIFT_COMMIT;
    json_object *entry = json_append_object(report->document, single ? "culprits" : "ranges");
    const char *last = shift_commit(shift, shift->to)->id;
    json_set_text(entry, single ? "commit" : "to", last);
    json_set_text(entry, single ? "parent" : "from", shift_commit(shift, shift->from)->id);
    json_set_number(entry, "probability", shift->probability);
    json_set_number(entry, "ratio", exp(shift->change));
    if (shift->test)
        document_test(entry, shift->test);
    if (shift->merge)
        json_set_text(entry, "merge", shift->merge->id);
    if (single) {
        g_autofree char *title = lineup->title ? lineup->title(last) : NULL;
        json_set_text(entry, "title", title);
        return;
    }
    json_set_text(entry, "kind", kinds[shift->kind]);
    json_object *commits = json_ensure_array(entry, "commits");
    for (guint i = shift->from + 1; i <= shift->to; i++)
        json_object_array_add(commits, json_text(shift_commit(shift, i)->id));
}

static void explain_lasting(Report *report, const Shift *shift, const Lineup *lineup)
{
    if (!shift)
        return;
    g_autofree char *name = name_at(lineup, shift, shift->to);
    report_answer(
        report, shift->change > 0 ? TONE_BAD : TONE_GOOD,
        "BAD is %s mainly because of `%s`. The changes before it largely undo one another.",
        shift->change > 0 ? "slower" : "faster", name);
}

static void explain_ends(Report *report, const Bisection *bisection, const Lineup *lineup)
{
    const GPtrArray *line = bisection->lines->pdata[0];
    g_autofree char *phrase = test_phrase(bisection->ends);
    VerdictWord word = bisection->ends->verdicts[1].word;
    if (bisection->searched)
        report_text(report, "End to end, over %u %s%s: %s.", line->len - 1, noun(lineup),
                    plural(line->len - 1), phrase);
    else if (word == VERDICT_SAME)
        report_answer(report, TONE_PLAIN,
                      "The ends do not differ, so there is nothing to bisect: BAD is %s. "
                      "`--all` looks between them for changes that were undone.",
                      phrase);
    else
        report_answer(report, TONE_WARNING,
                      "The ends were not shown to differ, so nothing was bisected: %s. A longer "
                      "`--max-time` may settle it, and `--all` searches anyway.",
                      phrase);
}

static void explain_skipped(Report *report, const Bisection *bisection, const Lineup *lineup)
{
    const Candidate *first = NULL;
    json_object *skipped = json_ensure_array(report->document, "skipped");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < bisection->lines->len; i++) {
        const GPtrArray *line = bisection->lines->pdata[i];
        for (guint j = 0; j < line->len; j++) {
            Candidate *commit = line->pdata[j];
            if (commit->state != CANDIDATE_BROKEN || !g_hash_table_add(seen, commit))
                continue;
            first = first ? first : commit;
            json_object_array_add(skipped, json_text(commit->id));
        }
    }
    if (!first)
        return;
    guint count = json_length(skipped);
    report_text(report, "Skipped %u %s%s that did not build or run. The first:", count,
                noun(lineup), plural(count));
    explain_failure(report, first->failure);
}

static void explain_coverage(Report *report, const Bisection *bisection, const Lineup *lineup)
{
    if (bisection->too_many)
        report_note(report,
                    "The search stopped at %d changes. Bisect a shorter range, or raise "
                    "`--threshold`.",
                    BISECT_MAX_SHIFTS);
    g_autoptr(GString) missed = g_string_new(NULL);
    if (bisection->sensitivity > 0)
        g_string_printf(missed, "changes under %s",
                        format_percent(expm1(bisection->sensitivity)).text);
    if (bisection->spacing > 1)
        g_string_append_printf(missed, "%sa change that was undone within %u %s%s (see `--probes`)",
                               missed->len ? ", or " : "", bisection->spacing - 1, noun(lineup),
                               plural(bisection->spacing - 1));
    if (missed->len)
        report_text(report, "It could have missed %s.", missed->str)->tone = TONE_QUIET;
}

void explain_bisection(Report *report, const Bisection *bisection, const Lineup *lineup,
                       bool finished)
{
    json_ensure_array(report->document, "culprits");
    json_ensure_array(report->document, "ranges");
    if (!bisection->ends) {
        explain_early_stop(report, bisection->trials);
        return;
    }
    document_comparison(report, bisection->ends);
    if (finished)
        explain_lasting(report, bisection_lasting_shift(bisection), lineup);
    if (bisection->shifts->len > 1)
        report_heading(report, "%u changes, oldest first", bisection->shifts->len);
    for (guint i = 0; i < bisection->shifts->len; i++) {
        explain_shift(report, &g_array_index(bisection->shifts, Shift, i), lineup);
        document_shift(report, &g_array_index(bisection->shifts, Shift, i), lineup);
    }
    if (bisection->pending.line) {
        g_autofree char *span = describe_span(lineup, &bisection->pending);
        report_answer(report, TONE_WARNING, "Stopped while looking for a change in %s.", span);
        document_shift(report, &bisection->pending, lineup);
    }
    if (finished && bisection->searched && !bisection->shifts->len)
        report_answer(report, TONE_PLAIN, "No %s was confirmed to change the speed.", noun(lineup));
    explain_ends(report, bisection, lineup);
    if (bisection->searched)
        chart_levels(report, bisection, lineup);
    chart_posteriors(report, bisection, lineup);
    explain_skipped(report, bisection, lineup);
    if (bisection->searched && finished)
        explain_coverage(report, bisection, lineup);
    explain_effort(report, bisection->trials);
}

char *describe_posterior(const Posterior *posterior, const Lineup *lineup)
{
    static const char *const bars[] = {"·", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    enum { MOST_COLUMNS = 48 };
    double columns[MOST_COLUMNS] = {0}, tallest = 0;
    guint first = posterior_gap(posterior, 0)->from;
    guint count = posterior_gap(posterior, posterior->gaps->len - 1)->to - first;
    guint width = MIN(count, MOST_COLUMNS);
    for (guint i = 0; i < posterior->gaps->len; i++) {
        const Gap *gap = posterior_gap(posterior, i);
        for (guint position = gap->from; position < gap->to; position++) {
            double *column = &columns[(size_t)(position - first) * width / count];
            *column = fmax(*column, gap->probability / (gap->to - gap->from));
            tallest = fmax(tallest, *column);
        }
    }
    GString *text = g_string_new("older ");
    for (guint i = 0; i < width; i++)
        g_string_append(text, bars[(int)(8 * columns[i] / tallest + 0.8)]);
    const Gap *gap = posterior_gap(posterior, posterior->likeliest);
    const Candidate *last = posterior->line->pdata[gap->to];
    g_autofree char *name = lineup_name(lineup, last->id);
    g_string_append_printf(text, " newer\n%s: %s likely ",
                           format_change(exp(posterior->change)).text,
                           format_probability(fmin(gap->probability, 0.999)).text);
    if (gap->to - gap->from > 1)
        g_string_append_printf(text, "in the %u %ss up to %s", gap->to - gap->from, noun(lineup),
                               name);
    else
        g_string_append_printf(text, "at %s", name);
    return g_string_free(text, false);
}

void explain_culprit_heading(Report *report, const Shift *shift, const Lineup *lineup)
{
    g_autofree char *name = name_at(lineup, shift, shift->to);
    g_autofree char *parent = name_at(lineup, shift, shift->from);
    report_heading(report, "`%s` against `%s`", name, parent);
}

void explain_culprit_causes(Report *report, const Shift *shift, const Lineup *lineup)
{
    json_object *causes = json_get(report->document, "causes");
    json_object *culprits = json_get(report->document, "culprits");
    const char *id = shift_commit(shift, shift->to)->id;
    for (size_t i = 0; causes && i < json_length(culprits); i++)
        if (g_strcmp0(json_get_text(json_at(culprits, i), "commit"), id) == 0)
            json_object_object_add(json_at(culprits, i), "causes", json_object_get(causes));
    json_object *largest = json_at(causes, 0);
    g_autofree char *name = lineup_name(lineup, id);
    if (g_strcmp0(json_get_text(largest, "kind"), "layout") == 0)
        report_answer(report, TONE_WARNING,
                      "`%s` %s moved code. The luck of the layout made the difference, and the "
                      "next unrelated edit may undo it.",
                      name, json_get_number(largest, "share") > 0.75 ? "only" : "mostly");
}
