#include "study/jit_binary.h"

#include <elf.h>

static bool has_bytes(const JitCode *code)
{
    return code->bytes && code->size > 0;
}

Binary *jit_binary_new(const JitLog *log, const char *name, GError **error)
{
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) codes = g_array_new(false, false, sizeof(RawCode));
    for (guint i = 0; i < log->codes->len; i++) {
        const JitCode *code = log->codes->pdata[i];
        if (!has_bytes(code))
            continue;
        char *title = jit_code_title(code);
        RawCode raw = {title, code->address, code->size, code->bytes};
        g_ptr_array_add(titles, title);
        g_array_append_val(codes, raw);
    }
    if (codes->len == 0 || (log->machine != EM_X86_64 && log->machine != EM_AARCH64)) {
        g_set_error(error, WS_ERROR, WS_ERROR_FAILED, "%s holds no x86-64 or AArch64 code", name);
        return NULL;
    }
    return binary_from_code(name, log->machine == EM_AARCH64 ? ARCH_AARCH64 : ARCH_X86_64,
                            (const RawCode *)codes->data, codes->len);
}

const Function *jit_binary_function(const Binary *binary, const JitLog *log, const JitCode *code)
{
    guint index = 0;
    for (guint i = 0; i < log->codes->len && log->codes->pdata[i] != code; i++)
        index += has_bytes(log->codes->pdata[i]);
    return has_bytes(code) ? binary_function(binary, index) : NULL;
}
