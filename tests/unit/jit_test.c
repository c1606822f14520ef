#include "jit/readers.h"
#include "jit/recorder.h"
#include "jit/settings.h"
#include "support/jitdump.h"

static const JitCode *code_at(const JitLog *log, guint index)
{
    g_assert_cmpuint(index, <, log->codes->len);
    return log->codes->pdata[index];
}

static JitLog *read_prefix(const GByteArray *dump, guint size)
{
    g_autoptr(GBytes) file = g_bytes_new(dump->data, size);
    g_autoptr(JitLog) log = jit_log_new();
    return jitdump_read(log, file, NULL) ? g_steal_pointer(&log) : NULL;
}

static void test_cut_off_jitdump(void)
{
    g_autoptr(GByteArray) dump = jitdump_start();
    guint header = dump->len;
    jitdump_add_code(dump, "first", 100, 0x1000, "\x90\xc3", 2);
    guint one = dump->len;
    jitdump_add_code(dump, "second", 200, 0x2000, "\xc3", 1);
    for (guint size = 0; size <= dump->len; size++) {
        g_autoptr(JitLog) log = read_prefix(dump, size);
        g_assert_true((log != NULL) == (size >= header));
        if (!log)
            continue;
        g_assert_cmpuint(log->codes->len, ==, (size >= one) + (size == dump->len));
        g_assert_true(log->cut_off == (size != header && size != one && size != dump->len));
        if (size >= one)
            g_assert_cmpmem(code_at(log, 0)->bytes, code_at(log, 0)->size, "\x90\xc3", 2);
    }
}

static void test_reused_and_moved_addresses(void)
{
    static const guint8 zeros[64];
    g_autoptr(GByteArray) dump = jitdump_start();
    jitdump_add_code(dump, "early", 100, 0x1000, zeros, 64);
    jitdump_add_code(dump, "late", 200, 0x1010, zeros, 16);
    jitdump_add_move(dump, 300, 0x1010, 0x5000);
    g_autoptr(JitLog) log = read_prefix(dump, dump->len);
    g_assert_cmpstr(jit_log_find(log, JITDUMP_PID, 0x1018, 50)->symbol, ==, "early");
    g_assert_cmpstr(jit_log_find(log, JITDUMP_PID, 0x1018, 150)->symbol, ==, "early");
    g_assert_cmpstr(jit_log_find(log, JITDUMP_PID, 0x1018, 250)->symbol, ==, "late");
    g_assert_cmpstr(jit_log_find(log, 0, 0x1018, 0)->symbol, ==, "late");
    g_assert_cmpstr(jit_log_find(log, 0, 0x1030, 0)->symbol, ==, "early");
    g_assert_cmpstr(jit_log_find(log, 0, 0x500f, 400)->symbol, ==, "late");
    g_assert_null(jit_log_find(log, 0, 0x1040, 0));
    g_assert_null(jit_log_find(log, JITDUMP_PID + 1, 0x1000, 0));
}

static void test_names(void)
{
    static const struct {
        RuntimeKind kind;
        const char *symbol, *title;
    } cases[] = {
        {RUNTIME_DOTNET, "bool [app] Text::Same(uint8[],uint8[])[OptimizedTier1OSR]",
         "Text::Same [OptimizedTier1OSR]"},
        {RUNTIME_DOTNET,
         "instance class [System.Runtime]System.Lazy`1<bool> [app] A.B`1[System.__Canon]::Get(!0)"
         "[QuickJitted]",
         "A.B`1[System.__Canon]::Get [QuickJitted]"},
        {RUNTIME_DOTNET, "void [My App] P::Run()[PreJIT]", "P::Run [PreJIT]"},
        {RUNTIME_HOTSPOT, "int[] shop.Cart$Line.totals(java.lang.String, int)",
         "shop.Cart$Line::totals"},
        {RUNTIME_NODE, "JS:*parse /my app/main.js:13:18", "parse [TurboFan]"},
        {RUNTIME_NODE, "JS:+'get size file:///app/a.mjs:2:1", "get size [Maglev]"},
        {RUNTIME_NODE, "JS:o*open /app/main.js:13:18", "open [TurboFan OSR]"},
        {RUNTIME_NODE, "LazyCompile:^ /app/main.js:23:73", "(anonymous) main.js:23 [Sparkplug]"},
        {RUNTIME_PYPY, "bridge steps;/app/main.py:15", "steps [trace]"},
        {RUNTIME_JULIA, "julia_sum_2d_51", "sum_2d [native]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JitLog) log = jit_log_new();
        const JitCode *code = jit_log_add(log, cases[i].symbol, -1);
        g_assert_true(runtime_of_log(log) == runtime_get(cases[i].kind));
        runtime_name_log(runtime_get(cases[i].kind), log);
        g_autofree char *title = jit_code_title(code);
        g_assert_cmpstr(title, ==, cases[i].title);
    }
}

static void test_specialisations(void)
{
    g_autoptr(JitLog) log = jit_log_new();
    const JitCode *first = jit_log_add(log, "julia_mix_5", -1);
    const JitCode *second = jit_log_add(log, "julia_mix_9", -1);
    runtime_name_log(runtime_get(RUNTIME_JULIA), log);
    g_assert_cmpstr(first->method, ==, "mix");
    g_assert_cmpstr(second->method, ==, "mix#2");
}

static void test_hotspot(void)
{
    static const char text[] =
        "[1000ns]    4     n 0       java.lang.System::arraycopy (native)   (static)\n"
        "[2000ns]    6 %     3       a.Sieve::run @ 30 (58 bytes)\n"
        "[2500ns] Installing osr method (3) a.Sieve.run(I)I @ 30\n"
        "[3000ns]    9  s!   4       a.Sieve::run (58 bytes)\n"
        "[4000ns]    6 %     3       a.Sieve::run @ 30 (58 bytes)   made not entrant\n"
        "[5000ns] Installing method (4) a.Sieve.run(I)I \n"
        "[6000ns]   10             a.Sieve::<init> (5 bytes)\n"
        "[6100ns] Installing method (4) a.Sieve.<init>(Ljava/lang/String;)V \n"
        "[7000ns] Installing met";
    static const char map[] = "0x00007f00 0x0000000000000238 int a.Sieve.run(int)\nnonsense\n";
    g_autoptr(JitLog) log = jit_log_new();
    hotspot_log_read(log, text, strlen(text), 5);
    perf_map_read(log, map, strlen(map), 5);
    runtime_name_log(runtime_get(RUNTIME_HOTSPOT), log);
    g_assert_cmpuint(log->codes->len, ==, 4);
    g_assert_cmpstr(code_at(log, 0)->tier->name, ==, "tier 3 OSR");
    g_assert_cmpuint(code_at(log, 0)->retired_ns, ==, 4000);
    g_assert_true(code_at(log, 1)->tier->last);
    g_assert_cmpuint(code_at(log, 1)->ready_ns, ==, 5000);
    g_assert_cmpfloat_with_epsilon(code_at(log, 1)->compile_s, 2000e-9, 1e-12);
    g_assert_cmpfloat_with_epsilon(code_at(log, 2)->compile_s, 100e-9, 1e-12);
    g_assert_cmpstr(jit_log_find(log, 5, 0x8000, 1)->identity, ==, code_at(log, 1)->identity);
}

static void test_pypy(void)
{
    static const char text[] = "[1100] {jit-tracing\n"
                               "steps;/my-app/a.py:15-18~#18 LOAD_FAST\n"
                               "[1180] {jit-backend-addr\n"
                               "Loop 1 (steps;/my-app/a.py:15-18~#18 LOAD_FAST) has address 0x70 "
                               "to 0x90 (bootstrap 0x60)\n"
                               "[1200] jit-backend-addr}\n"
                               "[1210] jit-tracing}\n"
                               "[1300] {jit-tracing\n"
                               "steps;/my-app/a.py:15-19~#24 POP_JUMP_IF_FALSE\n"
                               "helper;/my-app/a.py:3-4~#0 LOAD_FAST\n"
                               "[1380] {jit-backend-addr\n"
                               "bridge out of Guard 0x55 has address 0xa0 to 0xb0\n"
                               "[1400] jit-backend-addr}\n";
    g_autoptr(JitLog) log = jit_log_new();
    pypy_log_read(log, text, strlen(text), 5, &(TickScale){{0x1000, 0x2000}, {500, 500 + 0x2000}});
    runtime_name_log(runtime_get(RUNTIME_PYPY), log);
    g_assert_cmpuint(log->codes->len, ==, 2);
    g_assert_cmpstr(code_at(log, 0)->method, ==, "steps");
    g_assert_cmpuint(code_at(log, 0)->ready_ns, ==, 500 + 0x400);
    g_assert_cmpfloat_with_epsilon(code_at(log, 0)->compile_s, 0x200 * 1e-9, 1e-12);
    g_assert_cmpstr(jit_log_find(log, 5, 0xaf, 0)->identity, ==, code_at(log, 0)->identity);
}

static void test_recognition(void)
{
    char *through_npm[] = {"/usr/bin/node", "/lib/libc.so.6", "/jdk/lib/server/libjvm.so", NULL};
    g_assert_true(runtime_recognise(through_npm) == runtime_get(RUNTIME_HOTSPOT));
    g_assert_true(runtime_recognise((char *[]){"/usr/lib/libpypy3.9-c.so", NULL}) ==
                  runtime_get(RUNTIME_PYPY));
    g_assert_null(runtime_recognise((char *[]){"/opt/node/bin/nodemon", "/java/python3", NULL}));
    g_assert_null(runtime_recognise(NULL));
}

static const TierSetting *setting_named(const char *words)
{
    const TierSetting *setting = tier_settings;
    while (!g_str_equal(setting->words, words))
        setting++;
    return setting;
}

static char *forced(const char *words, const char *command, bool through_shell)
{
    g_autoptr(Recipe) recipe = recipe_new(command);
    g_autoptr(Subject) subject = subject_new(recipe, "NEW", through_shell, NULL);
    g_autoptr(Subject) copy = tier_setting_apply(setting_named(words), subject);
    return copy ? g_strjoinv("|", copy->argv) : NULL;
}

static void test_settings_find_their_place(void)
{
    g_autofree char *direct = forced("--jit off", "nice /usr/bin/pypy3 a.py", false);
    g_assert_cmpstr(direct, ==, "nice|/usr/bin/pypy3|--jit|off|a.py");
    g_autofree char *script = forced("--max-opt=1", "cd x && node a.js", true);
    g_assert_true(g_str_has_suffix(script, "|cd x && node --max-opt=1 a.js"));
    g_assert_null(forced("--max-opt=1", "npm run bench", false));
}

static void test_users_options_are_kept(void)
{
    g_autoptr(Recipe) recipe = recipe_new("java Main");
    g_autoptr(Subject) subject = subject_new(recipe, "NEW", false, NULL);
    subject_set_variable(subject, "JAVA_TOOL_OPTIONS", "-Xmx1g");
    g_autoptr(Subject) copy = tier_setting_apply(setting_named("-Xint"), subject);
    g_assert_cmpstr(g_environ_getenv(copy->recipe->env, "JAVA_TOOL_OPTIONS"), ==, "-Xmx1g -Xint");
}

static void test_effect_is_read_from_the_log(void)
{
    g_autoptr(JitLog) baseline = jit_log_new(), optimised = jit_log_new();
    jit_log_add(baseline, "JS:^f a.js:1:1", -1);
    jit_log_add(optimised, "JS:*f a.js:1:1", -1);
    runtime_name_log(runtime_get(RUNTIME_NODE), baseline);
    runtime_name_log(runtime_get(RUNTIME_NODE), optimised);
    const TierSetting *setting = setting_named("--max-opt=1");
    g_assert_cmpint(tier_setting_effect(setting, optimised, baseline, NULL), ==, EFFECT_SEEN);
    g_assert_cmpint(tier_setting_effect(setting, optimised, optimised, NULL), ==, EFFECT_NOT_SEEN);
    g_assert_cmpint(tier_setting_effect(setting, baseline, baseline, NULL), ==,
                    EFFECT_NOTHING_TO_CHANGE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/jit/cut-off-jitdump", test_cut_off_jitdump);
    g_test_add_func("/jit/reused-and-moved-addresses", test_reused_and_moved_addresses);
    g_test_add_func("/jit/names", test_names);
    g_test_add_func("/jit/specialisations", test_specialisations);
    g_test_add_func("/jit/hotspot", test_hotspot);
    g_test_add_func("/jit/pypy", test_pypy);
    g_test_add_func("/jit/recognition", test_recognition);
    g_test_add_func("/jit/settings-find-their-place", test_settings_find_their_place);
    g_test_add_func("/jit/users-options-are-kept", test_users_options_are_kept);
    g_test_add_func("/jit/effect-is-read-from-the-log", test_effect_is_read_from_the_log);
    return g_test_run();
}
