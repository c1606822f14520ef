/* The compile logs that are lines of text. */
#include "base/lines.h"
#include "jit/readers.h"

#include <string.h>

static guint64 group_number(const GMatchInfo *match, int group, guint base)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return g_ascii_strtoull(digits, NULL, base);
}

static bool group_filled(const GMatchInfo *match, int group)
{
    int start, end;
    return g_match_info_fetch_pos(match, group, &start, &end) && end > start;
}

void perf_map_read(JitLog *log, const char *text, size_t size, guint32 pid)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (Cursor cursor = cursor_over(text, size); lines_next(&cursor, line);) {
        char *after_start, *name;
        guint64 start = g_ascii_strtoull(line->str, &after_start, 16);
        guint64 length = g_ascii_strtoull(after_start, &name, 16);
        if (*after_start != ' ' || *name != ' ' || length == 0)
            continue;
        JitCode *code = jit_log_add(log, g_strchug(name), -1);
        code->pid = pid;
        code->address = start;
        code->size = length;
    }
}

/* HotSpot logs the start of a compilation with a serial number, and its end without one. */
typedef struct {
    JitLog *log;
    guint32 pid;
    GHashTable *started;   /* "tier method" to the Task */
    GHashTable *by_serial; /* owns the Tasks' records */
} HotspotLog;

typedef struct {
    guint64 serial, start_ns;
    JitCode *code; /* once installed */
} Task;

static char *task_key(const GMatchInfo *match, int osr, int level, const char *method)
{
    /* Without tiered compilation there is only C2, and tasks are logged without a tier. */
    guint tier = group_filled(match, level) ? group_number(match, level, 10) : 4;
    return g_strdup_printf("tier %u%s %s", tier, group_filled(match, osr) ? " OSR" : "", method);
}

static void read_task(HotspotLog *hotspot, const GMatchInfo *match)
{
    guint64 time_ns = group_number(match, 1, 10), serial = group_number(match, 2, 10);
    g_autofree char *method = g_match_info_fetch(match, 5), *rest = g_match_info_fetch(match, 6);
    Task *task = g_hash_table_lookup(hotspot->by_serial, &serial);
    if (task && task->code && strstr(rest, "made not entrant"))
        task->code->retired_ns = time_ns;
    if (task)
        return;
    task = g_memdup2(&(Task){.serial = serial, .start_ns = time_ns}, sizeof(Task));
    g_hash_table_insert(hotspot->by_serial, &task->serial, task);
    g_hash_table_replace(hotspot->started, task_key(match, 3, 4, method), task);
}

static void read_installation(HotspotLog *hotspot, const GMatchInfo *match)
{
    g_autofree char *holder = g_match_info_fetch(match, 4), *name = g_match_info_fetch(match, 5);
    g_autofree char *method = g_strconcat(holder, "::", name, NULL);
    g_autofree char *key = task_key(match, 2, 3, method);
    JitCode *code = jit_log_add(hotspot->log, key, -1);
    code->pid = hotspot->pid;
    code->ready_ns = group_number(match, 1, 10);
    Task *task = g_hash_table_lookup(hotspot->started, key);
    if (task && task->start_ns <= code->ready_ns) {
        task->code = code;
        code->compile_s = (code->ready_ns - task->start_ns) * 1e-9;
    }
}

void hotspot_log_read(JitLog *log, const char *text, size_t size, guint32 pid)
{
    g_autoptr(GRegex) task = g_regex_new(
        "^\\[(\\d+)ns *\\] +(\\d+) (%?)[ s!b]++([1-4]?) *(\\S+)(.*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) installation = g_regex_new(
        "^\\[(\\d+)ns *\\] Installing (osr |)method \\(([1-4])\\) ([^ (]+)\\.([^.(]++)\\(",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) started = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) tasks = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    HotspotLog hotspot = {log, pid, started, tasks};
    g_autoptr(GString) line = g_string_new(NULL);
    for (Cursor cursor = cursor_over(text, size); lines_next(&cursor, line);) {
        g_autoptr(GMatchInfo) begun = NULL, installed = NULL;
        if (g_regex_match(task, line->str, 0, &begun))
            read_task(&hotspot, begun);
        else if (g_regex_match(installation, line->str, 0, &installed))
            read_installation(&hotspot, installed);
    }
}

/* PyPy prints, inside each tracing section, the bytecodes traced and then where the code went. */
typedef struct {
    JitLog *log;
    guint32 pid;
    const TickScale *scale;
    guint64 started_ns;
    char *place;   /* of the trace's first bytecode: "name;file:first_line" */
    JitCode *code; /* made in this section */
} PypyLog;

/* 0 for a reading that lies outside the scale, and so came from some other clock. */
static guint64 ticks_to_ns(const TickScale *scale, guint64 ticks)
{
    if (ticks < scale->ticks[0] || ticks >= scale->ticks[1])
        return 0;
    double fraction = (double)(ticks - scale->ticks[0]) / (scale->ticks[1] - scale->ticks[0]);
    return scale->ns[0] + (guint64)(fraction * (scale->ns[1] - scale->ns[0]));
}

static void read_section(PypyLog *pypy, const char *line)
{
    guint64 time_ns = ticks_to_ns(pypy->scale, g_ascii_strtoull(line + 1, NULL, 16));
    if (g_str_has_suffix(line, "{jit-tracing")) {
        pypy->started_ns = time_ns;
        pypy->code = NULL;
        g_clear_pointer(&pypy->place, g_free);
    } else if (g_str_has_suffix(line, "jit-backend-addr}") && pypy->code) {
        pypy->code->ready_ns = time_ns;
        if (pypy->started_ns && pypy->started_ns <= time_ns)
            pypy->code->compile_s = (time_ns - pypy->started_ns) * 1e-9;
    }
}

/* The place in "name;file:15-18~#18 LOAD_FAST", or NULL. */
static char *bytecode_place(const char *text)
{
    const char *mark = strstr(text, "~#");
    const char *dash = mark ? memrchr(text, '-', mark - text) : NULL;
    return dash ? g_strndup(text, dash - text) : NULL;
}

static void read_addresses(PypyLog *pypy, const char *line, const char *addresses)
{
    bool loop = g_str_has_prefix(line, "Loop ");
    const char *bracket = strchr(line, '(');
    g_autofree char *own = loop && bracket ? bytecode_place(bracket + 1) : NULL;
    const char *place = own ? own : pypy->place;
    g_autofree char *symbol =
        g_strdup_printf("%s %.1024s", loop ? "loop" : "bridge", place ? place : "(built-in)");
    char *rest;
    guint64 start = g_ascii_strtoull(addresses, &rest, 16);
    guint64 end = g_str_has_prefix(rest, " to ") ? g_ascii_strtoull(rest + 4, NULL, 16) : 0;
    pypy->code = jit_log_add(pypy->log, symbol, -1);
    pypy->code->pid = pypy->pid;
    pypy->code->address = start;
    pypy->code->size = end > start ? end - start : 0;
}

void pypy_log_read(JitLog *log, const char *text, size_t size, guint32 pid, const TickScale *scale)
{
    static const char marker[] = " has address ";
    PypyLog pypy = {.log = log, .pid = pid, .scale = scale};
    g_autoptr(GString) line = g_string_new(NULL);
    for (Cursor cursor = cursor_over(text, size); lines_next(&cursor, line);) {
        const char *addresses = strstr(line->str, marker);
        if (line->str[0] == '[')
            read_section(&pypy, line->str);
        else if (addresses)
            read_addresses(&pypy, line->str, addresses + strlen(marker));
        else if (!pypy.place)
            pypy.place = bytecode_place(line->str);
    }
    g_free(pypy.place);
}
