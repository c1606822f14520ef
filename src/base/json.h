/* Small conveniences over json-c. The getters accept NULL and never coerce between types. */
#pragma once

#include "base/error.h"
#include <json.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_object, json_object_put)

/* Errors start with `name:line:column`. */
json_object *json_parse(const char *text, size_t size, const char *name, GError **error);
/* Indented, with a final newline. */
char *json_format(json_object *value);
void json_write(json_object *value, GString *out);

json_object *json_number(double value);   /* null unless finite */
json_object *json_text(const char *text); /* null for NULL; always valid UTF-8 */
json_object *json_numbers(const double *values, size_t count);
/* For millions of doubles: shares them, and looks empty until it is written. */
json_object *json_numbers_for_export(GArray *values);

void json_set_number(json_object *object, const char *key, double value);
void json_set_integer(json_object *object, const char *key, gint64 value);
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_bool(json_object *object, const char *key, bool value);

/* The array or object under `key`, made if it is missing. */
json_object *json_ensure_array(json_object *object, const char *key);
json_object *json_ensure_object(json_object *object, const char *key);
/* Appends an empty object to the array under `key`, and returns it. */
json_object *json_append_object(json_object *object, const char *key);

json_object *json_get(json_object *object, const char *key);     /* or NULL */
const char *json_get_text(json_object *object, const char *key); /* or NULL */
double json_get_number(json_object *object, const char *key);    /* or NaN */
double json_as_number(json_object *value);                       /* or NaN */
size_t json_length(json_object *array);                          /* 0 unless an array */
json_object *json_at(json_object *array, size_t index);          /* or NULL */
