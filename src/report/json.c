#include "report/render.h"
#include "report/stored.h"

void render_json(const Report *report, GString *out)
{
    g_autoptr(json_object) export = json_object_new_object();
    json_object_object_foreach(report->document, key, value)
        json_object_object_add(export, key, json_object_get(value));
    json_object_object_add(export, "report", blocks_to_json(report));
    json_write(export, out);
}
