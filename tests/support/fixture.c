#include "support/fixture.h"

Subject *fixture_subject(const char *label)
{
    g_autoptr(Recipe) recipe = recipe_new(label);
    return subject_new(recipe, label, false, NULL);
}
