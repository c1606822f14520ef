#include "cli/bundles.h"

#include "explain/bundle.h"
#include "import/own.h"
#include "import/text.h"

static json_object *read_document(const char *path, GError **error)
{
    if (bundle_recognise(path)) {
        g_autoptr(Bundle) bundle = bundle_read(path, error);
        return bundle ? json_object_get(bundle->result) : NULL;
    }
    g_autofree char *text = text_load(g_str_equal(path, "-") ? "/dev/stdin" : path, error);
    return text ? json_parse(text, strlen(text), path, error) : NULL;
}

json_object *saved_result_load(const char *path, GError **error)
{
    g_autoptr(json_object) document = read_document(path, error);
    if (!document)
        return NULL;
    if (own_has_report(document))
        return g_steal_pointer(&document);
    (void)fail(
        error,
        "%s is not a result that whyslower saved; `whyslower report FILE --export-json RESULT` "
        "makes one from another harness's output",
        path);
    return NULL;
}

bool names_a_bundle(const Invocation *invocation)
{
    for (char **path = invocation->operands; *path; path++)
        if (bundle_recognise(*path))
            return true;
    return false;
}

bool show_bundles(Invocation *invocation, GError **error)
{
    char **paths = invocation->operands;
    if (invocation->operand_count == 1) {
        g_autoptr(Bundle) bundle = bundle_read(paths[0], error);
        return bundle && explain_bundle(invocation->report, bundle, paths[0], error);
    }
    g_autoptr(json_object) first = saved_result_load(paths[0], error);
    g_autoptr(json_object) second = first ? saved_result_load(paths[1], error) : NULL;
    if (second)
        explain_two_results(invocation->report, (json_object *[]){first, second}, paths);
    return second;
}
