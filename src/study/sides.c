#include "study/sides.h"

#include "build/build.h"
#include "build/source.h"
#include "study/hooks.h"

static char *label_for(const GPtrArray *recipes, guint index)
{
    const Recipe *recipe = recipes->pdata[index];
    if (recipe->name)
        return g_strdup(recipe->name);
    if (index == 0)
        return g_strdup("OLD");
    return recipes->len == 2 ? g_strdup("NEW") : g_strdup_printf("NEW%u", index);
}

/* A mistyped last side should not show only after the first has been built. */
static bool check_sources(const GPtrArray *recipes, GError **error)
{
    for (guint i = 1; i < recipes->len; i++) {
        const Recipe *recipe = recipes->pdata[i];
        if (recipe->build && !source_check(recipe->side, error))
            return false;
    }
    return true;
}

GPtrArray *sides_open(const Lab *lab, const GPtrArray *recipes, GError **error)
{
    if (!check_sources(recipes, error))
        return NULL;
    g_autoptr(GPtrArray) subjects = subjects_new();
    bool through_shell = recipes_need_shell(recipes);
    for (guint i = 0; i < recipes->len; i++) {
        g_autofree char *label = label_for(recipes, i);
        const Recipe *recipe = recipes->pdata[i];
        Subject *subject = recipe->build ? build_subject(recipe, label, through_shell, error)
                                         : subject_new(recipe, label, through_shell, error);
        if (!subject)
            return NULL;
        g_ptr_array_add(subjects, subject);
    }
    return hooks_set_up(lab, subjects, error) ? g_steal_pointer(&subjects) : NULL;
}

bool sides_close(const Lab *lab, const GPtrArray *subjects, GError **error)
{
    return hooks_clean_up(lab, subjects, error);
}
