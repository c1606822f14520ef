#include "base/processor.h"

#include <glib.h>

static char *field_of(const char *text, const char *name)
{
    const char *line = strstr(text, name);
    const char *colon = line ? strchr(line, ':') : NULL;
    return colon ? g_strstrip(g_strndup(colon + 1, strcspn(colon + 1, "\n"))) : NULL;
}

char *processor_model(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/cpuinfo", &text, NULL, NULL))
        return NULL;
    char *model = field_of(text, "\nmodel name");
    if (model)
        return model;
    /* On AArch64 the kernel gives numbers instead. */
    g_autofree char *maker = field_of(text, "\nCPU implementer");
    g_autofree char *part = field_of(text, "\nCPU part");
    return maker && part ? g_strdup_printf("Arm implementer %s part %s", maker, part) : NULL;
}
