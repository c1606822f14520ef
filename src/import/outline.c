#include "import/outline.h"

#include "import/text.h"
#include <string.h>

void outline_free(Outline *outline)
{
    json_object_put(outline->document);
    g_free(outline->key);
    g_array_unref(outline->marks);
    g_free(outline);
}

/* The quotation mark that closes the string opened at `at`, or the end of the text. */
static const char *string_end(const char *at)
{
    for (at++; *(at += strcspn(at, "\"\\")) == '\\' && at[1];)
        at += 2;
    return at;
}

/* Passes over an object or array, and returns its closing bracket; NULL for a comment, a single
 * quote or the end of the text. `commas`, if not NULL, gets the offsets of those between items. */
static const char *container_end(const char *text, const char *at, GArray *commas)
{
    for (size_t depth = 0;; at++) {
        at += strcspn(at, depth == 1 ? "\"[]{}/'," : "\"[]{}/'");
        size_t offset = at - text;
        if (*at == '"')
            at = string_end(at);
        else if (*at == '[' || *at == '{')
            depth++;
        else if ((*at == ']' || *at == '}') && --depth == 0)
            return at;
        else if (*at == ',' && commas)
            g_array_append_val(commas, offset);
        if (strchr("/'\\", *at))
            return NULL;
    }
}

/* The opening bracket of the first list under one of `keys` in the object at `at`, or NULL. */
static const char *find_list(const char *text, const char *at, const char *keys, char **key)
{
    for (at++; at && *(at += strcspn(at, "\"[{}/'")) && !strchr("}/'", *at);) {
        if (*at == '[' && *key && text_is_one_of(*key, keys))
            return at;
        const char *end = *at == '"' ? string_end(at) : container_end(text, at, NULL);
        g_free(*key);
        *key = end && *at == '"' ? g_strndup(at + 1, MIN(end - at - 1, 32)) : NULL;
        at = end && *end ? end + 1 : NULL;
    }
    return NULL;
}

Outline *outline_parse(const char *text, const char *keys)
{
    g_autoptr(Outline) outline = g_new(Outline, 1);
    *outline = (Outline){.text = text, .marks = g_array_new(false, false, sizeof(size_t))};
    const char *start = text + strspn(text, " \t\r\n");
    if (*start == '{')
        start = find_list(text, start, keys, &outline->key);
    const char *end = start && *start == '[' ? container_end(text, start, outline->marks) : NULL;
    if (!end || !outline->marks->len)
        return NULL;
    g_autoptr(GString) cut = g_string_new_len(text, g_array_index(outline->marks, size_t, 0));
    g_string_append(cut, end);
    size_t offset = end - text;
    g_array_append_val(outline->marks, offset);
    outline->document = json_parse(cut->str, cut->len, "", NULL);
    return outline->document ? g_steal_pointer(&outline) : NULL;
}

guint outline_count(const Outline *outline)
{
    return outline->marks->len - 1;
}

json_object *outline_entry(const Outline *outline, guint index)
{
    size_t start = g_array_index(outline->marks, size_t, index) + 1;
    return json_parse(outline->text + start,
                      g_array_index(outline->marks, size_t, index + 1) - start, "", NULL);
}
