#include "study/flags.h"

#include "base/interrupt.h"
#include "build/flag_listing.h"

static void append_flag(GString *flags, const char *flag)
{
    if (flag && *flag)
        g_string_append_printf(flags, "%s%s", flags->len ? " " : "", flag);
}

static bool has_option(char *const *options, const char *option)
{
    return g_strv_contains((const char *const *)options, option);
}

/* -O2 and -O3 are one difference, and so are -march=a and -march=b. */
static bool set_same_thing(const char *one, const char *other)
{
    size_t name = g_str_has_prefix(one, "-O") ? 2
                  : strrchr(one, '=')         ? strrchr(one, '=') + 1 - one
                                              : 0;
    return name && strncmp(one, other, name) == 0;
}

/* The switch that adds `option` (or, for `side` 0, takes it away), as an index; -1 if none does. */
static int typed_switch(const FlagSearch *search, guint side, const char *option)
{
    for (guint i = 0; i < search->typed.switches->len; i++) {
        const FlagSwitch *flag = search->typed.switches->pdata[i];
        if (g_strcmp0(side ? flag->on : flag->off, option) == 0)
            return i;
    }
    return -1;
}

static void list_typed_differences(FlagSearch *search)
{
    FlagStage *stage = &search->typed;
    for (char **new = search->options[1]; *new; new ++) {
        if (has_option(search->options[0], *new) || typed_switch(search, 1, *new) >= 0)
            continue;
        const char *replaced = NULL;
        for (char **old = search->options[0]; *old && !replaced; old++)
            if (set_same_thing(*new, *old) && !has_option(search->options[1], *old) &&
                typed_switch(search, 0, *old) < 0)
                replaced = *old;
        flag_switches_add(stage->switches, *new, replaced);
        g_ptr_array_add(stage->names, g_strdup(*new));
    }
    for (char **old = search->options[0]; *old; old++) {
        if (has_option(search->options[1], *old) || typed_switch(search, 0, *old) >= 0)
            continue;
        flag_switches_add(stage->switches, NULL, *old);
        g_ptr_array_add(stage->names, g_strconcat("leaving out ", *old, NULL));
    }
}

static bool any_is(const guint8 *values, guint count, guint8 value)
{
    return memchr(values, value, count);
}

static char *name_typed_side(void *data, const guint8 *values, guint side)
{
    const FlagSearch *search = data;
    guint count = search->typed.switches->len;
    if (!side || !any_is(values, count, 1))
        return g_strjoinv(" ", search->options[0]);
    if (!any_is(values, count, 0))
        return g_strjoinv(" ", search->options[1]);
    /* Later options override earlier ones, so what is added goes last. */
    GString *flags = g_string_new(NULL);
    for (guint from = 0; from < 2; from++) {
        for (char **option = search->options[from]; *option; option++) {
            int index = typed_switch(search, from, *option);
            if (index < 0 ? from == 0 : values[index] == from)
                append_flag(flags, *option);
        }
    }
    return g_string_free(flags, false);
}

/* Adds the chosen options to OLD's flags; with factor 0 on, takes the others from NEW's. */
static char *name_listed_side(void *data, const guint8 *values, guint side)
{
    const FlagSearch *search = data;
    bool from_new = side && values[0];
    g_autofree char *old = g_strjoinv(" ", search->options[0]);
    GString *flags = g_string_new(from_new ? search->needed : old);
    for (guint i = 1; side && i < search->listed.switches->len; i++) {
        const FlagSwitch *flag = search->listed.switches->pdata[i];
        if (values[i] != from_new)
            append_flag(flags, from_new ? flag->off : flag->on);
    }
    return g_string_free(flags, false);
}

static FlagStage stage_empty(void)
{
    return (FlagStage){flag_switches_new(), g_ptr_array_new_with_free_func(g_free)};
}

static void stage_clear(FlagStage *stage)
{
    g_clear_pointer(&stage->search, factor_search_free);
    g_ptr_array_unref(stage->switches);
    g_ptr_array_unref(stage->names);
    g_free(stage->sizes);
}

FlagSearch *flag_search_new(Trials *trials, const char *compiler, const char *before,
                            const char *after, GError **error)
{
    g_autoptr(FlagSearch) search = g_new(FlagSearch, 1);
    *search = (FlagSearch){trials, g_strdup(compiler), {0}, stage_empty(), stage_empty()};
    if (!(search->options[0] = flags_split(before, error)) ||
        !(search->options[1] = flags_split(after, error)))
        return NULL;
    list_typed_differences(search);
    if (search->typed.switches->len)
        return g_steal_pointer(&search);
    g_set_error(error, WS_ERROR, WS_ERROR_USAGE, "'%s' and '%s' hold the same flags", before,
                after);
    return NULL;
}

void flag_search_free(FlagSearch *search)
{
    stage_clear(&search->typed);
    stage_clear(&search->listed);
    g_strfreev(search->options[0]);
    g_strfreev(search->options[1]);
    g_free(search->compiler);
    g_free(search->needed);
    g_free(search->listing_failure);
    g_free(search);
}

static bool stage_run(FlagSearch *search, FlagStage *stage, GError **error)
{
    guint count = stage->switches->len;
    stage->sizes = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        stage->sizes[i] = 2;
    Design design = {count, stage->sizes,
                     stage == &search->typed ? name_typed_side : name_listed_side, search, true};
    stage->search = factor_search_new(search->trials, design);
    return factor_search_run(stage->search, error);
}

static char *name_remainder(const FlagSearch *search, const Setting *needed)
{
    GString *name = g_string_new(NULL);
    for (guint i = 0; i < search->typed.names->len; i++)
        if (needed->values[i])
            append_flag(name, search->typed.names->pdata[i]);
    return g_string_free(g_string_append(name, " itself"), false);
}

bool flag_search_run(FlagSearch *search, GError **error)
{
    if (!stage_run(search, &search->typed, error))
        return false;
    if (!search->typed.search->confirmed->len)
        return true;
    const Setting *needed = search->typed.search->confirmed->pdata[0];
    search->needed = g_strdup(needed->after->id);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GPtrArray) listed =
        flag_listing_compare(search->compiler, needed->before->id, search->needed, &failure);
    if (!interrupt_check(error))
        return false;
    if (failure)
        search->listing_failure = g_strdup(failure->message);
    if (!listed || !listed->len)
        return true;
    FlagStage *stage = &search->listed;
    flag_switches_add(stage->switches, NULL, NULL);
    g_ptr_array_add(stage->names, name_remainder(search, needed));
    for (guint i = 0; i < listed->len; i++) {
        const FlagSwitch *flag = listed->pdata[i];
        flag_switches_add(stage->switches, flag->on, flag->off);
        g_ptr_array_add(stage->names, g_strdup(flag->on));
    }
    return stage_run(search, stage, error);
}

const Setting *flag_search_answer(const FlagSearch *search, const FlagStage **stage)
{
    const Setting *best = NULL;
    const GPtrArray *confirmed = search->listed.search ? search->listed.search->confirmed : NULL;
    for (guint i = 0; confirmed && i < confirmed->len; i++) {
        const Setting *setting = confirmed->pdata[i];
        /* Factor 0 alone says no more than the flags as typed. */
        if (setting->active > setting->values[0] && (!best || setting->values[0] < best->values[0]))
            best = setting;
    }
    *stage = best ? &search->listed : &search->typed;
    if (best || !search->typed.search || !search->typed.search->confirmed->len)
        return best;
    return search->typed.search->confirmed->pdata[0];
}
