#include "explain/flame.h"

typedef struct {
    const Matching *matching;
    guint side;
    double scale;
} Painter;

static void add_call(const Painter *painter, Flame *frame, const Call *call)
{
    frame->seconds[painter->side] += call->seconds * painter->scale;
    if (call->kernel_s > 0)
        flame_child(frame, "[kernel]")->seconds[painter->side] += call->kernel_s * painter->scale;
    for (guint i = 0; i < call->callees->len; i++) {
        const Call *callee = call->callees->pdata[i];
        const char *name = matching_routine(painter->matching, callee->site)->name;
        add_call(painter, flame_child(frame, name), callee);
    }
}

/* Frames too thin to see would be most of the page. */
static void prune(Flame *frame, double thinnest_s)
{
    for (guint i = frame->children->len; i-- > 0;) {
        Flame *child = frame->children->pdata[i];
        if (child->seconds[0] + child->seconds[1] < thinnest_s)
            g_ptr_array_remove_index(frame->children, i);
        else
            prune(child, thinnest_s);
    }
}

void explain_flame(Report *report, const Matching *matching, double scale)
{
    Flame *root = report_flame(report);
    for (guint side = 0; side < 2; side++) {
        const Tally *tally = matching->tallies[side];
        Painter painter = {matching, side, scale / tally->runs};
        add_call(&painter, root, tally->whole);
        root->seconds[side] += tally->cut->seconds * painter.scale;
        add_call(&painter, flame_child(root, "[callers unknown]"), tally->cut);
    }
    prune(root, MAX(0.001 * (root->seconds[0] + root->seconds[1]), G_MINDOUBLE));
}
