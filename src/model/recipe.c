#include "model/recipe.h"

enum { TEXT_COUNT = 12 };

typedef struct {
    char **at[TEXT_COUNT];
} Texts;

static Texts texts_of(Recipe *recipe)
{
    return (Texts){{&recipe->name, &recipe->side, &recipe->build, &recipe->run, &recipe->train,
                    &recipe->setup, &recipe->cleanup, &recipe->prepare, &recipe->conclude,
                    &recipe->shell, &recipe->input, &recipe->output}};
}

Recipe *recipe_new(const char *side)
{
    Recipe *recipe = g_new0(Recipe, 1);
    recipe->side = g_strdup(side);
    return recipe;
}

Recipe *recipe_copy(const Recipe *recipe)
{
    Recipe *copy = g_memdup2(recipe, sizeof *recipe);
    Texts texts = texts_of(copy);
    for (int i = 0; i < TEXT_COUNT; i++)
        *texts.at[i] = g_strdup(*texts.at[i]);
    copy->env = g_strdupv(recipe->env);
    copy->parameters = g_strdupv(recipe->parameters);
    return copy;
}

void recipe_free(Recipe *recipe)
{
    if (!recipe)
        return;
    Texts texts = texts_of(recipe);
    for (int i = 0; i < TEXT_COUNT; i++)
        g_free(*texts.at[i]);
    g_strfreev(recipe->env);
    g_strfreev(recipe->parameters);
    g_free(recipe);
}

GPtrArray *recipes_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)recipe_free);
}

static unsigned replace(char **text, const char *placeholder, const char *value)
{
    if (!*text)
        return 0;
    GString *result = g_string_new(*text);
    unsigned count = g_string_replace(result, placeholder, value, 0);
    g_free(*text);
    *text = g_string_free(result, false);
    return count;
}

unsigned recipe_substitute(Recipe *recipe, const char *name, const char *value)
{
    g_autofree char *placeholder = g_strdup_printf("{%s}", name);
    unsigned count = 0;
    Texts texts = texts_of(recipe);
    for (int i = 0; i < TEXT_COUNT; i++)
        count += replace(texts.at[i], placeholder, value);
    for (char **setting = recipe->env; setting && *setting; setting++)
        count += replace(setting, placeholder, value);

    guint known = recipe->parameters ? g_strv_length(recipe->parameters) : 0;
    recipe->parameters = g_renew(char *, recipe->parameters, known + 2);
    recipe->parameters[known] = g_strconcat(name, "=", value, NULL);
    recipe->parameters[known + 1] = NULL;
    return count;
}

const char *recipe_command(const Recipe *recipe)
{
    return recipe->build ? recipe->run : recipe->side;
}
