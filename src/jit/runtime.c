#include "jit/runtime.h"

#include <string.h>

static const JitTier dotnet_tiers[] = {
    {"PreJIT", "ReadyToRun code", 1},
    {"QuickJitted", "unoptimised tier-0 code", 1},
    {"InstrumentedTier", "instrumented tier-0 code", 2},
    {"InstrumentedTierOptimized", "instrumented tier-1 code", 3},
    {"OptimizedTier1OSR", "OSR code", 4},
    {"OptimizedTier1", "tier-1 code", 5, true},
    {"Optimized", "fully optimised code", 5, true},
    {"MinOptJitted", "minimally optimised code", 1, true},
    {0},
};

static const JitTier hotspot_tiers[] = {
    {"interpreter", "interpreted bytecode", 0},
    {"tier 2 OSR", "C1 OSR code with counters", 1},
    {"tier 2", "C1 code with counters", 2},
    {"tier 3 OSR", "profiling C1 OSR code", 3},
    {"tier 3", "profiling C1 code", 4},
    {"tier 1 OSR", "C1 OSR code", 5},
    {"tier 1", "C1 code", 6, true},
    {"tier 4 OSR", "C2 OSR code", 7},
    {"tier 4", "C2 code", 8, true},
    {0},
};

static const JitTier node_tiers[] = {
    {"Ignition", "interpreted bytecode", 0},
    {"Sparkplug", "baseline code", 1},
    {"Maglev", "Maglev code", 3},
    {"TurboFan", "TurboFan code", 5, true},
    {"Maglev OSR", "Maglev OSR code", 2},
    {"TurboFan OSR", "TurboFan OSR code", 4},
    {0},
};

static const JitTier pypy_tiers[] = {
    {"interpreter", "interpreted bytecode", 0},
    {"trace", "compiled traces", 1, true},
    {0},
};

static const JitTier julia_tiers[] = {
    {"uncompiled", "code still to be compiled", 0},
    {"native", "native code", 1, true},
    {0},
};

static const Runtime runtimes[RUNTIME_COUNT] = {
    {RUNTIME_DOTNET, ".NET", "^(dotnet|libcoreclr\\.so)$", NULL, dotnet_tiers, 150},
    {RUNTIME_HOTSPOT, "HotSpot", "^(java|libjvm\\.so)$", hotspot_tiers, hotspot_tiers},
    {RUNTIME_NODE, "Node", "^(node|nodejs|libnode\\.so.*)$", node_tiers, node_tiers},
    {RUNTIME_PYPY, "PyPy", "^(lib)?pypy[0-9.]*(-c)?(\\.so)?$", pypy_tiers, pypy_tiers},
    {RUNTIME_JULIA, "Julia", "^(julia|libjulia\\.so.*)$", julia_tiers, julia_tiers},
};

/* How each runtime spells its symbols. Where `identity` is missing, the method is enough. */
static const char *const symbol_forms[RUNTIME_COUNT] = {
    /* "bool [app] Program::Same(uint8[],uint8[])[OptimizedTier1OSR]" */
    [RUNTIME_DOTNET] = "^.*? \\[[^\\]]++\\] (?<identity>(?<method>[^(]+?::[^(]++)\\(.*)"
                       "\\[(?<tier>\\w+)\\]$",
    /* "tier 4 OSR Primes::count" from the log, and "int Primes.count(int)" from the perf map */
    [RUNTIME_HOTSPOT] = "(?J)^(?:(?<tier>tier \\d(?: OSR)?) (?<method>\\S+)|"
                        "[\\w.$\\[\\]]++ (?<holder>[^ (]+)\\.(?<method>[^.(]++)\\([^:]*\\))$",
    /* "JS:*checksum /app/main.js:13:18" */
    [RUNTIME_NODE] = "^(?:JS|LazyCompile|Function|Script|Eval):(?<tier>[~^]|o?[+*])'?"
                     "(?<identity>(?<method>(?:[gs]et )?\\S*) (?:.*/)?(?<place>.*?)(?::\\d+)?)$",
    /* "bridge steps;/app/main.py:15" */
    [RUNTIME_PYPY] = "^(?:loop|bridge) (?<identity>(?<method>[^;]+).*)$",
    /* "julia_scramble_51" */
    [RUNTIME_JULIA] = "^(?:julia|japi[13])_(?<method>.+)_\\d+$",
};

const Runtime *runtime_get(RuntimeKind kind)
{
    return &runtimes[kind];
}

static const JitTier *runtime_tier(const Runtime *runtime, const char *name)
{
    for (const JitTier *tier = runtime->tiers; tier->name; tier++)
        if (g_strcmp0(tier->name, name) == 0)
            return tier;
    return NULL;
}

const Runtime *runtime_recognise(char *const *code_files)
{
    /* Node comes last, since npm often only starts something else. */
    static const RuntimeKind order[] = {RUNTIME_DOTNET, RUNTIME_HOTSPOT, RUNTIME_PYPY,
                                        RUNTIME_JULIA, RUNTIME_NODE};
    for (size_t i = 0; code_files && i < G_N_ELEMENTS(order); i++) {
        g_autoptr(GRegex) names = g_regex_new(runtimes[order[i]].files, G_REGEX_RAW, 0, NULL);
        for (char *const *file = code_files; *file; file++) {
            g_autofree char *name = g_path_get_basename(*file);
            if (g_regex_match(names, name, 0, NULL))
                return &runtimes[order[i]];
        }
    }
    return NULL;
}

const Runtime *runtime_of_log(const JitLog *log)
{
    enum { ENOUGH = 5000 };
    const Runtime *best = NULL;
    guint most = 0;
    for (RuntimeKind kind = 0; kind < RUNTIME_COUNT; kind++) {
        g_autoptr(GRegex) form = g_regex_new(symbol_forms[kind], 0, 0, NULL);
        guint count = 0;
        for (guint i = 0; i < log->codes->len; i += log->codes->len / ENOUGH + 1)
            count += g_regex_match(form, ((JitCode *)log->codes->pdata[i])->symbol, 0, NULL);
        if (count > most) {
            most = count;
            best = &runtimes[kind];
        }
    }
    return best;
}

/* The text of a named group, or NULL if it is empty. */
static char *part(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static const JitTier *tier_in(const Runtime *runtime, const GMatchInfo *match)
{
    static const char *const node_marks[] = {"~", "^", "+", "*", "o+", "o*", NULL};
    g_autofree char *name = part(match, "tier");
    if (runtime->kind == RUNTIME_PYPY || runtime->kind == RUNTIME_JULIA)
        return &runtime->tiers[1];
    for (guint i = 0; runtime->kind == RUNTIME_NODE && node_marks[i]; i++)
        if (g_str_equal(name, node_marks[i]))
            return &node_tiers[i];
    return runtime_tier(runtime, name);
}

static void name_code(const Runtime *runtime, const GMatchInfo *match, JitCode *code)
{
    g_autofree char *holder = part(match, "holder"), *method = part(match, "method");
    g_autofree char *place = part(match, "place"), *identity = part(match, "identity");
    g_free(code->method);
    g_free(code->identity);
    if (!method)
        code->method = g_strconcat("(anonymous) ", place, NULL);
    else
        code->method = holder ? g_strconcat(holder, "::", method, NULL) : g_strdup(method);
    /* The folder is left out, since two sides have the same script in different ones. */
    if (place)
        code->identity = g_strconcat(method ? method : "", " ", place, NULL);
    else
        code->identity = g_strdup(identity ? identity : code->method);
    code->tier = tier_in(runtime, match);
    code->is_method = true;
}

/* Julia compiles a function once for each signature, and logs only a serial number for it.
 * The later ones of a process become "name#2", "name#3". */
static void number_specialisation(JitCode *code, GHashTable *counts)
{
    char *key = g_strdup_printf("%u %s", code->pid, code->method);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_replace(counts, key, GUINT_TO_POINTER(count));
    if (count == 1)
        return;
    g_free(code->identity);
    code->identity = g_strdup_printf("%s#%u", code->method, count);
    g_free(code->method);
    code->method = g_strdup(code->identity);
}

void runtime_name_log(const Runtime *runtime, JitLog *log)
{
    g_autoptr(GRegex) form = g_regex_new(symbol_forms[runtime->kind], 0, 0, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < log->codes->len; i++) {
        JitCode *code = log->codes->pdata[i];
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(form, code->symbol, 0, &match))
            continue;
        name_code(runtime, match, code);
        if (runtime->kind == RUNTIME_JULIA)
            number_specialisation(code, counts);
    }
}
