/* A large JSON document with its list of benchmarks cut down to the first. The rest are parsed one
 * at a time, which takes a fraction of the memory and time that one tree of them all would. */
#pragma once

#include "base/json.h"

typedef struct {
    json_object *document;
    char *key;        /* of the list that was cut; NULL if the document is itself that list */
    const char *text; /* borrowed */
    GArray *marks;    /* of size_t: the list's commas, then its closing bracket */
} Outline;

/* `keys` ("a|b") are those that the list may have. NULL if there is none, or the JSON is unusual.
 */
Outline *outline_parse(const char *text, const char *keys);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

/* How many entries were cut. */
guint outline_count(const Outline *outline);
/* One of them, or NULL if it is not valid. */
json_object *outline_entry(const Outline *outline, guint index);
