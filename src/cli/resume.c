#include "cli/resume.h"

#include "build/build.h"
#include "build/cache.h"
#include "build/sight.h"
#include "build/toolchain.h"

static void add_texts(GChecksum *digest, char *const *texts)
{
    for (; texts && *texts; texts++)
        digest_add(digest, *texts);
    digest_add(digest, NULL);
}

/* What the user asked for. Thresholds and budgets may change between attempts. */
static char *search_key(const Invocation *invocation, const GPtrArray *recipes)
{
    g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *folder = g_get_current_dir();
    digest_add(key, folder);
    digest_add(key, g_get_host_name());
    digest_add(key, metric_info(invocation->lab.policy.metric)->name);
    add_texts(key, arguments_list(invocation->arguments, "via"));
    for (guint i = 0; i < recipes->len; i++) {
        const Recipe *end = recipes->pdata[i];
        const char *texts[] = {end->side,    end->build,    end->run,   end->train, end->setup,
                               end->prepare, end->conclude, end->shell, end->input, end->output};
        for (guint j = 0; j < G_N_ELEMENTS(texts); j++)
            digest_add(key, texts[j]);
        add_texts(key, end->env);
    }
    return g_strdup(g_checksum_get_string(key));
}

/* Programs and inputs that we do not build may have been replaced in the meantime. */
static void add_named_files(GChecksum *state, const Recipe *recipe)
{
    g_auto(GStrv) words = NULL;
    g_shell_parse_argv(recipe_command(recipe), NULL, &words, NULL);
    for (char **word = words; word && *word; word++) {
        if (recipe->build && !g_path_is_absolute(*word))
            continue;
        g_autofree char *program = word == words ? g_find_program_in_path(*word) : NULL;
        g_autofree char *stamp = sight_stamp(SIGHT_STATUS, program ? program : *word);
        digest_add(state, stamp);
    }
}

/* A digest of what the commands stand for now. Clears `current` if the build of an end is gone, or
 * has read files that changed since. */
static char *search_state(const GPtrArray *recipes, bool *current)
{
    g_autoptr(GChecksum) state = g_checksum_new(G_CHECKSUM_SHA256);
    for (guint i = 0; i < recipes->len; i++) {
        const Recipe *recipe = recipes->pdata[i];
        g_autofree char *key = recipe->build ? build_key(recipe) : NULL;
        if (key && (i == 0 || i == recipes->len - 1))
            *current = *current && build_is_current(key);
        digest_add(state, key);
        add_named_files(state, recipe);
    }
    return g_strdup(g_checksum_get_string(state));
}

/* Its first record holds the state. */
static Journal *open_journal(const Invocation *invocation, const GPtrArray *recipes, GError **error)
{
    g_autofree char *folder = cache_folder("searches", error);
    g_autofree char *key = search_key(invocation, recipes);
    g_autoptr(Journal) journal = folder ? journal_open(folder, key, error) : NULL;
    if (!journal)
        return NULL;
    json_object *records = journal_records(journal);
    bool wanted = json_length(records) > 1 && !arguments_given(invocation->arguments, "restart");
    bool current = wanted;
    g_autofree char *state = search_state(recipes, &current);
    if (current && g_strcmp0(json_get_text(json_at(records, 0), "state"), state) == 0)
        return g_steal_pointer(&journal);
    if (wanted)
        report_note(invocation->report,
                    "An earlier attempt was not resumed, because its builds are gone, or the "
                    "sources, the tools or the environment have changed.");
    g_autoptr(json_object) first = json_object_new_object();
    json_set_text(first, "state", state);
    bool ok = journal_clear(journal, error) && journal_append(journal, first, error);
    return ok ? g_steal_pointer(&journal) : NULL;
}

Journal *resume_start(Invocation *invocation, Trials *trials, const GPtrArray *recipes)
{
    g_autoptr(GError) error = NULL;
    Journal *journal = open_journal(invocation, recipes, &error);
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
