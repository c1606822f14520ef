#include "base/cursor.h"
#include "pgo/gcov.h"

enum { COUNTER_KINDS = 16, COUNTER_TAG_STEP = 0x20000 };

typedef struct {
    GcovFile *file;
    Cursor cursor;
    GcovFunction *function; /* that the coming records belong to, or NULL */
    guint32 blocks_listed;
    const char *fault;
} Reader;

static const char cut_short[] = "it is cut short";

static bool reader_fail(Reader *reader, const char *fault)
{
    reader->fault = fault;
    return false;
}

static void counters_clear(void *counters)
{
    g_free(((Counters *)counters)->values);
}

static void function_free(void *data)
{
    GcovFunction *function = data;
    g_clear_pointer(&function->arcs, g_array_unref);
    g_clear_pointer(&function->counters, g_array_unref);
    g_free(function->name);
    g_free(function->source);
    g_free(function);
}

static char *read_string(const GcovFile *file, Cursor *cursor)
{
    size_t size = (size_t)cursor_u32(cursor) * gcov_length_unit(file);
    const char *text = cursor_bytes(cursor, size);
    return text ? g_strndup(text, size) : g_strdup("");
}

/* Every block but the exit lists its arcs, which also bounds the blocks by the file's size. */
static bool end_function(Reader *reader)
{
    GcovFunction *function = g_steal_pointer(&reader->function);
    if (function && function->arcs &&
        (function->blocks < 2 || reader->blocks_listed != function->blocks - 1))
        return reader_fail(reader, "a function's graph is incomplete");
    reader->blocks_listed = 0;
    return true;
}

static bool read_function(Reader *reader, Cursor *record)
{
    if (!end_function(reader))
        return false;
    GcovFile *file = reader->file;
    file->listed++;
    if (file->kind == GCOV_COUNTS && !record->size)
        return true; /* the linker took this function from another object */
    GcovFunction *function = reader->function = g_new0(GcovFunction, 1);
    g_ptr_array_add(file->functions, function);
    function->ident = cursor_u32(record);
    function->line_checksum = cursor_u32(record);
    function->graph_checksum = cursor_u32(record);
    g_hash_table_insert(file->by_ident, GUINT_TO_POINTER(function->ident), function);
    if (file->kind == GCOV_COUNTS) {
        function->counters = g_array_new(false, false, sizeof(Counters));
        g_array_set_clear_func(function->counters, counters_clear);
        return true;
    }
    function->arcs = g_array_new(false, false, sizeof(Arc));
    function->name = read_string(file, record);
    cursor_u32(record); /* whether the compiler made it up */
    function->source = read_string(file, record);
    function->line = cursor_u32(record);
    return true;
}

static bool read_arcs(Reader *reader, Cursor *record)
{
    GcovFunction *function = reader->function;
    guint32 from = cursor_u32(record);
    reader->blocks_listed++;
    while (cursor_left(record) && !record->overrun) {
        Arc arc = {.from = from, .to = cursor_u32(record)};
        arc.flags = cursor_u32(record);
        if (arc.from >= function->blocks || arc.to >= function->blocks)
            return reader_fail(reader, "an edge leads outside its function");
        g_array_append_val(function->arcs, arc);
    }
    return true;
}

static bool read_notes_record(Reader *reader, guint32 tag, Cursor *record)
{
    if (tag != GCOV_TAG_BLOCKS && tag != GCOV_TAG_ARCS)
        return true;
    if (!reader->function || (tag == GCOV_TAG_BLOCKS && reader->function->blocks))
        return reader_fail(reader, "a graph belongs to no function");
    if (tag == GCOV_TAG_ARCS)
        return read_arcs(reader, record);
    reader->function->blocks = cursor_u32(record);
    return true;
}

static bool is_counter_tag(guint32 tag)
{
    guint32 offset = tag - GCOV_TAG_ARC_COUNTERS;
    return offset % COUNTER_TAG_STEP == 0 && offset / COUNTER_TAG_STEP < COUNTER_KINDS;
}

/* `size` is what the counters would take; `record` is empty if they are all zero. */
static bool read_counters(Reader *reader, guint32 tag, size_t size, Cursor *record)
{
    if (!reader->function || gcov_counters(reader->function, tag))
        return reader_fail(reader, "counters belong to no function");
    if (size % 8)
        return reader_fail(reader, "a counter is incomplete");
    Counters counters = {.tag = tag, .count = size / 8};
    counters.values = record->size ? g_new(gint64, counters.count) : NULL;
    for (guint32 i = 0; counters.values && i < counters.count; i++) {
        guint64 low = cursor_u32(record);
        counters.values[i] = (gint64)(low | (guint64)cursor_u32(record) << 32);
    }
    g_array_append_val(reader->function->counters, counters);
    return true;
}

static bool read_record(Reader *reader, guint32 tag)
{
    GcovFile *file = reader->file;
    guint32 length = cursor_u32(&reader->cursor);
    bool counters = file->kind == GCOV_COUNTS && is_counter_tag(tag);
    bool all_zero = counters && length > G_MAXINT32;
    size_t size = (size_t)(all_zero ? -length : length) * gcov_length_unit(file);
    Cursor record = cursor_slice(&reader->cursor, all_zero ? 0 : size);
    if (reader->cursor.overrun)
        return reader_fail(reader, cut_short);

    bool ok = true;
    if (tag == GCOV_TAG_FUNCTION) {
        ok = read_function(reader, &record);
    } else if (file->kind == GCOV_NOTES) {
        ok = read_notes_record(reader, tag, &record);
    } else if (counters) {
        ok = read_counters(reader, tag, size, &record);
    } else if (tag == GCOV_TAG_SUMMARY) {
        file->runs = cursor_u32(&record);
        file->sum_max = cursor_u32(&record);
    } else {
        return reader_fail(reader, "it holds a record that GCC does not write");
    }
    return ok && (!record.overrun || reader_fail(reader, "a record is too short"));
}

/* Notes just end. Counts end with a zero tag, and since libgcov overwrites a file without
 * shortening it, the rest of an earlier build's counts may follow. */
static bool read_records(Reader *reader)
{
    GcovFile *file = reader->file;
    Cursor *cursor = &reader->cursor;
    file->stamp = cursor_u32(cursor);
    if (gcov_major(file) >= 12)
        file->checksum = cursor_u32(cursor);
    if (file->kind == GCOV_NOTES) {
        file->directory = read_string(file, cursor);
        cursor_u32(cursor); /* whether unexecuted blocks are marked */
    }
    while (!cursor->overrun && (file->kind == GCOV_COUNTS || cursor_left(cursor))) {
        guint32 tag = cursor_u32(cursor);
        if (!tag)
            break;
        if (!read_record(reader, tag))
            return false;
    }
    if (cursor->overrun)
        return reader_fail(reader, cut_short);
    if (file->kind == GCOV_NOTES && cursor_left(cursor))
        return reader_fail(reader, "data follow its end");
    return end_function(reader);
}

static bool is_version(guint32 word)
{
    char first = (char)(word >> 24);
    return (g_ascii_isdigit(first) || g_ascii_isupper(first)) &&
           g_ascii_isdigit((char)(word >> 16)) && g_ascii_isdigit((char)(word >> 8));
}

static bool read_identity(GcovFile *file, Cursor *cursor, GError **error)
{
    const char *wanted = file->kind == GCOV_NOTES ? "notes (.gcno)" : "counts (.gcda)";
    if (!cursor->size)
        return fail(error, "%s is empty, so it was cut short when written or copied", file->path);
    guint32 magic = cursor_u32(cursor);
    file->big_endian = cursor->big_endian = GUINT32_SWAP_LE_BE(magic) == file->kind;
    if (magic != file->kind && !file->big_endian)
        return fail(error, "%s is not a file of GCC's %s%s", file->path, wanted,
                    magic == GCOV_NOTES    ? ": it holds notes"
                    : magic == GCOV_COUNTS ? ": it holds counts"
                                           : "");
    file->version = cursor_u32(cursor);
    if (!is_version(file->version))
        return fail(error, "%s is damaged: %s", file->path,
                    cursor->overrun ? cut_short : "it names no version of GCC");
    return true;
}

GcovFile *gcov_parse(GBytes *bytes, GcovKind kind, const char *path, GError **error)
{
    g_autoptr(GcovFile) file = g_new(GcovFile, 1);
    *file = (GcovFile){.kind = kind,
                       .path = g_strdup(path),
                       .functions = g_ptr_array_new_with_free_func(function_free),
                       .by_ident = g_hash_table_new(NULL, NULL),
                       .bytes = g_bytes_ref(bytes)};
    Reader reader = {.file = file,
                     .cursor = cursor_over(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))};
    if (!read_identity(file, &reader.cursor, error))
        return NULL;
    if (gcov_is_supported(file) && !read_records(&reader)) {
        (void)fail(error, "%s is damaged: %s (near byte %zu of %zu). Copy it again, as binary data",
                   path, reader.fault, reader.cursor.offset, reader.cursor.size);
        return NULL;
    }
    return g_steal_pointer(&file);
}
