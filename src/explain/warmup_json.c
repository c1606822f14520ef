/* The document's `series`. */
#include "explain/warmup.h"

/* More would make the document take longer to build than the study itself. */
enum { MAX_EXPORTED_TIMES = 200000 };

static void set_course(json_object *entry, const Course *course)
{
    json_set_text(entry, "class", shape_name(course->shape));
    if (course->shape == SHAPE_UNSTEADY)
        json_object_object_add(entry, "steady_from", NULL);
    else
        json_set_integer(entry, "steady_from", course->steady_from);
    json_set_number(entry, "steady_time", course->level);
}

static void set_times(json_object *entry, const Curve *curve)
{
    json_object *all = json_ensure_array(entry, "times");
    for (guint p = 0; p < curve->laps->len; p++) {
        Times times = lap_times(curve->laps->pdata[p]);
        json_object_array_add(all, json_numbers(times.values, times.count));
    }
}

static guint64 count_times(const Warmup *warmup)
{
    guint64 count = 0;
    for (guint i = 0; i < warmup->curves->len; i++) {
        const Curve *curve = warmup->curves->pdata[i];
        for (guint p = 0; p < curve->laps->len; p++)
            count += lap_times(curve->laps->pdata[p]).count;
    }
    return count;
}

void document_series(Report *report, const Warmup *warmup)
{
    bool with_times = count_times(warmup) <= MAX_EXPORTED_TIMES;
    for (guint i = 0; i < warmup->curves->len; i++) {
        const Curve *curve = warmup->curves->pdata[i];
        const Steadiness *steadiness = curve->steadiness;
        json_object *entry = json_append_object(report->document, "series");
        json_set_text(entry, "name", curve->name);
        set_course(entry, &steadiness->side);
        if (steadiness->side.shape != SHAPE_UNSTEADY)
            json_set_number(entry, "steady_from_seconds",
                            curve_elapsed_s(curve, steadiness->side.steady_from));
        json_set_integer(entry, "iterations", curve_typical(curve).count);
        json_set_bool(entry, "levels_differ", steadiness->spread.apart);
        for (guint p = 0; p < curve->laps->len; p++) {
            json_object *process = json_append_object(entry, "processes");
            set_course(process, curve_course(curve, p));
            json_set_bool(process, "disturbed", curve_course(curve, p)->disturbed);
        }
        if (with_times)
            set_times(entry, curve);
    }
}

static void set_method(json_object *entry, const HotMethod *method)
{
    json_set_text(entry, "name", method->name);
    json_set_number(entry, "share", method->share);
    json_set_bool(entry, "reached_last_tier", hot_method_last_stint(method)->tier->last);
    for (guint i = 0; i < method->stints->len; i++) {
        const Stint *stint = &g_array_index(method->stints, Stint, i);
        json_object *tier = json_append_object(entry, "tiers");
        json_set_text(tier, "tier", stint->tier->name);
        json_set_integer(tier, "from", stint->from);
        json_set_integer(tier, "calls", stint->to - stint->from);
        json_set_number(tier, "seconds", stint->seconds);
        json_set_number(tier, "time", stint->per_call_s);
    }
    for (guint i = 0; i < method->events->len; i++) {
        const TierEvent *event = &g_array_index(method->events, TierEvent, i);
        json_object *compiled = json_append_object(entry, "events");
        json_set_text(compiled, "tier", event->code->tier->name);
        json_set_integer(compiled, "iteration", event->iteration);
    }
    json_set_number(entry, "compile_seconds", method->compile_s);
    json_set_number(entry, "estimated_saving_seconds", method->saved_s);
}

void document_hot_methods(Report *report, const Warmup *warmup)
{
    for (guint i = 0; i < warmup->curves->len; i++) {
        const Curve *curve = warmup->curves->pdata[i];
        json_object *entry = json_at(json_get(report->document, "series"), i);
        if (!curve->methods || !entry)
            continue;
        json_set_text(entry, "runtime", warmup->sides[curve->side].logged->runtime->name);
        json_ensure_array(entry, "methods");
        for (guint m = 0; m < curve->methods->len; m++)
            set_method(json_append_object(entry, "methods"), curve->methods->pdata[m]);
    }
}
