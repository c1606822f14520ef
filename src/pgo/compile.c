#include "pgo/compile.h"

static void job_free(void *data)
{
    CompileJob *job = data;
    g_free(job->compiler);
    g_free(job->program);
    g_free(job->source);
    g_strfreev(job->flags);
    g_strfreev(job->arguments);
    g_free(job->stem);
    g_free(job->profile_dir);
    g_free(job->profile_root);
    g_free(job);
}

static bool names_output(const char *word)
{
    static const char *const options[] = {"-o",   "-dumpdir", "-dumpbase", "-dumpbase-ext", "-MD",
                                          "-MMD", "-MF",      "-MQ",       "-MT",           NULL};
    return g_strv_contains(options, word);
}

static bool takes_value(const char *word)
{
    static const char *const options[] = {"-D",
                                          "-U",
                                          "-I",
                                          "-A",
                                          "--param",
                                          "-include",
                                          "-imacros",
                                          "-isystem",
                                          "-iquote",
                                          "-idirafter",
                                          "-iprefix",
                                          "-isysroot",
                                          "-imultilib",
                                          "-imultiarch",
                                          "-iwithprefix",
                                          "-J",
                                          "-aux-info",
                                          "-iwithprefixbefore",
                                          "-fintrinsic-modules-path",
                                          NULL};
    return names_output(word) || g_strv_contains(options, word);
}

static bool has_any_prefix(const char *word, const char *const *prefixes)
{
    while (*prefixes && !g_str_has_prefix(word, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static bool leaves_code_alone(const char *word)
{
    static const char *const prefixes[] = {
        "-quiet",         "-W",        "-M",         "-fprofile-",       "-ftest-coverage",
        "-fdiagnostics-", "-fdump-",   "-fopt-info", "-fpch-preprocess", "-fbranch-probabilities",
        "-frandom-seed",  "-aux-info", "-cpp=",      "--output-pch",     NULL};
    return names_output(word) || has_any_prefix(word, prefixes);
}

/* These say where the compiler is installed; the headers' hashes say whether that matters. */
static bool locates_toolchain(const char *word)
{
    static const char *const prefixes[] = {"-iprefix", "-isysroot", "-imulti",
                                           "-fintrinsic-modules-path", NULL};
    return has_any_prefix(word, prefixes);
}

static const char *value_after(char *const *words, const char *option)
{
    const char *value = "";
    for (; words[0] && words[1]; words++)
        if (g_str_equal(words[0], option))
            value = words[1];
    return value;
}

static char *value_joined(char *const *words, const char *option)
{
    const char *value = NULL;
    for (; *words; words++)
        if (g_str_has_prefix(*words, option))
            value = *words + strlen(option);
    return g_strdup(value);
}

static char *find_stem(char *const *words)
{
    const char *base = value_after(words, "-dumpbase");
    const char *extension = value_after(words, "-dumpbase-ext");
    size_t length = strlen(base) - (g_str_has_suffix(base, extension) ? strlen(extension) : 0);
    return g_strdup_printf("%s%.*s", value_after(words, "-dumpdir"), (int)length, base);
}

/* -fprofile-use=PATH names one file if it ends in .gcda. */
static char *find_profile_dir(char *const *words)
{
    g_autofree char *path = value_joined(words, "-fprofile-use=");
    if (path)
        return g_str_has_suffix(path, ".gcda") ? NULL : g_steal_pointer(&path);
    bool uses_profile = g_strv_contains((const char *const *)words, "-fprofile-use");
    return uses_profile ? value_joined(words, "-fprofile-dir=") : NULL;
}

static void read_flags(CompileJob *job, char *const *words)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    while (*words) {
        const char *word = *words++;
        const char *value = takes_value(word) && *words ? *words++ : NULL;
        if (word[0] != '-' && !job->source)
            job->source = g_strdup(word);
        if (word[0] != '-' || leaves_code_alone(word))
            continue;
        g_strv_builder_add(arguments, word);
        if (value)
            g_strv_builder_add(arguments, value);
        g_autofree char *flag = g_strjoin(strlen(word) > 2 ? " " : "", word, value, NULL);
        if (!locates_toolchain(word))
            g_strv_builder_add(flags, flag);
    }
    job->flags = g_strv_builder_end(flags);
    job->arguments = g_strv_builder_end(arguments);
}

static CompileJob *job_new(char *const *words, const char *version, const char *target)
{
    CompileJob *job = g_new0(CompileJob, 1);
    job->compiler = g_strdup_printf("GCC %s for %s", version, target);
    job->program = g_strdup(words[0]);
    job->stem = find_stem(words);
    job->profile_dir = find_profile_dir(words);
    job->profile_root = value_joined(words, "-fprofile-prefix-path=");
    read_flags(job, words + 1);
    return job;
}

GPtrArray *compile_jobs_parse(const char *text)
{
    GPtrArray *jobs = g_ptr_array_new_with_free_func(job_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *version = value_joined(lines, "gcc version ");
    g_autofree char *target = value_joined(lines, "Target: ");
    for (char **line = lines; version && target && *line; line++) {
        g_auto(GStrv) words = NULL;
        if (**line != ' ' || !g_shell_parse_argv(*line, NULL, &words, NULL))
            continue;
        const char *const *all = (const char *const *)words;
        if (g_strv_contains(all, "-dumpbase") && !g_strv_contains(all, "-E"))
            g_ptr_array_add(jobs, job_new(words, g_strstrip(version), target));
    }
    return jobs;
}

/* As coverage_init() and mangle_path() in GCC. */
char *compile_job_profile_name(const CompileJob *job, const char *directory)
{
    if (g_path_is_absolute(job->stem))
        return g_strconcat(job->stem + 1, ".gcda", NULL);
    g_autofree char *whole = g_strconcat(directory, "/", job->stem, ".gcda", NULL);
    const char *path = whole;
    if (job->profile_root && g_str_has_prefix(path, job->profile_root)) {
        path += strlen(job->profile_root);
        path += strspn(path, "/");
    }
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    for (char **part = parts; *part; part++)
        if (g_str_equal(*part, ".."))
            g_strlcpy(*part, "^", 2);
    return g_strjoinv("#", parts);
}
