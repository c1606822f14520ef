/* From Recipes to runnable Subjects. */
#pragma once

#include "measure/lab.h"

/* One Subject for each Recipe, built if the Recipe says so, with its --setup command run. */
GPtrArray *sides_open(const Lab *lab, const GPtrArray *recipes, GError **error);

/* Runs each side's --cleanup command. */
bool sides_close(const Lab *lab, const GPtrArray *subjects, GError **error);
