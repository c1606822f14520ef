#include "study/hot_methods.h"

#include "profile/recording.h"
#include <math.h>

enum { MAX_METHODS = 4, MIN_SAMPLES = 3, LONG_STINT = 10 };
#define MIN_SHARE 0.1
#define PROMOTION_WAIT_S 1.0

/* A sample that fell inside an iteration. */
typedef struct {
    const JitCode *code; /* or NULL */
    guint32 tid;
    guint iteration;
} Sighting;

typedef enum { PART_ALL, PART_EARLY, PART_LATE, PART_COUNT } Part;

typedef struct {
    const JitCode *code;
    guint samples[PART_COUNT];
} Tally;

typedef struct {
    const LoggedRun *run;
    const Curve *curve;
    const Lap *lap;
    GArray *sightings;
    GHashTable *workers; /* the threads seen in compiled code */
} Join;

static const Iteration *iteration_at(const Join *join, guint index)
{
    return &g_array_index(join->lap->details, Iteration, index);
}

/* The first iteration that ended at that time or later; their count if none did. */
static guint iteration_by(const Join *join, guint64 time_ns)
{
    guint low = 0;
    for (guint high = join->lap->details->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (iteration_at(join, middle)->end_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The part of an iteration that was still to come at that time; over 1 if it had not begun. */
static double part_left(const Iteration *iteration, guint64 time_ns)
{
    return (iteration->end_ns - time_ns) * 1e-9 / iteration->span_s;
}

/* Early tiers do most of their work in the runtime's stubs, which are no methods. A sample in one
 * goes to the method that its thread was last seen in, unless the stub is the interpreter. */
static const JitCode *method_behind(const JitCode *code, guint32 tid, GHashTable *last_seen)
{
    if (code && code->is_method)
        g_hash_table_insert(last_seen, GUINT_TO_POINTER(tid), (void *)code);
    else if (!code || strstr(code->symbol, "Interpreter") ||
             strstr(code->symbol, "BytecodeHandler"))
        return NULL;
    return g_hash_table_lookup(last_seen, GUINT_TO_POINTER(tid));
}

static void collect_sightings(Join *join)
{
    g_autoptr(GHashTable) last_seen = g_hash_table_new(NULL, NULL);
    const GArray *hits = join->run->hits;
    for (guint i = 0; i < hits->len; i++) {
        const Hit *hit = &g_array_index(hits, Hit, i);
        guint index = iteration_by(join, hit->time_ns);
        if (index == join->lap->details->len ||
            part_left(iteration_at(join, index), hit->time_ns) > 1)
            continue;
        const JitCode *code = jit_log_find(join->run->log, hit->pid, hit->ip, hit->time_ns);
        Sighting sighting = {method_behind(code, hit->tid, last_seen), hit->tid, index};
        g_array_append_val(join->sightings, sighting);
        if (code)
            g_hash_table_add(join->workers, GUINT_TO_POINTER(hit->tid));
    }
}

static void tally_add(Tally *tally, const Join *join, guint iteration)
{
    tally->samples[PART_ALL]++;
    tally->samples[PART_EARLY] += iteration < join->curve->steadiness->side.steady_from;
    tally->samples[PART_LATE] += 4 * (guint64)iteration >= 3 * (guint64)join->lap->details->len;
}

/* A Tally for each identity. `total` counts all samples of the working threads. */
static GHashTable *tally_methods(const Join *join, Tally *total)
{
    GHashTable *tallies = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < join->sightings->len; i++) {
        const Sighting *seen = &g_array_index(join->sightings, Sighting, i);
        if (g_hash_table_contains(join->workers, GUINT_TO_POINTER(seen->tid)))
            tally_add(total, join, seen->iteration);
        if (!seen->code)
            continue;
        Tally *tally = g_hash_table_lookup(tallies, seen->code->identity);
        if (!tally) {
            tally = g_memdup2(&(Tally){seen->code}, sizeof(Tally));
            g_hash_table_insert(tallies, seen->code->identity, tally);
        }
        tally_add(tally, join, seen->iteration);
    }
    return tallies;
}

static const TierEvent *event_at(const HotMethod *method, guint index)
{
    return &g_array_index(method->events, TierEvent, index);
}

static int by_time(const void *a, const void *b)
{
    guint64 left = ((const TierEvent *)a)->code->ready_ns;
    guint64 right = ((const TierEvent *)b)->code->ready_ns;
    return (left > right) - (left < right);
}

static void collect_events(const Join *join, HotMethod *method, guint32 pid)
{
    const GPtrArray *codes = join->run->log->codes;
    for (guint i = 0; i < codes->len; i++) {
        const JitCode *code = codes->pdata[i];
        if (!code->tier || code->pid != pid || !g_str_equal(code->identity, method->identity))
            continue;
        TierEvent event = {code, iteration_by(join, code->ready_ns)};
        event.before_all =
            event.iteration == 0 && part_left(iteration_at(join, 0), code->ready_ns) > 1;
        g_array_append_val(method->events, event);
    }
    g_array_sort(method->events, by_time);
}

/* The first iteration that ran mostly after that time. */
static guint first_iteration_after(const Join *join, guint64 time_ns)
{
    guint index = iteration_by(join, time_ns);
    return index +
           (index < join->lap->details->len && part_left(iteration_at(join, index), time_ns) < 0.5);
}

/* What an iteration ran: the code most seen in [from, to). Where samples do not tell the tier,
 * it is the highest that was ready and still valid. */
static const JitCode *code_in_use(const Join *join, const HotMethod *method, guint from, guint to)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const JitCode *best = NULL;
    guint most = 0;
    for (guint i = 0; i < join->sightings->len; i++) {
        const Sighting *seen = &g_array_index(join->sightings, Sighting, i);
        if (seen->iteration < from || seen->iteration >= to || !seen->code || !seen->code->tier ||
            !g_str_equal(seen->code->identity, method->identity))
            continue;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, seen->code)) + 1;
        g_hash_table_insert(counts, (void *)seen->code, GUINT_TO_POINTER(count));
        best = count > most ? seen->code : best;
        most = MAX(most, count);
    }
    for (guint i = 0; most == 0 && i < method->events->len; i++) {
        const JitCode *code = event_at(method, i)->code;
        bool valid = first_iteration_after(join, code->ready_ns) <= from &&
                     (!code->retired_ns || first_iteration_after(join, code->retired_ns) > from);
        if (valid && (!best || code->tier->rank >= best->tier->rank))
            best = code;
    }
    return best;
}

static void add_stint(const Join *join, HotMethod *method, guint from, guint to)
{
    const JitTier *initial = join->run->runtime->initial;
    const JitCode *code = code_in_use(join, method, from, to);
    /* Samples cannot show an interpreter, so it is what ran until the first code was ready. */
    if (first_iteration_after(join, event_at(method, 0)->code->ready_ns) > from && initial)
        code = NULL;
    else if (!code && !initial)
        code = event_at(method, 0)->code;
    Stint stint = {code ? code->tier : initial, code, from, to};
    Stint *last = method->stints->len ? (Stint *)hot_method_last_stint(method) : NULL;
    if (!last || last->tier != stint.tier) {
        g_array_append_val(method->stints, stint);
        return;
    }
    last->code = to - from > last->to - last->from ? code : last->code;
    last->to = to;
}

/* Cuts the iterations wherever the method was compiled or thrown away. */
static void find_stints(const Join *join, HotMethod *method)
{
    guint count = join->lap->details->len;
    g_autofree bool *cuts = g_new0(bool, count + 1);
    for (guint i = 0; i < method->events->len; i++) {
        const JitCode *code = event_at(method, i)->code;
        cuts[first_iteration_after(join, code->ready_ns)] = true;
        cuts[first_iteration_after(join, code->retired_ns)] = true;
    }
    for (guint from = 0, to = 1; to <= count; to++) {
        if (to < count && !cuts[to])
            continue;
        add_stint(join, method, from, to);
        from = to;
    }
}

/* The timed runs say best how fast a long stint was. A short one lies elsewhere in each of them. */
static void time_stints(const Join *join, HotMethod *method)
{
    for (guint i = 0; i < method->stints->len; i++) {
        Stint *stint = &g_array_index(method->stints, Stint, i);
        Times times = times_slice(curve_typical(join->curve), stint->from, stint->to);
        if (times.count < LONG_STINT)
            times = times_slice(lap_times(join->lap), stint->from, stint->to);
        stint->per_call_s = times_median(times);
        stint->seconds = times_sum(times) / times.count * (stint->to - stint->from);
    }
}

/* Jitdumps only say when code was ready. Its cost is then the time of the background threads
 * since the previous compilation, in that tier or of that method; at least one sample's worth. */
static double compile_cost_s(const Join *join, const JitCode *code)
{
    const GPtrArray *codes = join->run->log->codes;
    if (code->compile_s > 0)
        return code->compile_s;
    guint64 since_ns = 0;
    for (guint i = 0; i < codes->len; i++) {
        const JitCode *other = codes->pdata[i];
        if (other->pid == code->pid && other->ready_ns < code->ready_ns &&
            (other->tier == code->tier || g_str_equal(other->identity, code->identity)))
            since_ns = MAX(since_ns, other->ready_ns);
    }
    double cost = 0, least = 0;
    for (guint i = 0; i < join->run->hits->len; i++) {
        const Hit *hit = &g_array_index(join->run->hits, Hit, i);
        least = hit->seconds;
        if (hit->pid == code->pid && hit->time_ns > since_ns && hit->time_ns <= code->ready_ns &&
            !g_hash_table_contains(join->workers, GUINT_TO_POINTER(hit->tid)))
            cost += hit->seconds;
    }
    return fmax(cost, least);
}

/* The break-even rule of Karlin et al., "Competitive snoopy caching" (1988): compile once the
 * method has run for as long as compiling takes. The calls that start after that compilation
 * would have run at the steady time. */
static void estimate_promotion(const Join *join, HotMethod *method)
{
    const Stint *last = hot_method_last_stint(method);
    method->compile_s = method->saved_s = NAN;
    if (!last->tier->last || last->from == 0 || join->run->runtime->kind == RUNTIME_JULIA)
        return;
    method->compile_s = compile_cost_s(join, last->code);
    Times typical = curve_typical(join->curve);
    guint steady_from = join->curve->steadiness->side.steady_from, ready = 0;
    double share = method->early_share, ready_s = method->compile_s / share + method->compile_s;
    for (double elapsed_s = 0; ready < steady_from && elapsed_s < ready_s; ready++)
        elapsed_s += typical.values[ready];
    method->saved_s = fmax(0, share * curve_excess_s(join->curve, ready, steady_from));
}

/* A method may stay below its last tier for good: an option forbids more, or it is the loop around
 * the iterations and is never called again. That is believed once its promotion is overdue. */
static guint expect_promotion(const Join *join, const HotMethod *method)
{
    const Stint *last = hot_method_last_stint(method);
    guint calls = last->to - last->from, least = join->run->runtime->promotion_calls;
    double waited_s = 0;
    for (guint i = last->from; i < last->to; i++)
        waited_s += iteration_at(join, i)->span_s;
    if (last->tier->last || (waited_s >= PROMOTION_WAIT_S && calls >= least))
        return 0;
    return last->from + fmin(1e9, 2 * fmax(least, calls * PROMOTION_WAIT_S / waited_s));
}

static void hot_method_free(void *data)
{
    HotMethod *method = data;
    g_array_unref(method->events);
    g_array_unref(method->stints);
    g_free(method);
}

/* NULL for a method that is not hot in any part, or has no dated compilation. */
static HotMethod *hot_method_new(const Join *join, const Tally *tally, const Tally *total)
{
    double shares[PART_COUNT];
    bool hot = false;
    for (Part part = 0; part < PART_COUNT; part++) {
        shares[part] = (double)tally->samples[part] / MAX(total->samples[part], 1);
        hot |= shares[part] >= MIN_SHARE && tally->samples[part] >= MIN_SAMPLES;
    }
    if (!hot)
        return NULL;
    HotMethod *method = g_new(HotMethod, 1);
    *method = (HotMethod){tally->code->method,
                          tally->code->identity,
                          shares[PART_ALL],
                          shares[PART_EARLY],
                          shares[PART_LATE],
                          g_array_new(false, false, sizeof(TierEvent)),
                          g_array_new(false, false, sizeof(Stint))};
    collect_events(join, method, tally->code->pid);
    if (method->events->len == 0 || event_at(method, 0)->code->ready_ns == 0) {
        hot_method_free(method);
        return NULL;
    }
    find_stints(join, method);
    time_stints(join, method);
    estimate_promotion(join, method);
    method->promotion_by = expect_promotion(join, method);
    return method;
}

static int hottest_first(const void *a, const void *b)
{
    const HotMethod *left = *(HotMethod *const *)a, *right = *(HotMethod *const *)b;
    return (left->share < right->share) - (left->share > right->share);
}

GPtrArray *hot_methods_find(const LoggedRun *run, const Curve *curve)
{
    GPtrArray *methods = g_ptr_array_new_with_free_func(hot_method_free);
    g_autoptr(GArray) sightings = g_array_new(false, false, sizeof(Sighting));
    g_autoptr(GHashTable) workers = g_hash_table_new(NULL, NULL);
    Join join = {run, curve, logged_run_lap(run, curve->label), sightings, workers};
    if (!join.lap)
        return methods;
    collect_sightings(&join);
    Tally total = {0};
    g_autoptr(GHashTable) tallies = tally_methods(&join, &total);
    g_autoptr(GList) all = g_hash_table_get_values(tallies);
    for (const GList *item = all; item; item = item->next) {
        HotMethod *method = hot_method_new(&join, item->data, &total);
        if (method)
            g_ptr_array_add(methods, method);
    }
    g_ptr_array_sort(methods, hottest_first);
    g_ptr_array_set_size(methods, MIN(methods->len, MAX_METHODS));
    return methods;
}

const Stint *hot_method_last_stint(const HotMethod *method)
{
    return &g_array_index(method->stints, Stint, method->stints->len - 1);
}

static const HotMethod *hottest_in(const Curve *curve, Part part)
{
    const HotMethod *best = NULL;
    double most = -1;
    for (guint i = 0; curve->methods && i < curve->methods->len; i++) {
        const HotMethod *method = curve->methods->pdata[i];
        double share = part == PART_EARLY ? method->early_share : method->late_share;
        best = share > most ? method : best;
        most = fmax(most, share);
    }
    return part == PART_LATE && most < MIN_SHARE ? NULL : best;
}

const HotMethod *curve_early_method(const Curve *curve)
{
    return hottest_in(curve, PART_EARLY);
}

const HotMethod *curve_late_method(const Curve *curve)
{
    return hottest_in(curve, PART_LATE);
}
