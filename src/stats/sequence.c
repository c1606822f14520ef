/* Each interval is the set of values that an e-process has not rejected. By Ville's inequality a
 * true value's e-process ever reaches 1/alpha with probability at most alpha. */
#include "stats/sequence.h"

#include <glib.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

enum { BISECTIONS = 40, BET_BISECTIONS = 10, MAX_DOUBLINGS = 60, STAKE_COUNT = 4 };

/* Student's t as an e-process: Wang and Ramdas 2023, "Anytime-valid t-tests and confidence
 * sequences for Gaussian means with unknown variance", theorem 4.9, after Lai 1976. It is mixed
 * over priors for large, middling and small effects. `explained` is sum² / (count × sum of
 * squares), from 0 to 1. */
static double student_evidence(double explained, double count)
{
    static const struct {
        double precision, weight;
    } priors[] = {{0.1, 0.3}, {1, 0.5}, {12, 0.2}};
    double evidence = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(priors); i++) {
        double total = count + priors[i].precision;
        evidence += priors[i].weight * sqrt(priors[i].precision / total) *
                    pow(1 - explained * count / total, -count / 2);
    }
    return evidence;
}

/* A mean is rejected once count × distance² exceeds this times the sum of squared deviations. */
static double student_limit(size_t count, double alpha)
{
    if (count < 2 || student_evidence(1, count) <= 1 / alpha)
        return INFINITY;
    double accepted = 0, rejected = 1;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (accepted + rejected) / 2;
        *(student_evidence(middle, count) < 1 / alpha ? &accepted : &rejected) = middle;
    }
    return rejected / (1 - rejected);
}

Interval sequence_mean(const double *values, size_t count, double alpha)
{
    double mean = count ? gsl_stats_mean(values, 1, count) : NAN;
    double limit = student_limit(count, alpha);
    if (isinf(limit))
        return (Interval){mean, -INFINITY, INFINITY};
    double reach = sqrt(limit * gsl_stats_tss_m(values, 1, count, mean) / count);
    return (Interval){mean, mean - reach, mean + reach};
}

/* Fieller 1954: the ratios r at which the mean of after - r × before is not told from zero. */
Interval sequence_ratio_of_means(const double *before, const double *after, size_t count,
                                 double alpha)
{
    if (count == 0)
        return (Interval){NAN, 0, INFINITY};
    double old_mean = gsl_stats_mean(before, 1, count), new_mean = gsl_stats_mean(after, 1, count);
    Interval ratio = {new_mean == old_mean ? 1 : new_mean / old_mean, 0, INFINITY};
    double limit = student_limit(count, alpha) * (count - 1) / count;
    if (!isfinite(limit))
        return ratio;
    double a = old_mean * old_mean - limit * gsl_stats_variance(before, 1, count);
    double b = old_mean * new_mean - limit * gsl_stats_covariance(before, 1, after, 1, count);
    double c = new_mean * new_mean - limit * gsl_stats_variance(after, 1, count);
    double root = sqrt(fmax(0, b * b - a * c));
    if (old_mean == 0 && new_mean == 0)
        return (Interval){1, 1, 1};
    if (c > 0)
        ratio.low = fmin(ratio.estimate, c / (b + root));
    if (a > 0)
        ratio.high = fmax(ratio.estimate, (b + root) / a);
    return ratio;
}

/* Huber 1964: distances count in full up to this many standard deviations, and no further. */
static const double huber_clip = 1.5;

static double huber_centre(const double *values, size_t count, double spread)
{
    double centre = median_of(values, count), reach = huber_clip * spread, step = reach;
    for (int round = 0; round < BISECTIONS && fabs(step) > reach * 1e-4; round++) {
        step = 0;
        for (size_t i = 0; i < count; i++)
            step += CLAMP(values[i] - centre, -reach, reach) / count;
        centre += step;
    }
    return centre;
}

/* How one value is bet on. It depends on earlier values alone, which keeps the bet fair. */
typedef struct {
    double inverse_noise;
    double boldness; /* above 1 while the machine is quieter than usual */
} Stance;

static Stance *plan_stances(const double *values, size_t count)
{
    enum { RECENT_VALUES = 10 };
    const double mean_step_in_sigmas = 2 / sqrt(G_PI), tiny = 1e-12;
    Stance *stances = g_new(Stance, count);
    double recent = 0, usual = 0;
    for (size_t i = 0; i < count; i++) {
        double boldness = (usual + tiny) / (recent + tiny);
        stances[i] = (Stance){1 / (recent + tiny), CLAMP(boldness, 0.4, 2)};
        if (i == 0)
            continue;
        double step = fabs(values[i] - values[i - 1]) / mean_step_in_sigmas;
        if (i > 3 && recent > 0)
            step = fmin(step, 4 * recent); /* one burst must not blunt the bets for long */
        recent += (step - recent) / MIN(i, RECENT_VALUES);
        usual += (step - usual) / i;
    }
    return stances;
}

typedef struct {
    const double *values;
    const Stance *stances;
    size_t count;
    double mean, squared_deviations;
} Game;

/* The wealth from betting that values lie beyond `centre` in `direction`. If they are symmetric
 * about it, each falls on either side as a coin does, whatever its distance, so any stake that
 * depends on the distance is fair (Waudby-Smith and Ramdas 2024, "Estimating means of bounded
 * random variables by betting"; Ramdas et al. 2020 for symmetry). */
static double betting_evidence(const Game *game, double centre, double direction)
{
    static const double stakes[STAKE_COUNT] = {0.2, 0.55, 1.3, 3};
    enum { VALUES_BETWEEN_LOGS = 32 };
    double log_wealth[STAKE_COUNT] = {0}, evidence = 0;
    for (size_t start = 0; start < game->count; start += VALUES_BETWEEN_LOGS) {
        double wealth[STAKE_COUNT] = {1, 1, 1, 1};
        for (size_t i = start; i < MIN(start + VALUES_BETWEEN_LOGS, game->count); i++) {
            Stance stance = game->stances[i];
            double distance = direction * (game->values[i] - centre) * stance.inverse_noise;
            double urge = stance.boldness * CLAMP(distance, -huber_clip, huber_clip);
            for (int k = 0; k < STAKE_COUNT; k++) {
                double odds = stakes[k] * urge;
                wealth[k] *= 1 + odds / sqrt(1 + odds * odds);
            }
        }
        for (int k = 0; k < STAKE_COUNT; k++)
            log_wealth[k] += log(wealth[k]);
    }
    for (int k = 0; k < STAKE_COUNT; k++)
        evidence += exp(log_wealth[k]) / STAKE_COUNT;
    return evidence;
}

/* An average of e-processes is one. Student's decides clear cases from a few values, where a bet
 * can at most double; betting decides the noisy ones, where outliers blind Student's. */
static double evidence_against(const Game *game, double centre, double direction)
{
    const double student_share = 0.4, directions = 2;
    double distance = fmax(0, direction * (game->mean - centre));
    double signal = game->count * distance * distance;
    double explained = signal > 0 ? signal / (signal + game->squared_deviations) : 0;
    return student_share * student_evidence(explained, game->count) +
           (1 - student_share) / directions * betting_evidence(game, centre, direction);
}

/* How far from the estimate, against `direction`, centres start to be rejected. */
static double reach_of(const Game *game, double estimate, double direction, double least,
                       double alpha)
{
    double accepted = least, rejected = least;
    for (int i = 0; evidence_against(game, estimate - direction * rejected, direction) < 1 / alpha;
         i++) {
        if (i == MAX_DOUBLINGS)
            return INFINITY;
        accepted = rejected;
        rejected *= 2;
    }
    for (int i = 0; i < BET_BISECTIONS && accepted < rejected; i++) {
        double middle = (accepted + rejected) / 2;
        double evidence = evidence_against(game, estimate - direction * middle, direction);
        *(evidence < 1 / alpha ? &accepted : &rejected) = middle;
    }
    return rejected;
}

Interval sequence_centre(const double *values, size_t count, double alpha)
{
    if (count < 2)
        return (Interval){count ? values[0] : NAN, -INFINITY, INFINITY};
    double spread = robust_stddev_of(values, count);
    double estimate = huber_centre(values, count, spread);
    g_autofree Stance *stances = plan_stances(values, count);
    Game game = {values, stances, count, gsl_stats_mean(values, 1, count),
                 gsl_stats_tss(values, 1, count)};
    /* Values whose centre wanders get every centre rejected; that is no reason for certainty. */
    double least = fmax(2 * spread / sqrt(count), 1e-9);
    return (Interval){estimate, estimate - reach_of(&game, estimate, 1, least, alpha),
                      estimate + reach_of(&game, estimate, -1, least, alpha)};
}
