#include "cli/search.h"

#include "base/progress.h"

bool invocation_search(Invocation *invocation, const GPtrArray *patterns, RecipeMaker *make,
                       SearchWork *work, void *data, GError **error)
{
    const Lab *lab = invocation_lab(invocation, error);
    if (!lab)
        return false;
    RecipeShop *shop = recipe_shop_new(lab, patterns, make, data);
    g_autoptr(Trials) trials = trials_new(lab, recipe_shop_workshop(shop));
    bool ok = work(invocation, trials, data, error);
    progress_set_context(NULL);
    progress_clear();
    return recipe_shop_close(shop, ok ? error : NULL) && ok;
}

bool recipes_mention(const GPtrArray *recipes, const char *name)
{
    for (guint i = 0; i < recipes->len; i++) {
        g_autoptr(Recipe) copy = recipe_copy(recipes->pdata[i]);
        g_clear_pointer(&copy->name, g_free);
        if (recipe_substitute(copy, name, ""))
            return true;
    }
    return false;
}
