#include "study/sides.h"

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

GPtrArray *sides_open(const Lab *lab, const GPtrArray *recipes, GError **error)
{
    g_autoptr(GPtrArray) subjects = subjects_new();
    bool through_shell = recipes_need_shell(recipes);
    for (guint i = 0; i < recipes->len; i++) {
        g_autofree char *label = label_for(recipes, i);
        Subject *subject = subject_new(recipes->pdata[i], label, through_shell, error);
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
