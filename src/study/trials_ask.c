/* The two ways to ask whether candidates differ: a cheap screen, and a test for the judge. */
#include "study/trials_private.h"

#include "base/interrupt.h"
#include "base/progress.h"
#include <math.h>

/* Log likelihood ratios that end a screen, and that give up a test. */
static const double SCREEN_EVIDENCE = 3, CAREFUL_EVIDENCE = 5, CUTOFF_EVIDENCE = 4.5;
static const double CEILING_SIGMAS = 3;
enum { CAREFUL_BLOCKS = 4, SCREEN_BLOCKS = 80, MEANS_SCREEN_BLOCKS = 400, CEILING_BLOCKS = 60 };

Question trials_question(const Trials *trials, int direction, double largest)
{
    /* Halfway between absent and present lies the threshold, where either answer will do. */
    double smallest = fmax(0.01, 2 * log1p(trials->lab.policy.threshold));
    return (Question){direction, 0, fmax(smallest, fmin(0.8 * trials->noise, fabs(largest)))};
}

static double size_of(Effect effect, Question question)
{
    return question.direction ? question.direction * effect.change : fabs(effect.change);
}

/* Wald 1945, "Sequential tests of statistical hypotheses", for a normal estimate. */
static double evidence_for(Effect effect, Question question)
{
    double middle = (question.absent + question.present) / 2;
    return (question.present - question.absent) * (size_of(effect, question) - middle) /
           (effect.error * effect.error);
}

static bool screen_is_spent(const Trials *trials, const Match *match)
{
    if (!match)
        return false;
    const Policy *policy = &trials->lab.policy;
    guint blocks = match->log_ratios->len;
    return blocks >= (trials->by_means ? MEANS_SCREEN_BLOCKS : SCREEN_BLOCKS) ||
           (match->spent_s > policy->max_time_s && blocks >= MAX(2, policy->min_pairs));
}

bool trials_screen(Trials *trials, Candidate *before, Candidate *after, Question question,
                   bool *answer, GError **error)
{
    *answer = false;
    while (before != after) {
        Effect effect = trials_effect(trials, before, after);
        double evidence = evidence_for(effect, question);
        double sigmas = size_of(effect, question) / effect.error;
        const Match *match = trials_match(trials, before, after);
        bool spent = screen_is_spent(trials, match);
        bool enough = question.careful ? evidence > CAREFUL_EVIDENCE && match &&
                                             match->log_ratios->len >= CAREFUL_BLOCKS
                                       : evidence > SCREEN_EVIDENCE;
        *answer = spent ? evidence > 0 && sigmas > 2 : enough && sigmas > 2.7;
        if (*answer || spent || evidence < -SCREEN_EVIDENCE)
            break;
        if (!trials_sample(trials, before, after, error))
            return false;
    }
    return true;
}

bool trials_rule_out(const Trials *trials, const Match *match, const Cutoff *cutoff)
{
    const Verdict *verdict = &match->test->verdicts[1];
    double most = cutoff->question.direction < 0 ? -log(verdict->low) : log(verdict->high);
    if (verdict->samples && most < cutoff->ceiling)
        return true;
    /* The judge's bounds are slow to narrow, so in a long test the plain estimate may speak too. */
    return verdict->samples >= CEILING_BLOCKS && !trials->by_means &&
           size_of(match->effect, cutoff->question) + CEILING_SIGMAS * match->effect.error <
               cutoff->ceiling;
}

static bool is_cut_off(const Trials *trials, const Match *match, const Cutoff *cutoff)
{
    if (!cutoff)
        return false;
    if (cutoff->ceiling > 0) {
        if (!trials_rule_out(trials, match, cutoff))
            return false;
        if (match->test->verdicts[1].samples >= CEILING_BLOCKS && !trials->by_means)
            return true;
    }
    Effect effect = trials_effect(trials, match->before, match->after);
    return evidence_for(effect, cutoff->question) < -CUTOFF_EVIDENCE;
}

static void start_test(const Trials *trials, Match *match, bool gated)
{
    Lab lab = trials->lab;
    lab.policy.warmup_runs = 0;
    lab.policy.gate = lab.policy.gate && gated;
    Subject *subjects[] = {match->before->subject, match->after->subject};
    Comparison *test = match->test = comparison_new(&lab, subjects, 2);
    if (match->recovered) {
        dataset_extend(test->dataset, match->recovered, 0);
        g_clear_pointer(&match->recovered, dataset_free);
        comparison_judge(test);
        if (test->verdicts[1].settled)
            test->stop = STOP_SETTLED;
        else if (test->verdicts[1].pairs >= lab.policy.max_pairs)
            test->stop = STOP_RUNS;
    }
}

static bool step_test(Trials *trials, Match *match, GError **error)
{
    Comparison *test = match->test;
    guint first = test->dataset->observations->len;
    double elapsed_s = test->elapsed_s;
    Scribe scribe = trials_scribe(trials, match, test->lab.sampler, test->dataset, true);
    test->lab.sampler = &scribe.sampler;
    bool stepped = comparison_step(test, error);
    test->lab.sampler = scribe.inner;
    if (!stepped)
        return false;
    trials_record(trials, match, test->dataset, first, true, test->elapsed_s - elapsed_s);
    trials->block_pairs = test->schedule.block_pairs;
    const Verdict *verdict = &test->verdicts[1];
    if (verdict->samples && progress_due())
        progress_show("Testing %s against %s: %s after %u pair%s", match->after->subject->label,
                      match->before->subject->label, format_change(verdict->ratio).text,
                      verdict->pairs, plural(verdict->pairs));
    return interrupt_check(error);
}

const Comparison *trials_test(Trials *trials, Candidate *before, Candidate *after,
                              const Cutoff *cutoff, GError **error)
{
    Match *match = trials_ensure_match(trials, before, after);
    if (!trials_ready(trials, match, error))
        return NULL;
    if (!match->test)
        start_test(trials, match, !cutoff);
    while (match->test->stop == STOP_NOT_YET && !is_cut_off(trials, match, cutoff))
        if (!step_test(trials, match, error))
            return NULL;
    if (match->test->stop == STOP_INTERRUPTED) {
        g_set_error(error, WS_ERROR, WS_ERROR_INTERRUPTED, "interrupted");
        return NULL;
    }
    comparison_judge(match->test);
    /* Stalls decide where the typical run shows under half of what the judge found. */
    const Verdict *verdict = &match->test->verdicts[1];
    if (!cutoff && !trials->by_means && verdict_differs(verdict) &&
        (verdict->notes & VERDICT_MEANS_DECIDE || match->effect.change / log(verdict->ratio) < 0.5))
        trials_switch_to_means(trials, match);
    return match->test;
}

bool trials_confirm(Trials *trials, Candidate *before, Candidate *after, double change,
                    const Comparison **confirmation, GError **error)
{
    int direction = change > 0 ? 1 : -1;
    Cutoff cutoff = {trials_question(trials, direction, change)};
    const Comparison *test = trials_test(trials, before, after, &cutoff, error);
    *confirmation = test && test_confirms(test, direction) ? test : NULL;
    return test;
}

bool test_confirms(const Comparison *test, int direction)
{
    VerdictWord word = test->verdicts[1].word;
    return (word == VERDICT_SLOWER && direction >= 0) || (word == VERDICT_FASTER && direction <= 0);
}
