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

void json_write(json_object *value, GString *out)
{
    int flags = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    size_t length;
    const char *text = json_object_to_json_string_length(value, flags, &length);
    g_string_append_c(g_string_append_len(out, text, (gssize)length), '\n');
}

char *json_format(json_object *value)
{
    GString *text = g_string_new(NULL);
    json_write(value, text);
    return g_string_free(text, false);
}

/* Fifteen significant digits. printf's exact arithmetic takes ten times as long, and would be most
 * of the time of a large export. */
static int print_number(struct printbuf *out, double value)
{
    static const long double powers[] = {1e0L,  1e1L,  1e2L,  1e3L,  1e4L,  1e5L,  1e6L,
                                         1e7L,  1e8L,  1e9L,  1e10L, 1e11L, 1e12L, 1e13L,
                                         1e14L, 1e15L, 1e16L, 1e17L, 1e18L, 1e19L, 1e20L,
                                         1e21L, 1e22L, 1e23L, 1e24L, 1e25L, 1e26L, 1e27L};
    double size = fabs(value);
    if (!isfinite(value))
        return printbuf_strappend(out, "null");
    if (size != 0 && (size < 1e-12 || size > 1e13))
        return sprintbuf(out, "%.15g", value);
    int decimals = size == 0 ? 1 : 14 - (int)floor(log10(size));
    guint64 digits = (guint64)llrintl(size * powers[decimals]);
    for (; decimals > 1 && digits % 10 == 0; decimals--)
        digits /= 10;
    char text[32], *start = text + sizeof text;
    for (; digits > 0 || decimals >= 0; digits /= 10) {
        *--start = (char)('0' + digits % 10);
        if (--decimals == 0)
            *--start = '.';
    }
    if (value < 0)
        *--start = '-';
    return printbuf_memappend(out, start, (int)(text + sizeof text - start));
}

static int print_one(json_object *number, struct printbuf *out, int level G_GNUC_UNUSED,
                     int flags G_GNUC_UNUSED)
{
    return print_number(out, json_object_get_double(number));
}

static int print_all(json_object *array, struct printbuf *out, int level G_GNUC_UNUSED,
                     int flags G_GNUC_UNUSED)
{
    const GArray *values = json_object_get_userdata(array);
    printbuf_strappend(out, "[");
    for (guint i = 0; i < values->len; i++) {
        if (i > 0)
            printbuf_strappend(out, ", ");
        print_number(out, g_array_index(values, double, i));
    }
    return printbuf_strappend(out, "]");
}

static void release_values(json_object *array G_GNUC_UNUSED, void *values)
{
    g_array_unref(values);
}

json_object *json_numbers_for_export(GArray *values)
{
    json_object *array = json_object_new_array_ext(1);
    json_object_set_serializer(array, print_all, g_array_ref(values), release_values);
    return array;
}

json_object *json_number(double value)
{
    if (!isfinite(value))
        return NULL;
    json_object *number = json_object_new_double(value);
    json_object_set_serializer(number, print_one, NULL, NULL);
    return number;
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
