#include "cli/resume.h"

#include "build/build.h"
#include "build/cache.h"
#include <sys/stat.h>

static void add_text(GString *key, const char *text)
{
    g_string_append_printf(key, "%zu:%s\n", text ? strlen(text) : 0, text ? text : "");
}

static void add_texts(GString *key, char *const *texts)
{
    for (; texts && *texts; texts++)
        add_text(key, *texts);
    add_text(key, NULL);
}

/* Programs and inputs that we do not build may have been replaced in the meantime. */
static void add_named_files(GString *key, const Recipe *recipe)
{
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(recipe_command(recipe), NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        if (recipe->build && !g_path_is_absolute(*word))
            continue;
        g_autofree char *program = word == words ? g_find_program_in_path(*word) : NULL;
        struct stat info;
        if (stat(program ? program : *word, &info) == 0 && S_ISREG(info.st_mode))
            g_string_append_printf(key, "%jd %jd.%ld\n", (intmax_t)info.st_size,
                                   (intmax_t)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
    }
}

/* All that decides what a pair measures. Thresholds and budgets may change between attempts. */
static char *search_key(const Invocation *invocation, Recipe *const ends[2])
{
    GString *key = g_string_new(NULL);
    g_autofree char *folder = g_get_current_dir();
    add_text(key, folder);
    add_text(key, g_get_host_name());
    add_text(key, metric_info(invocation->lab.policy.metric)->name);
    add_texts(key, arguments_list(invocation->arguments, "via"));
    for (guint i = 0; i < 2; i++) {
        const Recipe *end = ends[i];
        const char *texts[] = {end->side,    end->build,    end->run,   end->train, end->setup,
                               end->prepare, end->conclude, end->shell, end->input, end->output};
        for (guint j = 0; j < G_N_ELEMENTS(texts); j++)
            add_text(key, texts[j]);
        add_texts(key, end->env);
        add_named_files(key, end);
    }
    return g_string_free(key, false);
}

static Journal *open_journal(const Invocation *invocation, Recipe *const ends[2], GError **error)
{
    g_autofree char *folder = cache_folder("searches", error);
    g_autofree char *key = search_key(invocation, ends);
    g_autoptr(Journal) journal = folder ? journal_open(folder, key, error) : NULL;
    if (!journal || !json_length(journal_records(journal)))
        return g_steal_pointer(&journal);
    /* The build cache knows when the toolchain, the environment or a directory has changed. */
    bool stale = ends[0]->build && !build_is_cached(ends[0]) && !build_is_cached(ends[1]);
    bool restart = arguments_given(invocation->arguments, "restart");
    if (stale && !restart)
        report_note(invocation->report,
                    "An earlier attempt was not resumed, because its builds are gone or the "
                    "toolchain or the environment has changed.");
    if ((stale || restart) && !journal_clear(journal, error))
        return NULL;
    return g_steal_pointer(&journal);
}

Journal *resume_start(Invocation *invocation, Trials *trials, Recipe *const ends[2])
{
    g_autoptr(GError) error = NULL;
    Journal *journal = open_journal(invocation, ends, &error);
    if (journal)
        trials_keep_journal(trials, journal);
    else
        trials->journal_failure = g_strdup(error->message);
    return journal;
}

void resume_finish(Invocation *invocation, Trials *trials, Journal *journal, bool finished)
{
    Report *report = invocation->report;
    trials->journal = NULL;
    if (trials->recovered_pairs)
        report_note(report,
                    "Resumed with %u pair%s from an earlier attempt; `--restart` would "
                    "have measured afresh.",
                    trials->recovered_pairs, plural(trials->recovered_pairs));
    if (journal && (finished || !trials->pairs))
        journal_clear(journal, NULL);
    else if (!finished && trials->journal_failure)
        report_note(report, "Not all of this search could be saved: %s", trials->journal_failure);
    else if (journal)
        report_note(report, "Nothing is lost: the same command resumes the search.");
}
