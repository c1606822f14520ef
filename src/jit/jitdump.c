/* The format is in tools/perf/Documentation/jitdump-specification.txt of the Linux sources. */
#include "base/cursor.h"
#include "base/files.h"
#include "jit/readers.h"
#include "jit/runtime.h"

enum {
    MAGIC = 0x4A695444,
    HEADER_SIZE = 40,
    RECORD_HEADER_SIZE = 16,
    RECORD_LOAD = 0,
    RECORD_MOVE = 1,
    FLAG_CYCLE_STAMPS = 1,
};

bool jitdump_recognise(const void *data, size_t size)
{
    Cursor cursor = cursor_over(data, size);
    guint32 magic = cursor_u32(&cursor);
    return magic == MAGIC || magic == GUINT32_SWAP_LE_BE(MAGIC);
}

static void read_load(JitLog *log, Cursor *record, guint64 time_ns)
{
    guint32 pid = cursor_u32(record), tid = cursor_u32(record);
    cursor_u64(record); /* the virtual address, which repeats the next field */
    guint64 address = cursor_u64(record), size = cursor_u64(record);
    cursor_u64(record); /* a serial number */
    const char *symbol = cursor_string(record);
    const guint8 *bytes = cursor_bytes(record, size);
    if (record->overrun)
        return;
    JitCode *code = jit_log_add(log, symbol, -1);
    code->pid = pid;
    code->tid = tid;
    code->ready_ns = time_ns;
    code->address = address;
    code->size = size;
    code->bytes = bytes;
}

/* Moved code is logged again at its new address. Its bytes were only right for the old one. */
static void read_move(JitLog *log, Cursor *record, guint64 time_ns, GHashTable *loaded)
{
    cursor_bytes(record, 16); /* process, thread and virtual address */
    guint64 from = cursor_u64(record), to = cursor_u64(record);
    const JitCode *old = g_hash_table_lookup(loaded, &from);
    if (record->overrun || !old)
        return;
    JitCode *code = jit_log_add(log, old->symbol, MIN(strlen(old->symbol), 1024));
    code->pid = old->pid;
    code->ready_ns = time_ns;
    code->address = to;
    code->size = old->size;
}

static void read_records(JitLog *log, Cursor *cursor, bool monotonic)
{
    g_autoptr(GHashTable) loaded = g_hash_table_new(g_int64_hash, g_int64_equal);
    while (cursor_left(cursor) > 0) {
        guint32 kind = cursor_u32(cursor), size = cursor_u32(cursor), before = log->codes->len;
        guint64 stamp = cursor_u64(cursor);
        Cursor record = cursor_slice(cursor, (size_t)size - RECORD_HEADER_SIZE);
        if (record.overrun) {
            log->cut_off = true;
            return;
        }
        if (kind == RECORD_LOAD)
            read_load(log, &record, monotonic ? stamp : 0);
        else if (kind == RECORD_MOVE)
            read_move(log, &record, monotonic ? stamp : 0, loaded);
        if (log->codes->len > before) {
            JitCode *code = log->codes->pdata[before];
            g_hash_table_replace(loaded, &code->address, code);
        }
    }
}

bool jitdump_read(JitLog *log, GBytes *file, GError **error)
{
    Cursor cursor = cursor_over(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
    if (!jitdump_recognise(cursor.data, cursor.size))
        return fail(error, "not a jitdump");
    cursor.big_endian = cursor_u32(&cursor) != MAGIC;
    guint32 version = cursor_u32(&cursor), header_size = cursor_u32(&cursor);
    guint32 machine = cursor_u32(&cursor);
    cursor_bytes(&cursor, 16); /* padding, process and time */
    guint64 flags = cursor_u64(&cursor);
    cursor_bytes(&cursor, (size_t)header_size - HEADER_SIZE);
    if (cursor.overrun)
        return fail(error, "the jitdump's header is cut off or damaged");
    if (version != 1 && version != 2)
        return fail(error, "the jitdump has version %u; only 1 and 2 are known", version);
    log->machine = machine;
    g_ptr_array_add(log->files, g_bytes_ref(file));
    read_records(log, &cursor, !(flags & FLAG_CYCLE_STAMPS));
    return true;
}

JitLog *jitdump_load(const char *path, GError **error)
{
    g_autoptr(GBytes) file = file_read(path, JIT_LOG_LIMIT, error);
    if (!file)
        return NULL;
    g_autoptr(JitLog) log = jit_log_new();
    if (!jitdump_read(log, file, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    const Runtime *runtime = runtime_of_log(log);
    if (runtime)
        runtime_name_log(runtime, log);
    return g_steal_pointer(&log);
}
