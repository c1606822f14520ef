/* Takes out of a saved result what should not travel. */
#pragma once

#include "base/json.h"

/* Every command line in the result, each once. */
GPtrArray *result_commands(json_object *document);

/* Returns what takes the place of `text`; NULL leaves nothing of it. */
typedef char *TextRewriter(const void *data, const char *text);

/* Rewrites every text of a result but our own fixed words, such as verdicts and kinds. */
void result_rewrite_texts(json_object *value, TextRewriter *rewrite, const void *data);

/* Removes the recipe, and the command lines and their longer words wherever they are quoted. */
void result_drop_commands(json_object *document);
