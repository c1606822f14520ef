#include "study/workshop.h"

#include "build/build.h"
#include "study/sides.h"

struct RecipeShop {
    Lab lab;
    RecipeMaker *make;
    void *data;
    bool through_shell;
    /* A --setup that differs between candidates, and has no private copy to work in, may undo
     * another's. Then only those about to run are set up, and set up again when they return. */
    bool setups_clash;
    GPtrArray *set_up; /* Subjects whose --cleanup is owed */
};

RecipeShop *recipe_shop_new(const Lab *lab, const GPtrArray *patterns, RecipeMaker *make,
                            void *data)
{
    RecipeShop *shop = g_new(RecipeShop, 1);
    *shop = (RecipeShop){*lab, make, data, recipes_need_shell(patterns), .set_up = subjects_new()};
    for (guint i = 0; i < patterns->len; i++) {
        const Recipe *pattern = patterns->pdata[i];
        shop->setups_clash |= !pattern->build && pattern->setup && strchr(pattern->setup, '{');
    }
    return shop;
}

static Subject *shop_open(void *data, const char *id, bool *broken, GError **error)
{
    RecipeShop *shop = data;
    g_autoptr(Recipe) recipe = shop->make(shop->data, id);
    g_autoptr(GError) failure = NULL;
    Subject *subject = recipe->build
                           ? build_subject(recipe, recipe->name, shop->through_shell, &failure)
                           : subject_new(recipe, recipe->name, shop->through_shell, &failure);
    if (!subject) {
        *broken = error_is_failed_build(failure);
        g_propagate_error(error, g_steal_pointer(&failure));
    }
    return subject;
}

static bool clean_up(RecipeShop *shop, GError **error)
{
    bool ok = sides_close(&shop->lab, shop->set_up, error);
    g_ptr_array_set_size(shop->set_up, 0);
    return ok;
}

static bool shop_focus(void *data, Subject *const *subjects, guint count, GError **error)
{
    RecipeShop *shop = data;
    guint ready = 0;
    for (guint i = 0; i < count; i++)
        ready += g_ptr_array_find(shop->set_up, subjects[i], NULL);
    if (shop->setups_clash && ready < count && ready < shop->set_up->len && !clean_up(shop, error))
        return false;
    Sampler *sampler = shop->lab.sampler;
    for (guint i = 0; i < count; i++) {
        const char *setup = subjects[i]->recipe->setup;
        if (g_ptr_array_find(shop->set_up, subjects[i], NULL))
            continue;
        if (setup && !sampler->run_hook(sampler, subjects[i], setup, error))
            return false;
        g_ptr_array_add(shop->set_up, subject_ref(subjects[i]));
    }
    return true;
}

Workshop recipe_shop_workshop(RecipeShop *shop)
{
    return (Workshop){shop_open, shop_focus, shop};
}

bool recipe_shop_close(RecipeShop *shop, GError **error)
{
    bool ok = clean_up(shop, error);
    g_ptr_array_unref(shop->set_up);
    g_free(shop);
    return ok;
}
