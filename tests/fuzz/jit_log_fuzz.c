/* Any bytes, read as each kind of compile log. */
#include "jit/readers.h"
#include "jit/runtime.h"
#include "support/jitdump.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_dumps(JitLog *log, const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) whole = g_bytes_new(data, size);
    jitdump_read(log, whole, NULL);
    GByteArray *dump = g_byte_array_append(jitdump_start(), data, size);
    g_autoptr(GBytes) records = g_byte_array_free_to_bytes(dump);
    g_assert_true(jitdump_read(log, records, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const char *text = (const char *)data + 1;
    g_autoptr(JitLog) log = jit_log_new();
    read_dumps(log, data + 1, size - 1);
    perf_map_read(log, text, size - 1, 1);
    hotspot_log_read(log, text, size - 1, 1);
    pypy_log_read(log, text, size - 1, 1, &(TickScale){{0, 0x10000}, {1, 1000}});
    jit_log_add(log, text, size - 1);
    runtime_name_log(runtime_get(data[0] % RUNTIME_COUNT), log);
    for (guint i = 0; i < log->codes->len; i++) {
        const JitCode *code = log->codes->pdata[i];
        g_autofree char *title = jit_code_title(code);
        g_assert_true(g_utf8_validate(title, -1, NULL));
        g_free(code->bytes ? g_memdup2(code->bytes, code->size) : NULL); /* reads them all */
        if (code->address + code->size > code->address)
            g_assert_nonnull(jit_log_find(log, code->pid, code->address, code->ready_ns));
    }
    return 0;
}
