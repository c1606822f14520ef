#include "jit/log.h"

typedef struct {
    const JitCode *code;
    guint order;
    guint64 reach; /* the highest end among this span and those before it */
} Span;

static void code_free(void *data)
{
    JitCode *code = data;
    g_free(code->symbol);
    g_free(code->method);
    g_free(code->identity);
    g_free(code);
}

JitLog *jit_log_new(void)
{
    JitLog *log = g_new0(JitLog, 1);
    log->codes = g_ptr_array_new_with_free_func(code_free);
    log->files = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    log->spans = g_array_new(false, false, sizeof(Span));
    return log;
}

void jit_log_free(JitLog *log)
{
    if (!log)
        return;
    g_ptr_array_unref(log->codes);
    g_ptr_array_unref(log->files);
    g_array_unref(log->spans);
    g_free(log);
}

JitCode *jit_log_add(JitLog *log, const char *symbol, gssize length)
{
    JitCode *code = g_new0(JitCode, 1);
    code->symbol = g_utf8_make_valid(symbol, length);
    code->method = g_strdup(code->symbol);
    code->identity = g_strdup(code->symbol);
    g_ptr_array_add(log->codes, code);
    return code;
}

static int by_address(const void *a, const void *b)
{
    guint64 left = ((const Span *)a)->code->address, right = ((const Span *)b)->code->address;
    return (left > right) - (left < right);
}

static void index_spans(JitLog *log)
{
    for (guint i = log->spans->len; i < log->codes->len; i++) {
        Span span = {.code = log->codes->pdata[i], .order = i};
        g_array_append_val(log->spans, span);
    }
    g_array_sort(log->spans, by_address);
    guint64 reach = 0;
    for (guint i = 0; i < log->spans->len; i++) {
        Span *span = &g_array_index(log->spans, Span, i);
        span->reach = reach = MAX(reach, span->code->address + span->code->size);
    }
}

/* Addresses are reused, so the last code logged by then wins. Code may start to run just before
 * it is logged, so failing that, the first one logged afterwards does. */
static bool fits_better(const Span *span, const Span *best, guint64 time_ns)
{
    bool in_time = !time_ns || span->code->ready_ns <= time_ns;
    bool best_in_time = !time_ns || best->code->ready_ns <= time_ns;
    if (in_time != best_in_time)
        return in_time;
    return in_time == (span->order > best->order);
}

const JitCode *jit_log_find(JitLog *log, guint32 pid, guint64 address, guint64 time_ns)
{
    if (log->spans->len != log->codes->len)
        index_spans(log);
    const Span *spans = (const Span *)log->spans->data, *best = NULL;
    guint after = 0;
    for (guint high = log->spans->len; after < high;) {
        guint middle = after + (high - after) / 2;
        if (spans[middle].code->address <= address)
            after = middle + 1;
        else
            high = middle;
    }
    for (guint i = after; i-- > 0 && spans[i].reach > address;) {
        const JitCode *code = spans[i].code;
        bool holds =
            address - code->address < code->size && (!pid || !code->pid || pid == code->pid);
        if (holds && (!best || fits_better(&spans[i], best, time_ns)))
            best = &spans[i];
    }
    return best ? best->code : NULL;
}

char *jit_code_title(const JitCode *code)
{
    if (!code->tier)
        return g_strdup(code->method);
    return g_strdup_printf("%s [%s]", code->method, code->tier->name);
}
