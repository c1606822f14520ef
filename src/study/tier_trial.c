#include "study/tier_trial.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "measure/judge.h"

#include <math.h>

enum { LEAST_SCREENING = 3, MOST_SCREENING = 7 };

static void row_clear(void *data)
{
    g_clear_pointer(&((TierRow *)data)->subject, subject_unref);
}

void tier_trial_free(TierTrial *trial)
{
    if (!trial)
        return;
    g_array_unref(trial->rows);
    warmup_free(trial->screening);
    warmup_free(trial->confirmation);
    g_free(trial);
}

static double median_wall_s(const Warmup *warmup, guint side)
{
    g_autoptr(GArray) walls = dataset_values(warmup->dataset, side, METRIC_WALL);
    return times_median(times_of(walls));
}

/* One logged run shows whether the setting took effect, and whether it is worth timing. */
static TierRow try_setting(const TierTrial *trial, const Warmup *warmup, const TierSetting *setting,
                           const char *hot)
{
    const LoggedRun *usual = trial->side->logged;
    TierRow row = {setting, TRIED_NO_PLACE, EFFECT_NOT_SEEN,
                   tier_setting_apply(setting, trial->side->subject)};
    if (!row.subject)
        return row;
    progress_show("Checking %s", row.subject->label);
    g_autoptr(Subject) limited = subject_copy(row.subject);
    limited->recipe->timeout_s = trial->limit_s;
    g_autoptr(LoggedRun) run =
        logged_run_new(&warmup->lab, usual->runtime, limited, &warmup->format, false, NULL);
    row.tried = TRIED_FAILED;
    if (!run || (!run->timed_out && run->laps->len == 0))
        return row;
    row.effect = tier_setting_effect(setting, usual->log, run->log, hot);
    row.tried = row.effect == EFFECT_SEEN ? TRIED_MEASURED : TRIED_IN_VAIN;
    if (run->timed_out)
        row.tried = TRIED_TOO_SLOW;
    return row;
}

static TierRow try_spellings(const TierTrial *trial, const Warmup *warmup,
                             const TierSetting *setting, const char *hot)
{
    TierRow row = try_setting(trial, warmup, setting, hot);
    if (row.tried != TRIED_FAILED || !setting[1].older)
        return row;
    TierRow older = try_setting(trial, warmup, &setting[1], hot);
    row_clear(older.tried == TRIED_FAILED ? &older : &row);
    return older.tried == TRIED_FAILED ? row : older;
}

static bool screen(TierTrial *trial, const Warmup *warmup, GError **error)
{
    g_autoptr(GPtrArray) subjects = g_ptr_array_new();
    TierRow *rows = (TierRow *)trial->rows->data;
    for (guint i = 0; i < trial->rows->len; i++)
        if (rows[i].tried == TRIED_MEASURED)
            g_ptr_array_add(subjects, rows[i].subject);
    Lab lab = warmup->lab;
    lab.policy.warmup_runs = 0;
    lab.policy.min_pairs = MIN(LEAST_SCREENING, warmup->sides[0].runs);
    lab.policy.max_pairs = MIN(MOST_SCREENING, warmup->sides[0].runs);
    lab.policy.max_time_s /= 4;
    trial->screening =
        warmup_new(&lab, (Subject *const *)subjects->pdata, subjects->len, warmup->format);
    if (!warmup_measure(trial->screening, error) || !interrupt_check(error))
        return false;
    const TierRow *best = rows;
    for (guint i = 0, side = 0; i < trial->rows->len; i++) {
        if (rows[i].tried != TRIED_MEASURED)
            continue;
        rows[i].outside_s = times_median(times_of(trial->screening->sides[side].outside_s));
        rows[i].wall_s = median_wall_s(trial->screening, side);
        rows[i].curve = warmup_curve(trial->screening, side++);
        best = rows[i].wall_s < best->wall_s ? &rows[i] : best;
    }
    trial->pick = best->wall_s * (1 + lab.policy.threshold) < rows[0].wall_s ? best : NULL;
    return true;
}

/* The best of several looks better than it is, so it is judged on runs of its own. */
static bool confirm(TierTrial *trial, const Warmup *warmup, GError **error)
{
    Lab lab = warmup->lab;
    lab.policy.gate = false;
    lab.policy.max_time_s /= 2;
    Subject *subjects[] = {trial->side->subject, trial->pick->subject};
    Warmup *runs = trial->confirmation = warmup_new(&lab, subjects, 2, warmup->format);
    for (bool done = false; !done;) {
        if (!warmup_step(runs, error))
            return false;
        trial->whole = judge_dataset(runs->dataset, 1, &runs->lab.policy);
        const GArray *contrasts = runs->contrasts;
        bool steady_known =
            contrasts->len == 0 ||
            g_array_index(contrasts, Contrast, 0).steady.word != VERDICT_INCONCLUSIVE;
        bool answered = trial->whole.word == VERDICT_FASTER
                            ? steady_known
                            : trial->whole.word != VERDICT_INCONCLUSIVE;
        /* The iterations may be settled while the whole run is not. */
        done = answered || (runs->stop == STOP_SETTLED ? runs->elapsed_s > lab.policy.max_time_s
                                                       : runs->stop != STOP_NOT_YET);
    }
    warmup_judge(runs);
    return interrupt_check(error);
}

TierTrial *tier_trial_run(const Warmup *warmup, guint side, GError **error)
{
    g_autoptr(TierTrial) trial = g_new0(TierTrial, 1);
    trial->warmup = warmup;
    trial->side = &warmup->sides[side];
    trial->limit_s = 5 * median_wall_s(warmup, side) + 2;
    trial->rows = g_array_new(false, false, sizeof(TierRow));
    g_array_set_clear_func(trial->rows, row_clear);
    TierRow row = {.subject = subject_ref(trial->side->subject)};
    g_array_append_val(trial->rows, row);

    const HotMethod *hot = curve_late_method(warmup_curve(warmup, side));
    for (const TierSetting *setting = tier_settings; setting->words; setting++) {
        if (setting->runtime != trial->side->logged->runtime->kind || setting->older ||
            interrupt_requested())
            continue;
        row = try_spellings(trial, warmup, setting, hot ? hot->identity : NULL);
        g_array_append_val(trial->rows, row);
    }
    bool done = interrupt_check(error) && screen(trial, warmup, error) &&
                (!trial->pick || confirm(trial, warmup, error));
    progress_clear();
    return done ? g_steal_pointer(&trial) : NULL;
}
