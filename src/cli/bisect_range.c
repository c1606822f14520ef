#include "cli/bisect_range.h"

#include "build/lineage.h"
#include "cli/search.h"

enum { MAX_VERSIONS = 10000 };

Recipe *range_recipe(void *data, const char *id)
{
    const Range *range = data;
    Recipe *recipe = recipe_copy(range->patterns->pdata[0]);
    if (range->substitutes) {
        recipe_substitute(recipe, "version", id);
    } else {
        g_free(recipe->side);
        recipe->side = g_strdup(id);
    }
    g_free(recipe->name);
    recipe->name = lineup_name(&range->lineup, id);
    return recipe;
}

static bool find_version(GPtrArray *versions, const char *version, guint *index, GError **error)
{
    return g_ptr_array_find_with_equal_func(versions, version, g_str_equal, index) ||
           fail_usage(error, "'%s' is not one of --versions", version);
}

/* The list, or the part of it that two operands mark out. */
static GStrv read_versions(const Invocation *invocation, GError **error)
{
    g_auto(GStrv) words =
        g_strsplit_set(arguments_text(invocation->arguments, "versions"), ",\n", -1);
    if (g_strv_length(words) > MAX_VERSIONS &&
        !fail_usage(error, "--versions has more than the limit of %d", MAX_VERSIONS))
        return NULL;
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    for (char **word = words; *word; word++) {
        if (!*g_strstrip(*word))
            continue;
        if (find_version(versions, *word, NULL, NULL) &&
            !fail_usage(error, "--versions has '%s' twice", *word))
            return NULL;
        g_ptr_array_add(versions, *word);
    }
    guint first = 0, last = versions->len ? versions->len - 1 : 0;
    if (invocation->operand_count &&
        (!find_version(versions, invocation->operands[0], &first, error) ||
         !find_version(versions, invocation->operands[1], &last, error)))
        return NULL;
    if (first >= last && !fail_usage(error, "--versions needs at least two versions, oldest first"))
        return NULL;
    GStrv ids = g_new0(char *, last - first + 2);
    for (guint i = first; i <= last; i++)
        ids[i - first] = g_strdup(versions->pdata[i]);
    return ids;
}

static bool check_usage(const Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    bool versions = arguments_given(arguments, "versions");
    guint count = invocation->operand_count;
    if (versions && count == 1)
        return fail_usage(error, "with --versions, give both GOOD and BAD, or neither");
    if (!versions && count < 2 && !(count && strstr(invocation->operands[0], "..")))
        return fail_usage(error,
                          "bisect needs two revisions, as GOOD BAD or GOOD..BAD, or --versions");
    return versions || arguments_given(arguments, "run") ||
           fail_usage(error, "bisect needs --run, the command to time, and usually --build");
}

/* Without --build, a commit is only checked out, and a version is run from the current folder. */
static GPtrArray *read_pattern(const Invocation *invocation, GError **error)
{
    const Arguments *arguments = invocation->arguments;
    bool versions = arguments_given(arguments, "versions");
    bool builds = arguments_given(arguments, "build");
    char *run = (char *)arguments_text(arguments, "run");
    g_autoptr(GPtrArray) patterns = invocation_recipes(invocation,
                                                       (char *[]){builds ? "."
                                                                  : run  ? run
                                                                         : "{version}",
                                                                  NULL},
                                                       error);
    if (!patterns)
        return NULL;
    Recipe *pattern = patterns->pdata[0];
    if (!builds && !versions)
        pattern->build = g_strdup("true");
    if (!builds && versions && !recipes_mention(patterns, "version") &&
        !fail_usage(error, "{version} is unused: put it in --run or --env"))
        return NULL;
    return g_steal_pointer(&patterns);
}

static GStrv read_commits(const Invocation *invocation, GError **error)
{
    char **ends = invocation->operands;
    return ends[1] ? lineage_between(ends[0], ends[1], error) : lineage_of_range(ends[0], error);
}

bool range_read(const Invocation *invocation, Range *range, GError **error)
{
    if (!check_usage(invocation, error) || !(range->patterns = read_pattern(invocation, error)))
        return false;
    bool versions = arguments_given(invocation->arguments, "versions");
    range->ids = versions ? read_versions(invocation, error) : read_commits(invocation, error);
    range->substitutes = versions && recipes_mention(range->patterns, "version");
    range->lineup = (Lineup){versions, versions ? NULL : lineage_title};
    for (char **id = range->ids; range->substitutes && id && *id; id++)
        g_ptr_array_add(range->patterns, range_recipe(range, *id));
    return range->ids;
}

void range_clear(Range *range)
{
    g_strfreev(range->ids);
    g_clear_pointer(&range->patterns, g_ptr_array_unref);
}
