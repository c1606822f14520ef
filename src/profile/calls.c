#include "profile/calls.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

typedef struct {
    const Matching *matching;
    const bool *wanted;
    bool kernel;
    double
        *seconds; /* for each Routine, the wanted time that it is the nearest changed caller of */
    double total_s;
} CallerSearch;

static void credit_callers(CallerSearch *search, const Call *call, const Routine *changed_above)
{
    const Routine *routine = call->site ? matching_routine(search->matching, call->site) : NULL;
    if (routine && search->wanted[routine->index]) {
        double seconds = search->kernel ? call->kernel_s : call->user_s;
        search->total_s += seconds;
        if (changed_above)
            search->seconds[changed_above->index] += seconds;
    }
    /* One that is on both sides can be shown, and is what calls any that were added. */
    if (routine && routine->state == CODE_CHANGED)
        changed_above = routine;
    for (guint i = 0; i < call->callees->len; i++)
        credit_callers(search, call->callees->pdata[i], changed_above);
}

static const Routine *find_caller(const Matching *matching, const bool *wanted, bool kernel,
                                  double added_s)
{
    guint count = matching->routines->len;
    CallerSearch searches[2];
    for (guint side = 0; side < 2; side++) {
        searches[side] = (CallerSearch){matching, wanted, kernel, g_new0(double, count)};
        credit_callers(&searches[side], matching->tallies[side]->whole, NULL);
        credit_callers(&searches[side], matching->tallies[side]->cut, NULL);
    }
    const CallerSearch *slower = &searches[added_s > 0];
    const Routine *best = NULL;
    double best_score = 0.5;
    for (guint i = 0; i < count && slower->total_s > 0; i++) {
        double gained = (searches[1].seconds[i] - searches[0].seconds[i]) / added_s;
        double score = slower->seconds[i] / slower->total_s + CLAMP(gained, 0, 1);
        if (score > best_score) {
            best = matching->routines->pdata[i];
            best_score = score;
        }
    }
    g_free(searches[0].seconds);
    g_free(searches[1].seconds);
    return best;
}

const Routine *calls_changed_caller(const Matching *matching, const bool *wanted, double added_s)
{
    return find_caller(matching, wanted, false, added_s);
}

const Routine *calls_kernel_caller(const Matching *matching, const Routine *entry, double added_s)
{
    g_autofree bool *wanted = g_new0(bool, matching->routines->len);
    wanted[entry->index] = true;
    return find_caller(matching, wanted, true, added_s);
}

/* A call of the function in question, followed outwards. Its time counts against it on one side. */
typedef struct {
    const Call *call;
    double seconds;
} Trail;

static void start_trails(GArray *trails, const Call *call, const Site *site, double sign)
{
    Trail trail = {call, sign * call->user_s};
    if (call->site == site)
        g_array_append_val(trails, trail);
    for (guint i = 0; i < call->callees->len; i++)
        start_trails(trails, call->callees->pdata[i], site, sign);
}

/* Moves the Trails out by one call, and keeps those through the caller that has most time. */
static const Routine *follow_trails(const Matching *matching, GArray *trails, double least_s)
{
    g_autofree double *seconds = g_new0(double, matching->routines->len);
    for (guint i = 0; i < trails->len; i++) {
        Trail *trail = &g_array_index(trails, Trail, i);
        trail->call = trail->call->caller;
        if (trail->call->site)
            seconds[matching_routine(matching, trail->call->site)->index] += trail->seconds;
    }
    guint best = (guint)gsl_stats_max_index(seconds, 1, matching->routines->len);
    const Routine *caller = matching->routines->pdata[best];
    for (guint i = trails->len; i-- > 0;)
        if (matching_routine(matching, g_array_index(trails, Trail, i).call->site) != caller)
            g_array_remove_index_fast(trails, i);
    return seconds[best] > least_s ? caller : NULL;
}

GPtrArray *calls_main_path(const Matching *matching, const Routine *routine, bool gains)
{
    enum { LONGEST_PATH = 4 };
    g_autoptr(GArray) trails = g_array_new(false, false, sizeof(Trail));
    for (guint side = 0; side < 2; side++) {
        const Tally *tally = matching->tallies[side];
        double sign = side == gains ? 1 : -1;
        if (routine->sites[side]) {
            start_trails(trails, tally->whole, routine->sites[side], sign);
            start_trails(trails, tally->cut, routine->sites[side], sign);
        }
    }
    double half_s = fabs(routine_gain(routine)) / 2;
    GPtrArray *path = g_ptr_array_new();
    for (const Routine *caller;
         path->len < LONGEST_PATH && (caller = follow_trails(matching, trails, half_s));) {
        g_ptr_array_add(path, (gpointer)caller);
        if (g_str_equal(caller->name, "main"))
            break;
    }
    return path;
}

/* How many levels of calls inlining is taken to fold into one function. */
enum { INLINING_DEPTH = 4 };

/* A callee's own time beneath one caller, on each side. */
typedef struct {
    guint64 key;
    guint caller, callee;
    double seconds[2];
} Edge;

static Edge *edge_between(GHashTable *edges, guint caller, guint callee)
{
    guint64 key = (guint64)caller << 32 | callee;
    Edge *edge = g_hash_table_lookup(edges, &key);
    if (!edge) {
        edge = g_new(Edge, 1);
        *edge = (Edge){key, caller, callee};
        g_hash_table_insert(edges, &edge->key, edge);
    }
    return edge;
}

static void add_edges(const Matching *matching, GHashTable *edges, guint side, guint caller,
                      const Call *call, int depth)
{
    for (guint i = 0; depth < INLINING_DEPTH && i < call->callees->len; i++) {
        const Call *callee = call->callees->pdata[i];
        const Routine *routine = matching_routine(matching, callee->site);
        if (routine->index != caller)
            edge_between(edges, caller, routine->index)->seconds[side] += callee->user_s;
        /* A callee that stands on both sides answers for its own callees. */
        if (!routine->sites[!side] || routine->state != CODE_CHANGED)
            add_edges(matching, edges, side, caller, callee, depth + 1);
    }
}

static void collect_edges(const Matching *matching, GHashTable *edges, guint side, const Call *call)
{
    const Routine *routine = call->site ? matching_routine(matching, call->site) : NULL;
    if (routine && (routine->state == CODE_CHANGED || routine->state == CODE_JIT))
        add_edges(matching, edges, side, routine->index, call, 0);
    for (guint i = 0; i < call->callees->len; i++)
        collect_edges(matching, edges, side, call->callees->pdata[i]);
}

/* Whether the call exists on one side only, and accounts for much of the callee's change. */
static bool is_one_sided(const Matching *matching, const Edge *edge)
{
    double most = MAX(edge->seconds[0], edge->seconds[1]);
    double least = MIN(edge->seconds[0], edge->seconds[1]);
    double change = routine_gain(matching->routines->pdata[edge->callee]);
    return least < 0.05 * most && (edge->seconds[1] > edge->seconds[0]) == (change > 0) &&
           most > 0.1 * fabs(change);
}

static guint leader_of(guint *leaders, guint index)
{
    while (leaders[index] != index)
        index = leaders[index] = leaders[leaders[index]];
    return index;
}

/* Joins every changed caller to its one-sided callees, leaving out those too small to matter. */
static void join_one_sided(const Matching *matching, guint *leaders)
{
    g_autoptr(GHashTable) edges = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    double total_s = 0;
    for (guint side = 0; side < 2; side++) {
        const Tally *tally = matching->tallies[side];
        collect_edges(matching, edges, side, tally->whole);
        collect_edges(matching, edges, side, tally->cut);
        total_s += tally->whole->seconds + tally->cut->seconds;
    }
    GHashTableIter each;
    Edge *edge;
    g_hash_table_iter_init(&each, edges);
    while (g_hash_table_iter_next(&each, NULL, (gpointer *)&edge))
        if (edge->seconds[0] + edge->seconds[1] > 0.002 * total_s && is_one_sided(matching, edge))
            leaders[leader_of(leaders, edge->callee)] = leader_of(leaders, edge->caller);
}

guint *calls_group_moved_time(const Matching *matching)
{
    guint count = matching->routines->len;
    guint *leaders = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        leaders[i] = i;
    join_one_sided(matching, leaders);

    g_autofree double *gained = g_new0(double, count), *lost = g_new0(double, count);
    for (guint i = 0; i < count; i++) {
        double change = routine_gain(matching->routines->pdata[i]);
        leaders[i] = leader_of(leaders, i);
        (change > 0 ? gained : lost)[leaders[i]] += fabs(change);
    }
    /* Where little cancels, a new callee is simply new work, and keeps its own name. */
    for (guint i = 0; i < count; i++) {
        guint group = leaders[i];
        if (MIN(gained[group], lost[group]) < 0.2 * MAX(gained[group], lost[group]))
            leaders[i] = i;
    }
    return leaders;
}
