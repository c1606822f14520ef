#include "binary/loops.h"
#include "explain/causes.h"

static const Routine *first_moved(const CauseStudy *study)
{
    for (guint i = 0; i < study->causes->len; i++) {
        const Cause *cause = study->causes->pdata[i];
        if (cause->share > 0 && cause->routine && cause->routine->state == CODE_MOVED &&
            cause->kind != CAUSE_KERNEL)
            return cause->routine;
    }
    return NULL;
}

static double seconds_in(const Site *site, const Loop *loop)
{
    double seconds = 0;
    for (guint i = 0; i < site->spots->len; i++) {
        const Spot *spot = &g_array_index(site->spots, Spot, i);
        seconds += spot->address - loop->address < loop->size ? spot->seconds : 0;
    }
    return seconds;
}

/* Both sides' copies of the innermost loop that has most of the function's time, if one has. */
static bool find_hot_loop(const Routine *routine, Loop hot[2])
{
    g_autoptr(GArray) before = function_loops(routine->pair->sides[0]);
    g_autoptr(GArray) after = function_loops(routine->pair->sides[1]);
    const Site *site = routine_site(routine);
    for (guint i = 0; i < MIN(before->len, after->len); i++) {
        hot[0] = g_array_index(before, Loop, i);
        hot[1] = g_array_index(after, Loop, i);
        if (hot[1].innermost &&
            seconds_in(site, &hot[site == routine->sites[1]]) > site->user_s / 2)
            return true;
    }
    return false;
}

char *causes_movement(const CauseStudy *study)
{
    static const struct {
        guint size;
        const char *name;
    } lines[] = {{64, "a cache line"}, {32, "a 32-byte line"}};
    const Routine *routine = first_moved(study);
    if (!routine)
        return NULL;
    Loop hot[2];
    bool looped = find_hot_loop(routine, hot), slower = study->difference.estimate > 0;
    for (size_t i = 0; looped && i < G_N_ELEMENTS(lines); i++)
        if (loop_lines(&hot[slower], lines[i].size) > loop_lines(&hot[!slower], lines[i].size))
            return g_strdup_printf("the hot loop of `%s` %s straddles %s", routine->name,
                                   slower ? "now" : "no longer", lines[i].name);
    return g_strdup_printf("`%s` only moved", routine->name);
}
