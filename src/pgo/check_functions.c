/* The causes that concern one function, tested in the order of get_coverage_counts() in
 * gcc/coverage.cc, and then the one that GCC does not test. */
#include "pgo/check.h"
#include "pgo/flow.h"

/* The counted functions whose idents the receiver does not have, under their other keys. */
typedef struct {
    GHashTable *by_name, *by_line_checksum, *by_graph_checksum;
} Strays;

static void strays_clear(Strays *strays)
{
    g_hash_table_unref(strays->by_name);
    g_hash_table_unref(strays->by_line_checksum);
    g_hash_table_unref(strays->by_graph_checksum);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Strays, strays_clear)

static const GcovFunction *find_original(const PgoObject *object, const GcovFunction *counted)
{
    const GcovFunction *original =
        object->sender_notes ? gcov_find(object->sender_notes->file, counted->ident) : NULL;
    return original && original->graph_checksum == counted->graph_checksum ? original : NULL;
}

static Strays find_strays(const PgoObject *object)
{
    Strays strays = {g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(NULL, NULL),
                     g_hash_table_new(NULL, NULL)};
    const GPtrArray *functions = object->counts->file->functions;
    for (guint i = 0; i < functions->len; i++) {
        GcovFunction *counted = functions->pdata[i];
        if (gcov_find(object->notes->file, counted->ident))
            continue;
        const GcovFunction *original = find_original(object, counted);
        if (original)
            g_hash_table_insert(strays.by_name, original->name, counted);
        else
            g_hash_table_add(strays.by_graph_checksum, GUINT_TO_POINTER(counted->graph_checksum));
        g_hash_table_insert(strays.by_line_checksum, GUINT_TO_POINTER(counted->line_checksum),
                            counted);
    }
    return strays;
}

static void add(PgoCheck *check, Misfit misfit, MisfitCause cause)
{
    misfit.cause = cause;
    g_array_append_val(check->misfits, misfit);
}

static void add_at_arc(PgoCheck *check, Misfit misfit, MisfitCause cause, const GcovFunction *graph,
                       const gint64 *flow, guint arc)
{
    misfit.arc = g_array_index(graph->arcs, Arc, arc);
    misfit.count = flow[arc];
    add(check, misfit, cause);
}

/* The real edge on which two flows through one graph differ most, or -1. */
static int widest_gap(const GcovFunction *graph, const gint64 *a, const gint64 *b)
{
    int widest = -1;
    guint64 most = 0;
    for (guint i = 0; i < graph->arcs->len; i++) {
        guint64 gap = (guint64)MAX(a[i], b[i]) - (guint64)MIN(a[i], b[i]);
        if (gap > most && !(g_array_index(graph->arcs, Arc, i).flags & ARC_FAKE)) {
            most = gap;
            widest = (int)i;
        }
    }
    return widest;
}

/* Compares the flow that GCC would read here with the one that the sender measured. */
static void compare_flows(PgoCheck *check, Misfit misfit, const gint64 *read, const gint64 *sent)
{
    const GcovFunction *graph = misfit.function;
    g_autofree gint64 *values = flow_recount(misfit.original, sent, graph);
    Counters recounted = {.count = flow_counted_arcs(graph), .values = values};
    g_autofree gint64 *truth = values ? flow_solve(graph, &recounted) : NULL;
    if (!truth) {
        add(check, misfit, MISFIT_CHANGED_FLOW);
        return;
    }
    int refused = flow_impossible_arc(graph, read);
    int arc = refused >= 0 ? refused : widest_gap(graph, read, truth);
    if (arc < 0)
        return;
    misfit.truth = truth[arc];
    misfit.repairable = true;
    add_at_arc(check, misfit, refused >= 0 ? MISFIT_EDGES_REFUSED : MISFIT_EDGES_SILENT, graph,
               read, arc);
}

static void check_flow(PgoCheck *check, Misfit misfit, const Counters *counters)
{
    g_autofree gint64 *read = flow_solve(misfit.function, counters);
    g_autofree gint64 *sent = misfit.original ? flow_solve(misfit.original, counters) : NULL;
    if (!counters || !read)
        return;
    if (!sent) {
        int arc = flow_impossible_arc(misfit.function, read);
        if (arc >= 0)
            add_at_arc(check, misfit, MISFIT_IMPOSSIBLE_FLOW, misfit.function, read, arc);
        check->unverified += counters->values != NULL;
        return;
    }
    int arc = flow_impossible_arc(misfit.original, sent);
    if (arc >= 0)
        add_at_arc(check, misfit, MISFIT_DAMAGED_COUNTS, misfit.original, sent, arc);
    else
        compare_flows(check, misfit, read, sent);
}

/* -fprofile-abs-path and -ffile-prefix-map put another path in the notes than in the checksum. */
static MisfitCause how_source_moved(const Misfit *misfit)
{
    const GcovFunction *function = misfit->function;
    if (misfit->original)
        return misfit->original->line != function->line ? MISFIT_LINES_SHIFTED
                                                        : MISFIT_PATH_RESPELLED;
    if (gcov_line_behind(function, function->line_checksum) != function->line)
        return MISFIT_SOURCE_MOVED;
    return gcov_line_behind(function, misfit->counted->line_checksum) ? MISFIT_LINES_SHIFTED
                                                                      : MISFIT_PATH_RESPELLED;
}

static void check_counted(PgoCheck *check, Misfit misfit)
{
    const GcovFunction *function = misfit.function, *counted = misfit.counted;
    const Counters *counters = gcov_counters(counted, GCOV_TAG_ARC_COUNTERS);
    misfit.original = find_original(misfit.object, counted);
    if (counted->graph_checksum != function->graph_checksum ||
        (counters ? counters->count : 0) != flow_counted_arcs(function)) {
        add(check, misfit, MISFIT_CHANGED_FLOW);
        return;
    }
    check_flow(check, misfit, counters);
    /* Without the sender's notes, making GCC accept the counts could put them on wrong edges. */
    misfit.repairable = misfit.original != NULL;
    if (counted->ident != function->ident)
        add(check, misfit, MISFIT_STATIC_RENAMED);
    else if (counted->line_checksum != function->line_checksum)
        add(check, misfit, how_source_moved(&misfit));
}

/* Where the sender's linker took a function from another object, so would the receiver's. */
static void check_uncounted(PgoCheck *check, Misfit misfit, const Strays *strays)
{
    const GcovEntry *sender_notes = misfit.object->sender_notes;
    if (sender_notes && gcov_find(sender_notes->file, misfit.function->ident) &&
        sender_notes->file->functions->len <= misfit.object->counts->file->listed)
        return;
    bool lookalike = g_hash_table_contains(strays->by_graph_checksum,
                                           GUINT_TO_POINTER(misfit.function->graph_checksum));
    add(check, misfit, lookalike ? MISFIT_STATIC_RENAMED : MISFIT_NO_FUNCTION);
}

void pgo_check_functions(PgoCheck *check, const PgoObject *object)
{
    g_auto(Strays) strays = find_strays(object);
    const GPtrArray *functions = object->notes->file->functions;
    for (guint i = 0; i < functions->len; i++) {
        const GcovFunction *function = functions->pdata[i];
        GcovFunction *counted = gcov_find(object->counts->file, function->ident);
        if (!counted)
            counted = g_hash_table_lookup(strays.by_name, function->name);
        if (!counted)
            counted = g_hash_table_lookup(strays.by_line_checksum,
                                          GUINT_TO_POINTER(function->line_checksum));
        Misfit misfit = {.object = object, .function = function, .counted = counted};
        if (counted)
            check_counted(check, misfit);
        else
            check_uncounted(check, misfit, &strays);
    }
}
