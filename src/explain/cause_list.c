#include "explain/cause_list.h"

#include "explain/verdict.h"
#include <math.h>

typedef struct {
    CauseKind kind;
    const char *subject, *tier;
    double share;
    const Cause *cause; /* the profile's, or NULL */
    bool suspected;     /* the kind has not been tested */
} Entry;

static Entry *entry_at(const GArray *entries, guint index)
{
    return &g_array_index(entries, Entry, index);
}

static double total_share(const GArray *entries)
{
    double total = 0;
    for (guint i = 0; i < entries->len; i++)
        total += entry_at(entries, i)->share;
    return total;
}

static void add_profile(GArray *entries, const CauseStudy *study)
{
    for (guint i = 0; i < study->causes->len; i++) {
        const Cause *cause = study->causes->pdata[i];
        const Routine *subject = cause->routine ? cause->routine : cause->caller;
        Entry entry = {cause->kind, subject ? subject->name : NULL, NULL, cause->share, cause};
        entry.suspected = cause->kind == CAUSE_LAYOUT || cause->kind == CAUSE_PLACEMENT;
        if (cause->reason == REASON_EARLY_TIER)
            entry.tier = cause->routine->sites[cause->added.estimate > 0]->early_tier->name;
        if (cause->kind != CAUSE_UNKNOWN)
            g_array_append_val(entries, entry);
    }
}

/* Makes room for a cause that a study has shown. The entries of its kind saw the same time. */
static void make_room(GArray *entries, CauseKind kind, double share)
{
    for (guint i = entries->len; i-- > 0;)
        if (entry_at(entries, i)->kind == kind)
            g_array_remove_index(entries, i);
    double room = 1 - share, total = total_share(entries);
    for (guint i = entries->len; total > room && i-- > 0;) {
        entry_at(entries, i)->share *= room / total;
        if (fabs(entry_at(entries, i)->share) < smallest_cause_share)
            g_array_remove_index(entries, i);
    }
}

/* The function that gained most time without changing; else the one that gained most at all. */
static const char *layout_subject(const GArray *entries)
{
    const char *subject = NULL;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entry_at(entries, i);
        const Routine *routine = entry->cause ? entry->cause->routine : NULL;
        if (routine && entry->share > 0 && routine->state == CODE_MOVED)
            return routine->name;
        if (routine && entry->share > 0.5)
            subject = routine->name;
    }
    return subject;
}

static void add_layouts(GArray *entries, const Findings *findings)
{
    Entry layout = {CAUSE_LAYOUT, layout_subject(entries), .share = MIN(findings->layout_share, 1)};
    /* What survives in every layout was not layout, whatever moved. */
    for (guint i = 0; findings->code_share > 0 && i < entries->len; i++) {
        Entry *entry = entry_at(entries, i);
        if (entry->kind == CAUSE_LAYOUT) {
            entry->kind = CAUSE_CODE;
            entry->suspected = false;
        }
    }
    if (layout.share > 0) {
        make_room(entries, CAUSE_LAYOUT, layout.share);
        g_array_append_val(entries, layout);
    }
    double unnamed = MIN(1, findings->code_share + layout.share) - total_share(entries);
    Entry code = {CAUSE_CODE, .share = unnamed};
    if (findings->code_share > 0 && unnamed >= smallest_cause_share)
        g_array_append_val(entries, code);
}

static void document_details(json_object *json, const Entry *entry)
{
    const Cause *cause = entry->cause;
    if (entry->tier)
        json_set_text(json, "tier", entry->tier);
    if (entry->suspected)
        json_set_bool(json, "suspected", true);
    if (!cause)
        return;
    json_set_number(json, "seconds", cause->added.estimate);
    json_set_number(json, "low", cause->added.low);
    json_set_number(json, "high", cause->added.high);
    if (cause->reason != REASON_NONE)
        json_set_text(json, "reason", reason_name(cause->reason));
    if (cause->routine && cause->routine->image)
        json_set_text(json, "file", image_name(cause->routine->image));
    if (cause->caller)
        json_set_text(json, "caller", cause->caller->name);
    for (guint i = 0; i < cause->partners->len; i++)
        json_object_array_add(json_ensure_array(json, "with"),
                              json_text(((const Routine *)cause->partners->pdata[i])->name));
}

void document_causes(Report *report, const Findings *findings)
{
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    if (findings->profile)
        add_profile(entries, findings->profile);
    add_layouts(entries, findings);
    if (findings->warmup_share > 0)
        make_room(entries, CAUSE_WARMUP, findings->warmup_share);
    Entry unknown = {CAUSE_UNKNOWN, .share = 1 - findings->warmup_share - total_share(entries)};
    if (fabs(unknown.share) > 1e-9)
        g_array_append_val(entries, unknown);

    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entry_at(entries, i);
        document_details(
            document_add_cause(report, cause_kind_name(entry->kind), entry->subject, entry->share),
            entry);
    }
}
