#include "base/processor.h"

#include "base/kernel_files.h"

char *processor_model(void)
{
    g_autofree char *info = kernel_text("", "/proc/cpuinfo");
    char *model = kernel_field(info, "model name");
    if (model)
        return model;
    /* On AArch64 the kernel gives numbers instead. */
    g_autofree char *maker = kernel_field(info, "CPU implementer");
    g_autofree char *part = kernel_field(info, "CPU part");
    return maker && part ? g_strdup_printf("CPU implementer %s, CPU part %s", maker, part) : NULL;
}
