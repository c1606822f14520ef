/* The Settings that a search has considered. */
#include "study/factors.h"

static void setting_free(void *data)
{
    g_free(((Setting *)data)->values);
    g_free(data);
}

static Candidate *side_under(FactorSearch *search, const guint8 *values, guint side)
{
    g_autofree char *id = search->design.name_side(search->design.data, values, side);
    return trials_candidate(search->trials, id);
}

Setting *setting_for(FactorSearch *search, const guint8 *values)
{
    guint count = search->design.count;
    for (guint i = 0; i < search->settings->len; i++) {
        Setting *known = search->settings->pdata[i];
        if (memcmp(known->values, values, count) == 0)
            return known;
    }
    Setting *setting = g_new0(Setting, 1);
    setting->values = g_memdup2(values, count);
    for (guint i = 0; i < count; i++)
        setting->active += values[i] != 0;
    setting->before = side_under(search, values, 0);
    setting->after = side_under(search, values, 1);
    g_ptr_array_add(search->settings, setting);
    return setting;
}

Setting *setting_without(FactorSearch *search, const Setting *setting, guint first, guint end)
{
    g_autofree guint8 *values = g_memdup2(setting->values, search->design.count);
    memset(values + first, 0, end - first);
    return setting_for(search, values);
}

bool setting_includes(const FactorSearch *search, const Setting *whole, const Setting *part)
{
    for (guint i = 0; i < search->design.count; i++)
        if (part->values[i] && part->values[i] != whole->values[i])
            return false;
    return true;
}

const char *setting_failure(const Setting *setting)
{
    return setting->before->failure ? setting->before->failure : setting->after->failure;
}

FactorSearch *factor_search_new(Trials *trials, Design design)
{
    FactorSearch *search = g_new0(FactorSearch, 1);
    search->trials = trials;
    search->design = design;
    search->settings = g_ptr_array_new_with_free_func(setting_free);
    search->confirmed = g_ptr_array_new();
    search->combinations = 1;
    g_autofree guint8 *values = g_new0(guint8, design.count);
    for (guint i = 0; i < design.count; i++) {
        values[i] = design.sizes[i] - 1;
        search->combinations *= design.sizes[i];
    }
    search->everything = setting_for(search, values);
    return search;
}

void factor_search_free(FactorSearch *search)
{
    g_ptr_array_unref(search->confirmed);
    g_ptr_array_unref(search->settings);
    g_free(search);
}

int setting_fewest_first(const void *left, const void *right)
{
    return (int)(*(Setting *const *)left)->active - (int)(*(Setting *const *)right)->active;
}

bool factor_search_saw_difference(const FactorSearch *search)
{
    for (guint i = 0; i < search->settings->len; i++)
        if (((const Setting *)search->settings->pdata[i])->holds)
            return true;
    return false;
}
