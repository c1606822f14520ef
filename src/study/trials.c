#include "study/trials_private.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include "measure/jobs.h"
#include <math.h>

static void candidate_free(void *data)
{
    Candidate *candidate = data;
    g_clear_pointer(&candidate->subject, subject_unref);
    g_free(candidate->failure);
    g_free(candidate->id);
    g_free(candidate);
}

static void match_free(void *data)
{
    Match *match = data;
    g_array_unref(match->values[0]);
    g_array_unref(match->values[1]);
    g_array_unref(match->log_ratios);
    g_array_unref(match->moments);
    g_array_unref(match->noises);
    g_ptr_array_unref(match->samples);
    g_clear_pointer(&match->test, comparison_free);
    g_clear_pointer(&match->recovered, dataset_free);
    g_free(match);
}

static GArray *doubles_new(void)
{
    return g_array_new(false, false, sizeof(double));
}

Trials *trials_new(const Lab *lab, Workshop workshop)
{
    Trials *trials = g_new0(Trials, 1);
    trials->lab = *lab;
    trials->workshop = workshop;
    trials->candidates = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, candidate_free);
    trials->matches = g_ptr_array_new_with_free_func(match_free);
    trials->jumps = doubles_new();
    trials->noise = TRIALS_FIRST_NOISE;
    return trials;
}

void trials_free(Trials *trials)
{
    g_ptr_array_unref(trials->matches);
    g_hash_table_unref(trials->candidates);
    g_array_unref(trials->jumps);
    g_free(trials->journal_failure);
    g_free(trials);
}

Candidate *trials_candidate(Trials *trials, const char *id)
{
    Candidate *candidate = g_hash_table_lookup(trials->candidates, id);
    if (!candidate) {
        candidate = g_new(Candidate, 1);
        *candidate = (Candidate){.id = g_strdup(id), .node = -1};
        g_hash_table_insert(trials->candidates, candidate->id, candidate);
    }
    return candidate;
}

Match *trials_match(const Trials *trials, const Candidate *before, const Candidate *after)
{
    for (guint i = 0; i < trials->matches->len; i++) {
        Match *match = trials->matches->pdata[i];
        if (match->before == before && match->after == after)
            return match;
    }
    return NULL;
}

Match *trials_ensure_match(Trials *trials, Candidate *before, Candidate *after)
{
    Match *match = trials_match(trials, before, after);
    if (match)
        return match;
    match = g_new(Match, 1);
    *match = (Match){before,        after,         {doubles_new(), doubles_new()},
                     doubles_new(), doubles_new(), g_array_new(false, false, sizeof(guint)),
                     {0, INFINITY}};
    match->samples = g_ptr_array_new_with_free_func((GDestroyNotify)dataset_free);
    while (match->samples->len < jobs_width(&trials->lab))
        g_ptr_array_add(match->samples, dataset_new(2));
    g_ptr_array_add(trials->matches, match);
    if (before->node < 0)
        before->node = trials->nodes++;
    if (after->node < 0)
        after->node = trials->nodes++;
    return match;
}

/* A running mean that soon forgets, and starts from its first value. */
static double smoothed(double old, double value)
{
    return old > 0 ? 0.7 * old + 0.3 * value : value;
}

static double now_s(const Trials *trials)
{
    return trials->lab.sampler->now_s(trials->lab.sampler);
}

static bool warm_up(const Lab *lab, guint index, void *data, GError **error)
{
    (void)index;
    for (guint run = 0; run < MAX(1, lab->policy.warmup_runs); run++) {
        g_auto(LaunchResult) result = {0};
        if (!lab->sampler->run(lab->sampler, data, &(Conditions){0}, &result, error))
            return false;
    }
    return true;
}

static bool open_candidate(Trials *trials, Candidate *candidate, bool *broken, GError **error)
{
    const Workshop *workshop = &trials->workshop;
    g_autoptr(Subject) subject = workshop->open(workshop->data, candidate->id, broken, error);
    if (!subject)
        return false;
    *broken = true;
    if (workshop->focus && !workshop->focus(workshop->data, &subject, 1, error))
        return false;
    if (!jobs_run(&trials->lab, jobs_width(&trials->lab), warm_up, subject, error))
        return false;
    candidate->subject = g_steal_pointer(&subject);
    return true;
}

bool trials_ready(Trials *trials, const Match *match, GError **error)
{
    bool broken = false;
    if ((!match->before->subject && !open_candidate(trials, match->before, &broken, error)) ||
        (!match->after->subject && !open_candidate(trials, match->after, &broken, error)))
        return false;
    const Workshop *workshop = &trials->workshop;
    Subject *subjects[] = {match->before->subject, match->after->subject};
    return !workshop->focus || workshop->focus(workshop->data, subjects, 2, error);
}

bool trials_try(Trials *trials, Candidate *candidate, GError **error)
{
    if (candidate->state != CANDIDATE_UNTRIED)
        return true;
    double started_s = now_s(trials);
    g_autoptr(GError) failure = NULL;
    bool broken = false, works = open_candidate(trials, candidate, &broken, &failure);
    if (!interrupt_check(error))
        return false;
    if (!works && (!broken || error_is_interrupt(failure))) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    double seconds = now_s(trials) - started_s;
    trials->builds++;
    trials->building_s += seconds;
    /* A build that came from the cache says little about the next one. */
    if (works)
        trials->build_s = fmax(seconds, smoothed(trials->build_s, seconds));
    candidate->state = works ? CANDIDATE_WORKS : CANDIDATE_BROKEN;
    candidate->failure = works ? NULL : g_strdup(failure->message);
    trials_log_candidate(trials, candidate);
    return true;
}

bool trials_require(Trials *trials, Candidate *candidate, GError **error)
{
    /* The user may have mended the cause of a failure that the journal recalls. */
    if (candidate->state == CANDIDATE_BROKEN) {
        candidate->state = CANDIDATE_UNTRIED;
        g_clear_pointer(&candidate->failure, g_free);
    }
    if (!trials_try(trials, candidate, error))
        return false;
    return candidate->state == CANDIDATE_WORKS || fail(error, "%s", candidate->failure);
}

void trials_record(Trials *trials, Match *match, const Dataset *runs, guint first, bool of_test,
                   double seconds)
{
    g_autoptr(Dataset) block = dataset_new(2);
    dataset_extend(block, runs, first);
    if (!block->observations->len)
        return;
    trials_absorb(trials, match, block);
    match->spent_s += seconds;
    trials->measuring_s += seconds;
    trials->block_s = smoothed(trials->block_s, seconds);
    trials_log_block(trials, match, block, of_test);
}

void dataset_extend(Dataset *to, const Dataset *from, guint first)
{
    guint pairs = dataset_pairs(to), blocks = dataset_blocks(to);
    for (guint i = first; i < from->observations->len; i++) {
        Observation run = *dataset_at(from, i);
        run.pair += pairs - dataset_at(from, first)->pair;
        run.block += blocks - dataset_at(from, first)->block;
        dataset_add(to, &run);
    }
}

typedef struct {
    const Trials *trials;
    const Match *match;
} Round;

static bool sample_block(const Lab *lab, guint index, void *data, GError **error)
{
    const Round *round = data;
    Subject *subjects[] = {round->match->before->subject, round->match->after->subject};
    Dataset *runs = round->match->samples->pdata[index];
    Scribe scribe = trials_scribe(round->trials, round->match, lab->sampler, runs, false);
    Lab logged = *lab;
    logged.sampler = &scribe.sampler;
    Schedule schedule = {.block_pairs = round->trials->block_pairs};
    return pairs_measure_block(&logged, subjects, &schedule, runs, error);
}

bool trials_sample(Trials *trials, Candidate *before, Candidate *after, GError **error)
{
    Match *match = trials_ensure_match(trials, before, after);
    if (!interrupt_check(error) || !trials_ready(trials, match, error))
        return false;
    progress_show("Measuring %s against %s, pair %u", after->subject->label, before->subject->label,
                  match->log_ratios->len + 1);
    guint width = match->samples->len;
    g_autofree guint *firsts = g_new(guint, width);
    for (guint i = 0; i < width; i++)
        firsts[i] = ((Dataset *)match->samples->pdata[i])->observations->len;
    Round round = {trials, match};
    double started_s = now_s(trials);
    bool ok = jobs_run(&trials->lab, width, sample_block, &round, error);
    double seconds = (now_s(trials) - started_s) / width;
    for (guint i = 0; i < width; i++)
        trials_record(trials, match, match->samples->pdata[i], firsts[i], false, seconds);
    return ok;
}
