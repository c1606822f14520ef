#include "jit/settings.h"

#include "jit/recorder.h"

const TierSetting tier_settings[] = {
    {RUNTIME_DOTNET, "DOTNET_TieredCompilation=0", "optimise at the first call", PROOF_ABSENT,
     "Quick|Tier"},
    {RUNTIME_DOTNET, "DOTNET_TC_QuickJitForLoops=0", "optimise loops at the first call",
     PROOF_ABSENT, "OSR"},
    {RUNTIME_DOTNET, "DOTNET_TieredPGO=0", "skip the instrumented tier", PROOF_ABSENT,
     "Instrumented"},
    {RUNTIME_DOTNET, "DOTNET_TC_CallCountThreshold=2 DOTNET_TC_CallCountingDelayMs=0",
     "promote sooner", PROOF_MORE, "Tier1$|Instrumented"},
    {RUNTIME_HOTSPOT, "-Xint", "interpret only", PROOF_ABSENT, "tier"},
    {RUNTIME_HOTSPOT, "-XX:TieredStopAtLevel=1", "stop at C1", PROOF_ABSENT, "tier [234]"},
    {RUNTIME_HOTSPOT, "-XX:-TieredCompilation", "skip C1", PROOF_ABSENT, "tier [123]"},
    {RUNTIME_HOTSPOT, "-XX:CompileThresholdScaling=0.1", "promote sooner", PROOF_MORE, "tier"},
    {RUNTIME_NODE, "--max-opt=0", "interpret only", PROOF_ABSENT, "Sparkplug|Maglev|TurboFan"},
    {RUNTIME_NODE, "--no-opt --no-sparkplug", "interpret only", PROOF_ABSENT,
     "Sparkplug|Maglev|TurboFan", true},
    {RUNTIME_NODE, "--max-opt=1", "stop at baseline code", PROOF_ABSENT, "Maglev|TurboFan"},
    {RUNTIME_NODE, "--no-opt", "stop at baseline code", PROOF_ABSENT, "Maglev|TurboFan", true},
    {RUNTIME_NODE, "--always-sparkplug", "skip the interpreter", PROOF_MORE, "Sparkplug"},
    {RUNTIME_NODE, "--always-turbofan", "optimise at the first call", PROOF_MORE, "TurboFan"},
    {RUNTIME_NODE, "--always-opt", "optimise at the first call", PROOF_MORE, "TurboFan", true},
    {RUNTIME_PYPY, "--jit off", "interpret only", PROOF_ABSENT, "trace"},
    {RUNTIME_PYPY, "--jit threshold=1,function_threshold=1", "trace at once", PROOF_MORE, "trace"},
    {RUNTIME_JULIA, "-O0", "do not optimise", PROOF_OTHER_CODE, ""},
    {RUNTIME_JULIA, "-O1", "optimise less", PROOF_OTHER_CODE, ""},
    {RUNTIME_JULIA, "--compile=min", "interpret", PROOF_UNCOMPILED, ""},
    {0},
};

static bool names_runtime(const char *word, RuntimeKind kind)
{
    return runtime_recognise((char *[]){(char *)word, NULL}) == runtime_get(kind);
}

/* In a line for the shell. The search is by blanks, so a quoted path is not found. */
static bool insert_in_script(char **script, const TierSetting *setting)
{
    g_auto(GStrv) words = g_strsplit(*script, " ", -1);
    for (char **word = words; *word; word++) {
        if (!names_runtime(*word, setting->runtime))
            continue;
        g_autofree char *program = *word;
        *word = g_strjoin(" ", program, setting->words, NULL);
        g_free(*script);
        *script = g_strjoinv(" ", words);
        return true;
    }
    return false;
}

static bool insert_options(Subject *subject, const TierSetting *setting)
{
    for (guint i = 0; subject->argv[i]; i++) {
        if (i > 0 && g_str_equal(subject->argv[i - 1], "-c"))
            return insert_in_script(&subject->argv[i], setting);
        if (!names_runtime(subject->argv[i], setting->runtime))
            continue;
        g_auto(GStrv) options = g_strsplit(setting->words, " ", -1), before = subject->argv;
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        for (guint k = 0; before[k]; k++) {
            g_strv_builder_add(words, before[k]);
            for (char **option = options; k == i && *option; option++)
                g_strv_builder_add(words, *option);
        }
        subject->argv = g_strv_builder_end(words);
        return true;
    }
    return false;
}

Subject *tier_setting_apply(const TierSetting *setting, const Subject *subject)
{
    g_autoptr(Subject) copy = subject_copy(subject);
    g_free(copy->label);
    copy->label = g_strdup_printf("%s with %s", subject->label, setting->words);
    if (setting->runtime == RUNTIME_HOTSPOT) {
        subject_extend_variable(copy, "JAVA_TOOL_OPTIONS", setting->words);
    } else if (setting->runtime == RUNTIME_DOTNET) {
        g_auto(GStrv) words = g_strsplit_set(setting->words, " =", -1);
        for (char **word = words; *word; word += 2)
            subject_set_variable(copy, word[0], "%s", word[1]);
    } else if (!insert_options(copy, setting)) {
        return NULL;
    }
    return g_steal_pointer(&copy);
}

/* What the proof looks at: compilations in its tiers, or else the bytes of the hot method. */
static guint64 evidence_in(const TierSetting *setting, const JitLog *log, const char *hot)
{
    g_autoptr(GRegex) tiers = g_regex_new(setting->tiers, 0, 0, NULL);
    guint64 amount = 0;
    for (guint i = 0; i < log->codes->len; i++) {
        const JitCode *code = log->codes->pdata[i];
        if (code->tier && *setting->tiers)
            amount += g_regex_match(tiers, code->tier->name, 0, NULL);
        else if (code->tier && g_strcmp0(code->identity, hot) == 0)
            amount += code->size;
    }
    return amount;
}

Effect tier_setting_effect(const TierSetting *setting, const JitLog *usual, const JitLog *forced,
                           const char *hot)
{
    guint64 before = evidence_in(setting, usual, hot), after = evidence_in(setting, forced, hot);
    if (setting->proof == PROOF_MORE)
        return after > before + before / 4 + 2 ? EFFECT_SEEN : EFFECT_NOT_SEEN;
    if (before == 0)
        return EFFECT_NOTHING_TO_CHANGE;
    bool seen = setting->proof == PROOF_OTHER_CODE ? after != before : after == 0;
    return seen ? EFFECT_SEEN : EFFECT_NOT_SEEN;
}
