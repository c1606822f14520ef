/* What git knows of a History's commits. */
#include "study/trend_order.h"

#include "run/command.h"
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

/* How far a commit's clock may be behind its parent's. */
#define CLOCK_SKEW_S (30.0 * 24 * 3600)

/* The lines that git answers to `input`, or NULL. */
static GStrv ask_git(const char *directory, const GString *input, char *const *argv)
{
    /* In memory, since a full or missing temporary folder must not lose git's order. */
    int fd = input->len ? memfd_create("commits", MFD_CLOEXEC) : -1;
    if (fd < 0)
        return NULL;
    g_autofree char *path = g_strdup_printf("/proc/%d/fd/%d", getpid(), fd);
    /* A partial clone would otherwise ask its server about every hash that it lacks. */
    char *const env[] = {"GIT_NO_LAZY_FETCH=1", NULL};
    Launch launch = {
        .argv = argv, .env = env, .directory = directory, .input = path, .output = OUTPUT_CAPTURE};
    g_auto(LaunchResult) result = {0};
    bool answered = write(fd, input->str, input->len) == (ssize_t)input->len &&
                    command_try(&launch, &result, NULL) && launch_result_check(&result, NULL);
    close(fd);
    return answered ? g_strsplit(g_strchomp(result.output->str), "\n", -1) : NULL;
}

/* A hash or a tag. Build numbers and other short labels must not pass for abbreviated hashes. */
static bool may_name_commit(const char *id)
{
    if (!id || !g_ascii_isalnum(*id))
        return false;
    for (const char *c = id; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr("._/+-", *c))
            return false;
    return strlen(id) >= 7 || id[strspn(id, "0123456789abcdefABCDEF")];
}

typedef struct {
    GPtrArray *commits, *hashes; /* side by side */
    GString *list;               /* the hashes, one on each line */
} Known;

static void known_clear(Known *known)
{
    g_ptr_array_unref(known->commits);
    g_ptr_array_unref(known->hashes);
    g_string_free(known->list, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Known, known_clear)

static Known look_up(const History *history, const char *directory)
{
    Known known = {g_ptr_array_new(), g_ptr_array_new_with_free_func(g_free), g_string_new(NULL)};
    g_autoptr(GPtrArray) asked = g_ptr_array_new();
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < history->commits->len; i++) {
        Commit *commit = history->commits->pdata[i];
        if (may_name_commit(commit->id)) {
            g_ptr_array_add(asked, commit);
            g_string_append_printf(names, "%s^{commit}\n", commit->id);
        }
    }
    g_auto(GStrv) answers = ask_git(
        directory, names, (char *[]){"git", "cat-file", "--batch-check=%(objectname)", NULL});
    for (guint i = 0; answers && i < asked->len && answers[i]; i++) {
        if (strchr(answers[i], ' ')) /* "NAME missing" or "NAME ambiguous" */
            continue;
        g_ptr_array_add(known.commits, asked->pdata[i]);
        g_ptr_array_add(known.hashes, g_strdup(answers[i]));
        g_string_append_printf(known.list, "%s\n", answers[i]);
    }
    return known;
}

/* Lines of "TIME HASH", newest first. */
static GStrv list_times(const Known *known, const char *directory)
{
    return ask_git(directory, known->list,
                   (char *[]){"git", "rev-list", "--no-walk", "--timestamp", "--stdin", NULL});
}

/* Maps the last word of each line to the line's number, from 1. */
static GHashTable *index_by_hash(GStrv lines)
{
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; lines && lines[i]; i++) {
        char *space = strrchr(lines[i], ' ');
        g_hash_table_insert(index, space ? space + 1 : lines[i], GUINT_TO_POINTER(i + 1));
    }
    return index;
}

guint history_rank_commits(History *history, const char *directory)
{
    g_auto(Known) known = look_up(history, directory);
    g_auto(GStrv) times = list_times(&known, directory);
    if (!times || !*times)
        return 0;
    double oldest = g_ascii_strtod(times[g_strv_length(times) - 1], NULL);
    g_autofree char *limit = g_strdup_printf("--max-age=%.0f", fmax(0, oldest - CLOCK_SKEW_S));
    char *walk[] = {"git", "rev-list", "--topo-order", "--reverse", limit, "--stdin", NULL};
    g_auto(GStrv) order = ask_git(directory, known.list, walk);
    g_autoptr(GHashTable) ranks = index_by_hash(order);
    guint ranked = 0;
    for (guint i = 0; i < known.commits->len; i++) {
        Commit *commit = known.commits->pdata[i];
        commit->rank = GPOINTER_TO_UINT(g_hash_table_lookup(ranks, known.hashes->pdata[i]));
        ranked += commit->rank > 0;
    }
    return ranked;
}

void history_complete_commits(History *history, const char *directory)
{
    g_auto(Known) known = look_up(history, directory);
    g_auto(GStrv) times = list_times(&known, directory);
    g_autoptr(GHashTable) lines = index_by_hash(times);
    for (guint i = 0; i < known.commits->len; i++) {
        Commit *commit = known.commits->pdata[i];
        const char *hash = known.hashes->pdata[i];
        guint line = GPOINTER_TO_UINT(g_hash_table_lookup(lines, hash));
        if (line)
            commit->time = g_ascii_strtod(times[line - 1], NULL);
        if (g_ascii_strncasecmp(hash, commit->id, strlen(commit->id)) == 0)
            history_rename_commit(history, commit, hash);
    }
}
