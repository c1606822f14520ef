#include "build/lineage.h"

#include "build/git.h"

/* Maps each commit that descends from `first` and leads to `last` to its parents. */
static GHashTable *read_parents(const char *first, const char *last, GError **error)
{
    g_autofree char *range = g_strconcat(first, "..", last, NULL);
    g_autofree char *listing =
        git_output(NULL, error, "rev-list", "--parents", "--ancestry-path", range, "--", NULL);
    if (!listing)
        return NULL;
    GHashTable *parents =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_strfreev);
    char *rest = NULL;
    for (char *line = strtok_r(listing, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        GStrv hashes = g_strsplit(line, " ", -1);
        g_hash_table_replace(parents, hashes[0], hashes);
    }
    return parents;
}

/* Just `last` if it does not descend from `first`. */
static GStrv walk_back(const char *first, const char *last, GError **error)
{
    g_autoptr(GHashTable) parents = read_parents(first, last, error);
    if (!parents)
        return NULL;
    g_autoptr(GPtrArray) newest_first = g_ptr_array_new();
    for (const char *commit = last; commit;) {
        g_ptr_array_add(newest_first, (char *)commit);
        char **hashes = g_hash_table_lookup(parents, commit);
        commit = NULL;
        for (guint i = 1; hashes && hashes[i] && !commit; i++)
            if (g_str_equal(hashes[i], first) || g_hash_table_contains(parents, hashes[i]))
                commit = hashes[i];
    }
    GStrv line = g_new0(char *, newest_first->len + 1);
    for (guint i = 0; i < newest_first->len; i++)
        line[i] = g_strdup(newest_first->pdata[newest_first->len - 1 - i]);
    return line;
}

static char *fork_point(const char *one, const char *other)
{
    return git_output(NULL, NULL, "merge-base", one, other, NULL);
}

static bool fail_unrelated(const char *good, const char *bad, const char *first, const char *last,
                           GError **error)
{
    g_autofree char *fork = fork_point(first, last);
    if (g_str_equal(first, last))
        return fail(error, "'%s' and '%s' are the same commit", good, bad);
    if (g_strcmp0(fork, last) == 0)
        return fail(error,
                    "'%s' is not an ancestor of '%s' but comes after it; give the older first",
                    good, bad);
    if (fork)
        return fail(error, "'%s' is not an ancestor of '%s'; they forked at %.12s, so try that",
                    good, bad, fork);
    if (git_is_shallow(NULL))
        return fail(error,
                    "this shallow clone lacks the commits between '%s' and '%s'; "
                    "try `git fetch --unshallow`",
                    good, bad);
    return fail(error, "'%s' is not an ancestor of '%s'; they share no history", good, bad);
}

static GStrv between_commits(const char *good, const char *bad, bool may_be_one, GError **error)
{
    g_autofree char *first = git_resolve(NULL, good, error);
    g_autofree char *last = first ? git_resolve(NULL, bad, error) : NULL;
    g_auto(GStrv) line = last ? walk_back(first, last, error) : NULL;
    if (!line || line[1] || (may_be_one && g_str_equal(first, last)) ||
        fail_unrelated(good, bad, first, last, error))
        return g_steal_pointer(&line);
    return NULL;
}

bool is_working_tree(const char *id)
{
    return g_str_equal(id, WORKING_TREE);
}

GStrv lineage_between(const char *good, const char *bad, GError **error)
{
    if (is_working_tree(good) &&
        !fail_usage(error, "the working tree comes after every commit, so '.' can only be BAD"))
        return NULL;
    if (!is_working_tree(bad))
        return between_commits(good, bad, false, error);
    g_autofree char *changes = git_output(NULL, error, "status", "--porcelain", "-unormal",
                                          "--ignore-submodules=none", NULL);
    GStrv line = changes ? between_commits(good, "HEAD", *changes, error) : NULL;
    if (!line || !*changes)
        return line;
    guint length = g_strv_length(line);
    line = g_renew(char *, line, length + 2);
    line[length] = g_strdup(WORKING_TREE);
    line[length + 1] = NULL;
    return line;
}

GStrv lineage_of_range(const char *range, GError **error)
{
    const char *dots = strstr(range, "..");
    bool from_fork = dots[2] == '.';
    const char *bad = dots[2 + from_fork] ? dots + 2 + from_fork : "HEAD";
    g_autofree char *good = dots > range ? g_strndup(range, dots - range) : g_strdup("HEAD");
    g_autofree char *fork = from_fork ? fork_point(good, bad) : NULL;
    return lineage_between(fork ? fork : good, bad, error);
}

GPtrArray *lineage_branches(const char *parent, const char *commit, GError **error)
{
    g_autofree char *all_parents = g_strconcat(commit, "^@", NULL);
    g_autofree char *listing = is_working_tree(commit)
                                   ? g_strdup("")
                                   : git_output(NULL, error, "rev-parse", all_parents, NULL);
    if (!listing)
        return NULL;
    g_autoptr(GPtrArray) branches = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_auto(GStrv) tips = g_strsplit(listing, "\n", -1);
    for (char **tip = tips; *tip; tip++) {
        g_autofree char *fork = g_str_equal(*tip, parent) ? NULL : fork_point(parent, *tip);
        if (!fork || g_str_equal(fork, *tip))
            continue;
        GStrv line = walk_back(fork, *tip, error);
        if (!line)
            return NULL;
        g_ptr_array_add(branches, line);
    }
    return g_steal_pointer(&branches);
}

char *lineage_title(const char *commit)
{
    if (is_working_tree(commit))
        return NULL;
    return git_output(NULL, NULL, "log", "-1", "--no-show-signature", "--encoding=UTF-8",
                      "--date=short", "--format=%s (%an, %ad)", commit, "--", NULL);
}
