#include "build/inputs.h"

#include "build/disk.h"
#include "build/protocol.h"
#include "build/sight.h"

GStrv input_as_it_is(const char *path)
{
    g_autofree char *stamp = sight_stamp(SIGHT_STATUS, path);
    return g_strdupv((char *[]){(char[]){SIGHT_STATUS, 0}, (char *)path, stamp, NULL});
}

bool input_holds(char *const *input)
{
    g_autofree char *stamp = sight_stamp(*input[0], input[1]);
    return g_str_equal(stamp, input[2]);
}

static bool has_mark(const GPtrArray *sights, const char *mark)
{
    for (guint i = 0; i < sights->len; i++)
        if (g_strcmp0(*(GStrv)sights->pdata[i], mark) == 0)
            return true;
    return false;
}

bool inputs_were_given_up(const char *folder)
{
    g_autoptr(GPtrArray) sights = journal_read(folder, BUILD_SIGHTS);
    return has_mark(sights, SIGHTS_GIVEN_UP);
}

/* What the build changed itself is an output, such as a log or a compiler's cache. What someone
 * else changed while it ran stays an input, with the stamp that it had. */
static bool is_input(char *const *sight, GHashTable *written, const char *folder)
{
    /* Any Cargo that runs notes there when it last used each crate. */
    if (*sight[0] == SIGHT_WRITE || g_str_has_suffix(sight[1], "/.global-cache"))
        return false;
    bool ours = g_hash_table_contains(written, sight[1]) || path_within(sight[1], folder);
    return !ours || input_holds(sight);
}

GPtrArray *inputs_of(const char *folder)
{
    g_autoptr(GPtrArray) sights = journal_read(folder, BUILD_SIGHTS);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sights->len; i++) {
        GStrv sight = sights->pdata[i];
        if (g_strv_length(sight) != 3)
            return NULL;
        if (*sight[0] == SIGHT_WRITE)
            g_hash_table_add(written, g_strdup(sight[1]));
    }
    for (guint i = sights->len; i-- > 0;)
        if (!is_input(sights->pdata[i], written, folder))
            g_ptr_array_remove_index_fast(sights, i);
    return sights->len ? g_steal_pointer(&sights) : NULL;
}

static void end_word(GString *word, GPtrArray *words)
{
    if (word->len > 0 && word->str[word->len - 1] != ':')
        g_ptr_array_add(words, g_strdup(word->str));
    g_string_truncate(word, 0);
}

GPtrArray *rule_prerequisites(const char *rules)
{
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) word = g_string_new("");
    for (const char *c = rules; *c; c++) {
        if ((*c == '\\' && (c[1] == ' ' || c[1] == '#')) || (*c == '$' && c[1] == '$'))
            g_string_append_c(word, *++c);
        else if (g_ascii_isspace(*c) || (*c == '\\' && c[1] == '\n'))
            end_word(word, words);
        else
            g_string_append_c(word, *c);
    }
    end_word(word, words);
    return words;
}
