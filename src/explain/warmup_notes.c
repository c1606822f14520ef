/* What limits a Warmup's answer, and what to do about it. */
#include "explain/warmup.h"

#include "measure/judge.h"

#include <math.h>

static void note_curve(Report *report, const Curve *curve)
{
    const Steadiness *steadiness = curve->steadiness;
    guint length = curve_typical(curve).count;
    if (steadiness->still_changing)
        report_note(report,
                    "%s was still changing when its %u iterations ended, which is too few "
                    "to tell its steady speed. Run about %u.",
                    curve->name, length, 4 * length);
    else if (steadiness->side.shape == SHAPE_UNSTEADY)
        report_note(report,
                    "%s keeps changing level, so its second half stands in for a steady "
                    "state. The cause may be the program or a busy machine.",
                    curve->name);
    if (steadiness->spread.apart)
        report_note(report,
                    "The processes of %s settle on different levels, from %s to %s. One "
                    "process does not speak for the program.",
                    curve->name, format_seconds(steadiness->spread.low).text,
                    format_seconds(steadiness->spread.high).text);
    if (curve->laps->len == 1 && steadiness->side.shape != SHAPE_FLAT)
        report_note(report, "%s has one process, so a change in it may be noise from the machine.",
                    curve->name);
}

static void note_contrast(Report *report, const Policy *policy, const Contrast *contrast)
{
    guint pairs = contrast->steady.pairs;
    if (contrast->cut == CUT_ENDS_FIRST)
        report_note(report, "Give %s as many iterations as %s.",
                    contrast->curves[contrast->cut_curve]->name,
                    contrast->curves[!contrast->cut_curve]->name);
    if (contrast->steady.notes & VERDICT_FEW_PAIRS)
        report_note(report,
                    "With only %u processes, a slowdown in up to one process of %.0f could have "
                    "been missed.",
                    pairs, 1 / (1 - pow(policy->alpha, 1.0 / pairs)));
    if (contrast->allowance > 0)
        report_note(report,
                    "The code could not be given fresh placement in memory, so the intervals "
                    "are %s wider. Copies on a disk, which nothing else runs, avoid this.",
                    format_percent(contrast->allowance).text);
    if (contrast->rounding > policy->threshold / 4)
        report_note(report,
                    "The times have so few digits that most are equal, so the intervals on %s are "
                    "%s wider. Print more digits.",
                    contrast->curves[1]->name, format_percent(contrast->rounding).text);
}

static void note_effort(Report *report, const Policy *policy, const Contrast *contrast)
{
    const char *name = contrast->curves[1]->name;
    bool steady = contrast->steady.word == VERDICT_INCONCLUSIVE && !contrast->steady.settled;
    const Verdict *open = steady ? &contrast->steady : &contrast->early;
    if (open->word != VERDICT_INCONCLUSIVE)
        return;
    double needed = isinf(open->high) ? INFINITY : judge_effort_left(open, policy) * open->samples;
    if (open->samples < policy_default().min_pairs)
        report_note(report,
                    "A fresh run is the unit of a verdict, and %s has %u%s. Give it at least %u.",
                    name, open->samples,
                    open->pairs > open->samples ? ", since the forks of one run count as one" : "",
                    policy_default().min_pairs);
    else if (isfinite(needed) && contrast->rounding < policy->threshold)
        report_note(report,
                    "The %s verdict on %s would need about %.0f runs, not %u; or raise "
                    "--threshold.",
                    steady ? "steady" : "early", name, ceil(needed), open->samples);
}

static void note_last_tier(Report *report, const Curve *curve)
{
    const HotMethod *method = curve_late_method(curve);
    const Stint *last = method ? hot_method_last_stint(method) : NULL;
    if (last && method->promotion_by > 0)
        report_note(
            report,
            "The timings of %s %s, but `%s` had not reached its last tier: it still ran "
            "as %s (%s) after %u calls. Run about %u iterations.",
            curve->name, curve->steadiness->side.shape == SHAPE_FLAT ? "are flat" : "level off",
            method->name, last->tier->title, last->tier->name, last->to, method->promotion_by);
    else if (last && !last->tier->last)
        report_note(report,
                    "In %s, `%s` stayed %s (%s) long after a promotion was due, so that counts as "
                    "its final tier.",
                    curve->name, method->name, last->tier->title, last->tier->name);
}

static void note_missing_tiers(Report *report, const Warmup *warmup, guint index)
{
    const WarmupSide *side = &warmup->sides[index];
    const LoggedRun *run = side->logged;
    const Curve *curve = warmup_curve(warmup, index);
    if (side->no_tiers)
        report_note(report, "The tiers of %s are not named, since its logged run failed: %s",
                    side->name, side->no_tiers);
    else if (side->unknown_runtime && curve->steadiness->side.shape != SHAPE_FLAT)
        report_note(report,
                    "The tiers of %s are not named: it does not run on .NET, HotSpot, Node, "
                    "PyPy or Julia.",
                    side->name);
    else if (run && run->log->codes->len == 0)
        report_note(report, "%s wrote no compile log for %s, so its tiers are not named.%s",
                    run->runtime->name, side->name,
                    run->runtime->kind == RUNTIME_NODE ? " It needs a writable working folder."
                                                       : "");
    else if (run && !run->log->cut_off && curve->methods->len == 0)
        report_note(report,
                    "No compiled method was hot in %s. Its iterations ran in an interpreter or "
                    "in native code, waited, or were too brief to sample.",
                    side->name);
    if (run && run->log->cut_off)
        report_note(report, "The compile log of %s was cut off, and read as far as it goes.",
                    side->name);
}

static void note_recordings(Report *report, const Warmup *warmup)
{
    guint fewest = G_MAXUINT;
    for (guint i = 0; i < warmup->curves->len; i++)
        fewest = MIN(fewest, ((const Curve *)warmup->curves->pdata[i])->laps->len);
    if (fewest < CONTRAST_FEW_PROCESSES)
        report_note(report,
                    "One process does not speak for a program, so with fewer than %d on a side "
                    "the intervals allow for %g%% of luck.",
                    CONTRAST_FEW_PROCESSES, 100 * CONTRAST_ASSUMED_LUCK);
    if (warmup->drift > 0)
        report_note(report,
                    "The recordings were not interleaved, so the intervals allow for the "
                    "machine's speed drifting by %g%% or more (`--drift`). Given the commands, "
                    "`whyslower warmup` interleaves them.",
                    100 * warmup->drift);
}

void explain_warmup_notes(Report *report, const Warmup *warmup)
{
    for (guint i = 0; i < warmup->curves->len; i++) {
        note_curve(report, warmup->curves->pdata[i]);
        note_last_tier(report, warmup->curves->pdata[i]);
    }
    for (guint i = 0; i < warmup->contrasts->len; i++) {
        const Contrast *contrast = &g_array_index(warmup->contrasts, Contrast, i);
        note_contrast(report, &warmup->lab.policy, contrast);
        if (!contrast->unpaired)
            note_effort(report, &warmup->lab.policy, contrast);
    }
    for (guint side = 0; side < warmup->side_count; side++)
        note_missing_tiers(report, warmup, side);
    for (guint i = 0; i < warmup->notes->len; i++)
        report_note(report, "%s", (const char *)warmup->notes->pdata[i]);
    if (warmup->side_count == 2 && warmup->contrasts->len == 0)
        report_note(report, "The sides have no label in common, so nothing was compared.");
    else if (warmup->unpaired && warmup->contrasts->len > 0)
        note_recordings(report, warmup);
}
