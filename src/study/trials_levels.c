/* Pairs give differences only. Weighted least squares over the graph that they form turns them
 * into levels (Jiang, Lim, Yao and Ye 2011, "Statistical ranking and combinatorial Hodge theory"),
 * so a question about two candidates can use pairs that were run for other reasons. */
#include "study/trials.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_matrix, gsl_matrix_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(gsl_vector, gsl_vector_free)

enum { UNLINKED = -2, ORIGIN = -1 };

/* Gives each node that pairs link to the origin a row of the equations, and returns how many. */
static int number_rows(const Trials *trials, int origin, int *rows)
{
    for (guint node = 0; node < trials->nodes; node++)
        rows[node] = (int)node == origin ? ORIGIN : UNLINKED;
    int count = 0;
    for (int known = -1; known != count;) {
        known = count;
        for (guint i = 0; i < trials->matches->len; i++) {
            const Match *match = trials->matches->pdata[i];
            int *before = &rows[match->before->node], *after = &rows[match->after->node];
            if (isfinite(match->effect.error) && (*before == UNLINKED) != (*after == UNLINKED))
                *(*before == UNLINKED ? before : after) = count++;
        }
    }
    return count;
}

static void add_equation(gsl_matrix *normal, gsl_vector *pull, int row, int other, double change,
                         double weight)
{
    if (row < 0)
        return;
    *gsl_matrix_ptr(normal, row, row) += weight;
    *gsl_vector_ptr(pull, row) += weight * change;
    if (other >= 0)
        *gsl_matrix_ptr(normal, row, other) -= weight;
}

static Effect *levels_by_node(const Trials *trials, const Candidate *origin)
{
    Effect *levels = g_new(Effect, trials->nodes + 1);
    g_autofree int *rows = g_new(int, trials->nodes + 1);
    int count = number_rows(trials, origin->node, rows);
    for (guint node = 0; node < trials->nodes; node++)
        levels[node] = (Effect){0, rows[node] == ORIGIN ? 0 : INFINITY};
    if (!count)
        return levels;
    g_autoptr(gsl_matrix) normal = gsl_matrix_calloc(count, count);
    g_autoptr(gsl_vector) pull = gsl_vector_calloc(count), solution = gsl_vector_alloc(count);
    for (guint i = 0; i < trials->matches->len; i++) {
        const Match *match = trials->matches->pdata[i];
        int before = rows[match->before->node], after = rows[match->after->node];
        double weight = pow(match->effect.error, -2);
        add_equation(normal, pull, after, before, match->effect.change, weight);
        add_equation(normal, pull, before, after, -match->effect.change, weight);
    }
    gsl_linalg_cholesky_decomp1(normal);
    gsl_linalg_cholesky_solve(normal, pull, solution);
    gsl_linalg_cholesky_invert(normal);
    for (guint node = 0; node < trials->nodes; node++)
        if (rows[node] >= 0)
            levels[node] = (Effect){gsl_vector_get(solution, rows[node]),
                                    sqrt(gsl_matrix_get(normal, rows[node], rows[node]))};
    return levels;
}

Effect *trials_levels(const Trials *trials, const GPtrArray *line, guint origin)
{
    g_autofree Effect *by_node = levels_by_node(trials, line->pdata[origin]);
    Effect *levels = g_new(Effect, line->len);
    for (guint i = 0; i < line->len; i++) {
        int node = ((const Candidate *)line->pdata[i])->node;
        levels[i] = node < 0 ? (Effect){0, INFINITY} : by_node[node];
    }
    return levels;
}

Effect trials_effect(const Trials *trials, const Candidate *before, const Candidate *after)
{
    if (before == after)
        return (Effect){0, 0};
    if (after->node < 0)
        return (Effect){0, INFINITY};
    g_autofree Effect *levels = levels_by_node(trials, before);
    return levels[after->node];
}
