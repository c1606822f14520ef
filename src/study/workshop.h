/* The Workshop of a real search: each candidate is a Recipe, built and set up on demand. */
#pragma once

#include "study/trials.h"

/* The Recipe of a candidate, with its `name` set to what messages should call it. */
typedef Recipe *RecipeMaker(void *data, const char *id);

typedef struct RecipeShop RecipeShop;

/* `patterns` are the Recipes that candidates are made from, before any substitution, and enough
 * of the candidates' own to show whether any needs a shell. */
RecipeShop *recipe_shop_new(const Lab *lab, const GPtrArray *patterns, RecipeMaker *make,
                            void *data);
Workshop recipe_shop_workshop(RecipeShop *shop);

/* Runs the --cleanup commands that are still owed, and frees the shop. */
bool recipe_shop_close(RecipeShop *shop, GError **error);
