/* Takes out of a saved result what should not travel. */
#pragma once

#include "base/json.h"

/* Every command line in the result, each once. */
GPtrArray *result_commands(json_object *document);

/* Removes the paths of the measured files, which show the user's folders. */
void result_drop_paths(json_object *document);

/* Removes the recipe, and the command lines and their longer words wherever they are quoted. */
void result_drop_commands(json_object *document);
