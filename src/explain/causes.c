#include "explain/causes.h"

#include "explain/cause_words.h"
#include "explain/code.h"
#include "explain/diff.h"
#include "explain/flame.h"
#include "explain/jit_code.h"
#include "explain/verdict.h"
#include <math.h>

enum { MAX_DETAILED = 3, FIRST_CODE_ROWS = 32, LATER_CODE_ROWS = 16 };

/* A later cause gets its own paragraph from this share on. */
static const double detailed_share = 0.25;

static const Cause *cause_at(const CauseStudy *study, guint index)
{
    return study->causes->pdata[index];
}

static double ratio_of(const CauseStudy *study)
{
    return 1 + study->difference.estimate / study->coarse.before_s;
}

/* Points stop making sense once one side takes twice as long. */
static bool speaks_in_points(const CauseStudy *study)
{
    return ratio_of(study) > 0.5 && ratio_of(study) < 2;
}

static char *restate_difference(const CauseStudy *study)
{
    const char *label = cause_side_label(study, 1);
    double ratio = ratio_of(study);
    bool revised = fabs(ratio - study->comparison->verdicts[1].ratio) >= 0.0005;
    const char *lead = revised ? "With the further runs, " : "";
    if (speaks_in_points(study))
        return g_strdup_printf("%s%s is %s %s.", lead, label, format_percent(fabs(ratio - 1)).text,
                               ratio > 1 ? "slower" : "faster");
    return g_strdup_printf("%s takes %s %s.", label,
                           format_seconds(fabs(study->difference.estimate)).text,
                           ratio > 1 ? "longer" : "less");
}

/* "4.6 of those points are in `parse_row`, whose code changed." */
static char *cause_sentence(const CauseStudy *study, const Cause *cause, const char *predicate)
{
    double seconds = fabs(cause->added.estimate);
    bool points = speaks_in_points(study);
    Label amount = format_seconds(seconds);
    if (points)
        g_snprintf(amount.text, sizeof amount.text, "%.1f", 100 * seconds / study->coarse.before_s);
    if (cause->share > 1.02)
        return g_strdup_printf("%s%s, more than all of that, %s %s.", amount.text,
                               points ? " points" : "", points ? "are" : "is", predicate);
    if (cause->share > 0.995)
        return g_strdup_printf("All of %s %s.", points ? "those points are" : "that is", predicate);
    return g_strdup_printf("%s of %s %s.", amount.text, points ? "those points are" : "that is",
                           predicate);
}

/* Where no function could be named, the timed runs may still tell user mode from the rest. */
static char *unexplained_sentence(const CauseStudy *study)
{
    Interval user = study->coarse.user;
    if (!interval_excludes_zero(study->coarse.added))
        return g_strdup("No cause was found, and the further runs put the difference itself in "
                        "doubt.");
    if (interval_excludes_zero(user) && user.estimate / study->difference.estimate > 0.5 &&
        !causes_ticks_mislead(study))
        return g_strdup_printf("Most of that is computing in user mode, %s.",
                               study->blame ? "but no function could be blamed with confidence"
                                            : "not kernel time or waiting");
    return g_strdup("No cause of most of that could be shown.");
}

static void explain_answer(Report *report, const CauseStudy *study)
{
    const Cause *first = cause_at(study, 0);
    g_autofree char *difference = restate_difference(study);
    g_autofree char *predicate = cause_predicate(first);
    bool unknown = first->kind == CAUSE_UNKNOWN;
    g_autofree char *sentence =
        unknown ? unexplained_sentence(study) : cause_sentence(study, first, predicate);
    report_answer(report, unknown ? TONE_WARNING : verdict_tone(&study->comparison->verdicts[1]),
                  "%s %s", difference, sentence);
}

static void explain_programs(Report *report, const CauseStudy *study)
{
    if (!causes_ticks_mislead(study))
        return;
    bool corrected = study->profiling->profiler.kind == PROFILER_PERF;
    report_text(report, "The number of programs that a run starts went from %u to %u.%s",
                profiling_programs(study->profiling, 0), profiling_programs(study->profiling, 1),
                corrected ? ""
                          : " Starting one is mostly the kernel's work, which Linux books as user "
                            "mode if the program is brief.");
}

static void add_row(Table *table, const CauseStudy *study, const Cause *cause)
{
    g_autofree char *title = cause_title(cause), *remark = cause_remark(cause);
    bool unknown = cause->kind == CAUSE_UNKNOWN;
    if (unknown && !interval_excludes_zero(cause->added) && study->causes->len > 1) {
        g_free(remark);
        remark = g_strdup("may be noise");
    }
    table_prose(table, unknown ? TONE_QUIET : TONE_PLAIN, title);
    for (guint side = 0; study->blame && side < 2; side++)
        table_cell(table, TONE_QUIET, "%s",
                   isnan(cause->seconds[side]) ? "" : format_seconds(cause->seconds[side]).text);
    Tone tone = unknown ? TONE_QUIET : cause->added.estimate > 0 ? TONE_BAD : TONE_GOOD;
    table_cell(table, tone, "%s%s", cause->added.estimate > 0 ? "+" : "",
               format_seconds(cause->added.estimate).text);
    table_cell(table, tone, "%s", cause_points(study, cause->added.estimate).text);
    table_cell(table, TONE_QUIET, "%s", cause_points_interval(study, cause->added).text);
    table_prose(table, unknown ? TONE_QUIET : TONE_PLAIN, remark);
}

static void explain_table(Report *report, const CauseStudy *study)
{
    Table *table = study->blame
                       ? report_table(report, "lrrrrll", "", cause_side_label(study, 0),
                                      cause_side_label(study, 1), "added", "points", "interval", "")
                       : report_table(report, "lrrll", "", "added", "points", "interval", "");
    const Cause *unknown = NULL;
    for (guint i = 0; i < study->causes->len; i++) {
        if (cause_at(study, i)->kind == CAUSE_UNKNOWN)
            unknown = cause_at(study, i);
        else
            add_row(table, study, cause_at(study, i));
    }
    if (unknown && fabs(unknown->share) >= 0.005)
        add_row(table, study, unknown);
}

static void append_part(GString *text, const CauseStudy *study, const char *name, Interval part)
{
    g_string_append_printf(text, "%s%s %s (%s)", text->len ? ", " : "", name,
                           cause_points(study, part.estimate).text,
                           cause_points_interval(study, part).text);
}

static void explain_evidence(Report *report, const CauseStudy *study)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    Metric metric = study->comparison->lab.policy.metric;
    if (metric != METRIC_SYSTEM)
        append_part(parts, study, "user mode", study->coarse.user);
    if (metric != METRIC_USER)
        append_part(parts, study, "kernel", study->coarse.kernel);
    if (metric == METRIC_WALL)
        append_part(parts, study, "waiting", study->coarse.wait);
    g_autofree char *profiles =
        study->blame ? g_strdup_printf(" and %u sampled with %s", profiling_pairs(study->profiling),
                                       profiler_kind_name(study->profiling->profiler.kind))
                     : g_strdup("");
    report_text(report, "In all: %s. A point is 1%% of %s's time. From %u timed pairs%s.",
                parts->str, cause_side_label(study, 0), study->timed_pairs, profiles)
        ->tone = TONE_QUIET;
    if (study->coarse.cores < 0.8)
        report_text(report,
                    "The machine was busy, so CPU time counts %.1f times here, for the waiting for "
                    "a core that it brings. `--metric cpu` leaves that out.",
                    1 / study->coarse.cores)
            ->tone = TONE_QUIET;
}

static GArray *heat_of(const Site *site)
{
    GArray *heat = g_array_new(false, false, sizeof(Heat));
    for (guint i = 0; site && i < site->spots->len; i++) {
        const Spot *spot = &g_array_index(site->spots, Spot, i);
        Heat entry = {spot->address, spot->seconds};
        g_array_append_val(heat, entry);
    }
    return heat;
}

static void show_method(Report *report, const CauseStudy *study, const Routine *routine)
{
    JitView views[2];
    for (guint side = 0; side < 2; side++) {
        const Recording *recording = study->profiling->recordings[side];
        views[side] = (JitView){cause_side_label(study, side), study->profiling->logs[side],
                                recording ? recording->hits : NULL};
    }
    explain_method_tiers(report, views[0], views[1], routine_site(routine)->method);
}

static void show_code(Report *report, const CauseStudy *study, const Routine *routine, bool hot,
                      guint rows)
{
    if (routine && routine->state == CODE_JIT)
        show_method(report, study, routine);
    if (!routine || !routine->pair)
        return;
    g_autoptr(GArray) before = heat_of(routine->sites[0]);
    g_autoptr(GArray) after = heat_of(routine->sites[1]);
    CodeView view = {{cause_side_label(study, 0), cause_side_label(study, 1)},
                     {hot ? before : NULL, hot ? after : NULL},
                     rows};
    explain_code(report, routine->diff, routine->pair, view);
    if (!hot || rows != FIRST_CODE_ROWS)
        return;
    Block *caption = report_text(report, "Percentages are of the function's samples. A slow "
                                         "instruction's samples usually fall on the next one.");
    caption->tone = TONE_QUIET;
    caption->needs = INCLUDE_DISASSEMBLY;
}

/* `shown` holds the callers whose changes were shown for an earlier cause. */
static void explain_cause(Report *report, const CauseStudy *study, const Cause *cause,
                          bool layouts_follow, GPtrArray *shown)
{
    bool first = cause == cause_at(study, 0);
    if (cause->caller && g_ptr_array_find(shown, cause->caller, NULL))
        return;
    g_autofree char *predicate = cause_predicate(cause);
    g_autofree char *sentence = cause_sentence(study, cause, predicate);
    g_autofree char *advice = cause_advice(study, cause, layouts_follow);
    if (!first || *advice)
        report_text(report, "%s%s%s", first ? "" : sentence, first || !*advice ? "" : " ", advice);

    bool same_code = cause->reason == REASON_DATA || cause->reason == REASON_MOVED;
    if (first && same_code && cause->routine && cause->routine->diff)
        explain_changed_variables(report, cause->routine->diff);

    guint rows = first ? FIRST_CODE_ROWS : LATER_CODE_ROWS;
    if (cause->caller) {
        g_ptr_array_add(shown, (gpointer)cause->caller);
        show_code(report, study, cause->caller, false, LATER_CODE_ROWS);
    } else if (cause->kind != CAUSE_KERNEL || (cause->routine && routine_changed(cause->routine))) {
        show_code(report, study, cause->routine, cause->kind != CAUSE_KERNEL, rows);
    }
    if (cause->reason == REASON_MOVED && cause->routine)
        explain_loops(report, cause->routine->pair);
}

static void explain_details(Report *report, const CauseStudy *study, bool layouts_follow)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0, named = 0; i < MIN(study->causes->len, MAX_DETAILED); i++) {
        const Cause *cause = cause_at(study, i);
        if (cause->kind != CAUSE_UNKNOWN && cause->share >= (named++ ? detailed_share : 0))
            explain_cause(report, study, cause, layouts_follow, shown);
    }
}

static void explain_unproven(Report *report, const CauseStudy *study)
{
    const Cause *candidate = study->blame->candidate;
    if (candidate && cause_at(study, 0)->kind == CAUSE_UNKNOWN) {
        g_autofree char *title = routine_title(candidate->routine);
        report_text(report, "The likeliest is %s, with %s points (%s), which is not proven.", title,
                    cause_points(study, candidate->added.estimate).text,
                    cause_points_interval(study, candidate->added).text);
    }
    if (cause_at(study, 0)->kind == CAUSE_UNKNOWN && !study->interrupted && !study->obstacle &&
        !causes_ticks_mislead(study))
        report_text(report, "A longer `--profile-time` narrows the intervals.");
    for (guint i = 0; i < MIN(study->blame->moves->len, MAX_DETAILED); i++) {
        const Cause *move = study->blame->moves->pdata[i];
        report_text(report,
                    "`%s` takes longer, but only by what `%s`%s lost: the time merely moved, as "
                    "it does when inlining changes.",
                    move->routine->name, ((const Routine *)move->partners->pdata[0])->name,
                    move->partners->len > 1 ? " and others" : "");
    }
}

static json_object *document_part(json_object *split, const char *key, Interval part)
{
    json_object *entry = json_ensure_object(split, key);
    json_set_number(entry, "seconds", part.estimate);
    json_set_number(entry, "low", part.low);
    json_set_number(entry, "high", part.high);
    return entry;
}

static void document_both(json_object *entry, const char *key, const double values[2])
{
    for (guint side = 0; side < 2; side++)
        json_object_array_add(json_ensure_array(entry, key), json_number(values[side]));
}

static void document_split(Report *report, const CauseStudy *study)
{
    json_object *split = json_ensure_object(report->document, "split");
    document_part(split, "total", study->difference);
    document_part(split, "user", study->coarse.user);
    json_object *kernel = document_part(split, "kernel", study->coarse.kernel);
    document_both(kernel, "faults", study->coarse.faults);
    document_both(kernel, "switches", study->coarse.switches);
    document_part(split, "waiting", study->coarse.wait);
    json_set_integer(split, "timed_pairs", study->timed_pairs);
    if (!study->blame)
        return;
    json_set_integer(split, "profiled_pairs", profiling_pairs(study->profiling));
    for (guint side = 0; side < 2; side++)
        json_object_array_add(json_ensure_array(split, "programs"),
                              json_object_new_int64(profiling_programs(study->profiling, side)));
    json_set_text(split, "profiler", profiler_kind_name(study->profiling->profiler.kind));
}

static void document_routine(Report *report, const Routine *routine, GPtrArray *listed)
{
    if (!routine || !routine->pair || g_ptr_array_find(listed, routine, NULL))
        return;
    g_ptr_array_add(listed, (gpointer)routine);
    document_add_function(report, routine->pair);
}

static void document_functions(Report *report, const CauseStudy *study)
{
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (guint i = 0; i < study->causes->len; i++) {
        const Cause *cause = cause_at(study, i);
        document_routine(report, cause->routine, listed);
        document_routine(report, cause->caller, listed);
        for (guint partner = 0; partner < cause->partners->len; partner++)
            document_routine(report, cause->partners->pdata[partner], listed);
    }
}

void explain_causes(Report *report, const CauseStudy *study, bool layouts_follow)
{
    report_heading(report, "Why");
    explain_answer(report, study);
    explain_programs(report, study);
    if (study->causes->len > 1 || cause_at(study, 0)->kind != CAUSE_UNKNOWN)
        explain_table(report, study);
    explain_evidence(report, study);
    if (study->blame)
        explain_unproven(report, study);
    explain_details(report, study, layouts_follow);
    if (study->blame)
        explain_flame(report, study->profiling->matching, study->profile_scale);
    if (study->obstacle)
        report_note(report, "%s", study->obstacle);
    document_split(report, study);
    document_functions(report, study);
}
