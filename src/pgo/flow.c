#include "pgo/flow.h"

/* Sums are unsigned, so that absurd counts wrap round instead of overflowing. */
typedef struct {
    guint64 surplus;      /* known inflow less known outflow */
    guint32 unknown;      /* how many of its arcs are unsolved */
    guint32 unknown_arcs; /* the XOR of their indices: the index itself once one is left */
} Balance;

static const Arc *arc_at(const GcovFunction *graph, guint index)
{
    return &g_array_index(graph->arcs, Arc, index);
}

static bool is_counted(const Arc *arc)
{
    return !(arc->flags & ARC_ON_TREE);
}

guint32 flow_counted_arcs(const GcovFunction *graph)
{
    guint32 count = 0;
    for (guint i = 0; i < graph->arcs->len; i++)
        count += is_counted(arc_at(graph, i));
    return count;
}

static void book_count(Balance *blocks, const Arc *arc, guint64 count)
{
    blocks[arc->from].surplus -= count;
    blocks[arc->to].surplus += count;
}

static void book_unknown(Balance *blocks, const Arc *arc, guint32 index, int change)
{
    blocks[arc->from].unknown += change;
    blocks[arc->from].unknown_arcs ^= index;
    blocks[arc->to].unknown += change;
    blocks[arc->to].unknown_arcs ^= index;
}

/* Solves the tree from a leaf inwards, for as long as that makes new leaves. The entry and the
 * exit are its root. Returns how many arcs it solved. */
static guint solve_from(const GcovFunction *graph, Balance *blocks, guint32 block, gint64 *flow)
{
    guint solved = 0;
    for (; block > BLOCK_EXIT && blocks[block].unknown == 1; solved++) {
        guint32 index = blocks[block].unknown_arcs;
        const Arc *arc = arc_at(graph, index);
        guint64 count = arc->from == block ? blocks[block].surplus : -blocks[block].surplus;
        flow[index] = (gint64)count;
        book_count(blocks, arc, count);
        book_unknown(blocks, arc, index, -1);
        block = arc->from == block ? arc->to : arc->from;
    }
    return solved;
}

gint64 *flow_solve(const GcovFunction *graph, const Counters *counters)
{
    if (!counters || counters->count != flow_counted_arcs(graph))
        return NULL;
    g_autofree Balance *blocks = g_new0(Balance, graph->blocks);
    g_autofree gint64 *flow = g_new0(gint64, graph->arcs->len + 1);
    guint solved = 0;
    for (guint i = 0; i < graph->arcs->len; i++) {
        if (is_counted(arc_at(graph, i))) {
            flow[i] = counters->values ? counters->values[solved] : 0;
            book_count(blocks, arc_at(graph, i), flow[i]);
            solved++;
        } else {
            book_unknown(blocks, arc_at(graph, i), i, 1);
        }
    }
    for (guint32 block = 0; block < graph->blocks; block++)
        solved += solve_from(graph, blocks, block, flow);
    return solved == graph->arcs->len ? g_steal_pointer(&flow) : NULL;
}

/* As is_inconsistent() in gcc/profile.cc. A call such as fork() returns more often than it is
 * made, so the fake arc from a call to the exit may be negative. */
int flow_impossible_arc(const GcovFunction *graph, const gint64 *flow)
{
    for (guint i = 0; i < graph->arcs->len; i++) {
        const Arc *arc = arc_at(graph, i);
        if (flow[i] < 0 && !(arc->flags & ARC_FAKE && arc->from != BLOCK_ENTRY))
            return (int)i;
    }
    return -1;
}

/* Fake arcs are left out of the notes when they miss the tree, so they may differ. */
static guint next_real_arc(const GcovFunction *graph, guint index)
{
    while (index < graph->arcs->len && arc_at(graph, index)->flags & ARC_FAKE)
        index++;
    return index;
}

gint64 *flow_recount(const GcovFunction *graph, const gint64 *flow, const GcovFunction *target)
{
    g_autofree gint64 *counters = g_new0(gint64, target->arcs->len + 1);
    guint i = next_real_arc(graph, 0), j = next_real_arc(target, 0), count = 0;
    for (; i < graph->arcs->len && j < target->arcs->len;
         i = next_real_arc(graph, i + 1), j = next_real_arc(target, j + 1)) {
        const Arc *arc = arc_at(graph, i), *twin = arc_at(target, j);
        if (arc->from != twin->from || arc->to != twin->to)
            return NULL;
        if (is_counted(twin))
            counters[count++] = flow[i];
    }
    bool same = i == graph->arcs->len && j == target->arcs->len &&
                graph->blocks == target->blocks && count == flow_counted_arcs(target);
    return same ? g_steal_pointer(&counters) : NULL;
}
