#include "base/json.h"

#include <math.h>

enum { MAX_NESTING = 512 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_tokener, json_tokener_free)

static void fail_at(const char *text, size_t offset, const char *name, const char *problem,
                    GError **error)
{
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < offset; i++) {
        if (text[i] == '\n') {
            line++;
            line_start = i + 1;
        }
    }
    g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "%s:%zu:%zu: invalid JSON: %s", name, line,
                offset - line_start + 1, problem);
}

json_object *json_parse(const char *text, size_t size, const char *name, GError **error)
{
    g_autoptr(json_tokener) tokener = json_tokener_new_ex(MAX_NESTING);
    g_autoptr(json_object) value = json_tokener_parse_ex(tokener, text, MIN(size, G_MAXINT));
    enum json_tokener_error status = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    if (value && end == size)
        return g_steal_pointer(&value);
    const char *problem = status == json_tokener_continue  ? "the text ends too early"
                          : status != json_tokener_success ? json_tokener_error_desc(status)
                          : value                          ? "more text follows the value"
                                                           : "the value is null";
    fail_at(text, MIN(end, size), name, problem, error);
    return NULL;
}

char *json_format(json_object *value)
{
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    json_c_set_serialization_double_format("%.15g", JSON_C_OPTION_GLOBAL);
    return g_strconcat(json_object_to_json_string_ext(value, flags), "\n", NULL);
}

json_object *json_number(double value)
{
    return isfinite(value) ? json_object_new_double(value) : NULL;
}

json_object *json_numbers(const double *values, size_t count)
{
    json_object *array = json_object_new_array_ext(count);
    for (size_t i = 0; i < count; i++)
        json_object_array_add(array, json_number(values[i]));
    return array;
}

json_object *json_text(const char *text)
{
    if (!text)
        return NULL;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_object_new_string(valid);
}

void json_set_number(json_object *object, const char *key, double value)
{
    json_object_object_add(object, key, json_number(value));
}

void json_set_integer(json_object *object, const char *key, gint64 value)
{
    json_object_object_add(object, key, json_object_new_int64(value));
}

void json_set_text(json_object *object, const char *key, const char *text)
{
    json_object_object_add(object, key, json_text(text));
}

void json_set_bool(json_object *object, const char *key, bool value)
{
    json_object_object_add(object, key, json_object_new_boolean(value));
}

static json_object *ensure(json_object *object, const char *key, json_object *(*make)(void))
{
    json_object *member = json_get(object, key);
    if (!member) {
        member = make();
        json_object_object_add(object, key, member);
    }
    return member;
}

json_object *json_ensure_array(json_object *object, const char *key)
{
    return ensure(object, key, json_object_new_array);
}

json_object *json_ensure_object(json_object *object, const char *key)
{
    return ensure(object, key, json_object_new_object);
}

json_object *json_append_object(json_object *object, const char *key)
{
    json_object *entry = json_object_new_object();
    json_object_array_add(json_ensure_array(object, key), entry);
    return entry;
}

json_object *json_get(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

const char *json_get_text(json_object *object, const char *key)
{
    json_object *member = json_get(object, key);
    return json_object_is_type(member, json_type_string) ? json_object_get_string(member) : NULL;
}

double json_get_number(json_object *object, const char *key)
{
    return json_as_number(json_get(object, key));
}

double json_as_number(json_object *value)
{
    json_type type = json_object_get_type(value);
    return type == json_type_double || type == json_type_int ? json_object_get_double(value) : NAN;
}

size_t json_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

json_object *json_at(json_object *array, size_t index)
{
    return index < json_length(array) ? json_object_array_get_idx(array, index) : NULL;
}
